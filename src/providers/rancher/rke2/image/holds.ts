import { z } from 'zod';
import type { Hold } from '../../../port/index.js';
import { autoscalerHolds } from '../autoscaler.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { driverOf } from '../drivers.js';
import { isHooked, templateOf } from './pool-state.js';

/** What a pool boots, in enough detail to go back to it exactly. */
export const sourceSchema = z.object({
  image: z.string(),
  /** The machine config's name. */
  config: z.string().optional(),
  /** The text of the driver's field, or null where the field was absent. */
  value: z.string().nullish(),
});
export type Source = z.infer<typeof sourceSchema>;

const pool = z.string();
const poolHoldsSchema = z.object({
  /** This is recorded before the first write to the pool. */
  parked: z.object({ pool, deployment: z.string(), from: sourceSchema }).optional(),
  /** This is recorded before `rollingUpdate` is changed. */
  surge: z.object({ pool, was: z.record(z.string(), z.unknown()) }).optional(),
  /** This is recorded once everything was seen in place, so any later difference comes from another writer. */
  image: z.object({ pool, image: z.string(), template: z.string(), hooked: z.array(z.string()) }).optional(),
  ...autoscalerHolds,
});
export type PoolHolds = z.infer<typeof poolHoldsSchema>;
type Kind = keyof PoolHolds;

const HOLD_ID = /^pool\/([^/]+)\/(parked|surge|image|autoscalerLimits|autoscalerPause)$/;

export const holdId = (kind: Kind, pool: string): string => `pool/${pool}/${kind}`;

export const holdIds = (pool: string): string[] => poolHoldsSchema.keyof().options.map((kind) => holdId(kind, pool));

/** The pool that a hold is on, if it is one of an image change. */
export const poolOfHold = ({ id }: Hold): string | undefined => HOLD_ID.exec(id)?.[1];

/** The holds of an image change, by the name of their pool. Those of other strategies are left out. */
export function heldPools(holds: Hold[]): Map<string, PoolHolds> {
  const held = new Map<string, PoolHolds>();
  for (const { id, data } of holds) {
    const [, name, kind] = HOLD_ID.exec(id) ?? [];
    if (name && kind) held.set(name, { ...held.get(name), ...poolHoldsSchema.parse({ [kind]: data }) });
  }
  return held;
}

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

const hold = <Of extends Kind>(kind: Of, data: NonNullable<PoolHolds[Of]>, description: string): Hold => ({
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
    `Pool ${pool.name} is paused: Drover has paused MachineDeployment ${deployment}, and put a pre-drain hook on its old Machines. The pool does not scale, and the cluster cannot be deleted.`,
  );
}

export const surgeHold = ({ name, spec }: MachinePool): Hold =>
  hold(
    'surge',
    { pool: name, was: { ...spec.rollingUpdate } },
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
