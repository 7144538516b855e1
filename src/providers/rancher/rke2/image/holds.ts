import type { Hold } from '../../../port/index.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import type { RollingUpdate } from '../../client/wire.js';
import { driverOf } from '../drivers.js';
import { isHooked, templateOf } from './pool-state.js';

/** What a pool boots, in enough detail to go back to it exactly. */
export interface Source {
  image: string;
  /** The machine config's name. */
  config?: string;
  /** The text of the driver's field; null where it was absent. */
  value?: string | null;
}

interface HoldData {
  /** Recorded before the first write to the pool. */
  parked: { pool: string; deployment: string; from: Source };
  /** Recorded before `rollingUpdate` is changed. */
  surge: { pool: string; was: RollingUpdate };
  /** Recorded once everything was seen in place, so that a later difference is somebody else's doing. */
  image: { pool: string; image: string; template: string; hooked: string[] };
}
type Kind = keyof HoldData;

const KINDS: Kind[] = ['parked', 'surge', 'image'];

export const holdId = (kind: Kind, pool: string): string => `pool/${pool}/${kind}`;

export const holdIds = (pool: string): string[] => KINDS.map((kind) => holdId(kind, pool));

export const holdOn = <Of extends Kind>(holds: Hold[], kind: Of, pool: string): HoldData[Of] | undefined =>
  holds.find(({ id }) => id === holdId(kind, pool))?.data as HoldData[Of] | undefined;

/** The pool that a hold is on, if it is one of an image change. */
export const poolOfHold = ({ id }: Hold): string | undefined => /^pool\/([^/]+)\/(parked|surge|image)$/.exec(id)?.[1];

export const heldPools = (holds: Hold[]): string[] => [...new Set(holds.flatMap((hold) => poolOfHold(hold) ?? []))];

export const shownImage = (image: string | undefined): string => image || "the driver's default image";

export function sourceOf(pool: MachinePool): Source {
  const { config } = pool;
  const field = config && driverOf(config.kind)?.field(config.fields);
  return {
    image: configuredImage(pool) ?? '',
    config: config?.metadata.name,
    value: (field && config.fields[field]) ?? null,
  };
}

const hold = <Of extends Kind>(kind: Of, data: HoldData[Of], description: string): Hold => ({
  id: holdId(kind, data.pool),
  description,
  brake: true,
  data,
});

export function parkedHold(pool: MachinePool): Hold {
  const deployment = pool.deployment?.metadata.name ?? '';
  return hold(
    'parked',
    { pool: pool.name, deployment, from: sourceOf(pool) },
    `Pool ${pool.name} is parked: MachineDeployment ${deployment} is paused, and its old Machines bear a pre-drain hook. It does not scale, and the cluster cannot be deleted.`,
  );
}

export const surgeHold = ({ name, spec }: MachinePool): Hold =>
  hold(
    'surge',
    { pool: name, was: spec.rollingUpdate ?? {} },
    `Pool ${name} has maxSurge 1 and maxUnavailable 0 in place of ${JSON.stringify(spec.rollingUpdate)}.`,
  );

export const imageHold = (pool: MachinePool, image: string): Hold =>
  hold(
    'image',
    {
      pool: pool.name,
      image,
      template: templateOf(pool) ?? '',
      hooked: pool.machines.filter(isHooked).map(({ id }) => id),
    },
    `The machine config of pool ${pool.name} names ${shownImage(image)}, which not all of its machines run yet.`,
  );
