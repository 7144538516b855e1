// An autoscaler would drain and delete machines beside Drover, and takes a new, empty one for surplus.
// So it is suspended while Drover works on its pool, and gets its settings back afterwards.
import { z } from 'zod';
import { listSome } from '../../../contract/nearest.js';
import { type Finding, warning } from '../../../contract/problem.js';
import { canonicalJson } from '../../../platform/json.js';
import type { Hold, Move, Sent } from '../../port/index.js';
import { annotationOf } from '../client/wire.js';
import { annotate, type ApiWrite, pointer } from '../client/writes.js';
import { send, wait } from './machine-moves.js';
import { patchSpec } from './in-place/nodes.js';
import type { MachinePool, Rke2Snapshot } from './snapshot.js';

/** The upstream autoscaler leaves a pool alone that lacks these annotations. */
const LIMITS = ['min', 'max'].map((end) => `cluster.provisioning.cattle.io/autoscaler-${end}-size`);
/** Rancher's own autoscaler has one switch, on the Cluster. */
const PAUSE = 'provisioning.cattle.io/cluster-autoscaler-paused';

/** The holds on a pool's autoscaler, by the last part of their id. */
export const autoscalerHolds = {
  autoscalerLimits: z.object({ pool: z.string(), was: z.record(z.string(), z.string()) }).optional(),
  autoscalerPause: z.object({ pool: z.string(), was: z.string().nullable() }).optional(),
};
type Holds = z.infer<z.ZodObject<typeof autoscalerHolds>>;

interface Work {
  inputs: { snapshot: Rke2Snapshot; sent: Sent[]; held: ReadonlyMap<string, Holds> };
}

type AutoscalerMove = Move<ApiWrite, never>;

const holdId = (kind: keyof Holds, pool: string): string => `pool/${pool}/${kind}`;

const annotationsOf = ({ spec }: MachinePool): [string, string][] =>
  Object.entries(spec.machineDeploymentAnnotations ?? {});

const limitsOf = (pool: MachinePool): [string, string][] => annotationsOf(pool).filter(([key]) => LIMITS.includes(key));

const isBuiltIn = ({ spec }: MachinePool): boolean => typeof spec.autoscalingMaxSize === 'number';

const isPaused = ({ cluster }: Rke2Snapshot): boolean => annotationOf(cluster, PAUSE) === 'true';

/** Whether an autoscaler may resize the pool now. */
export const isScaling = (snapshot: Rke2Snapshot, pool: MachinePool): boolean =>
  limitsOf(pool).length > 0 || (isBuiltIn(pool) && !isPaused(snapshot));

const setAnnotations = (snapshot: Rke2Snapshot, { index }: MachinePool, entries: [string, string][]): ApiWrite =>
  patchSpec(snapshot, [
    {
      op: 'add',
      path: pointer('spec', 'rkeConfig', 'machinePools', index, 'machineDeploymentAnnotations'),
      value: Object.fromEntries(entries),
    },
  ]);

function takeLimits(work: Work, pool: MachinePool, brake: boolean): AutoscalerMove | undefined {
  const { snapshot, held } = work.inputs;
  const { name } = pool;
  const limits = limitsOf(pool);
  if (limits.length === 0) return undefined;
  const [id, was] = [holdId('autoscalerLimits', name), Object.fromEntries(limits)];
  const recorded = held.get(name)?.autoscalerLimits;
  // Someone has set new limits since, and those are the ones to put back.
  if (recorded && canonicalJson(recorded.was) !== canonicalJson(was))
    return { ...wait(`The autoscaler of pool ${name} has new limits.`), lifted: [id] };
  const hold: Hold = {
    id,
    description: `The autoscaler leaves pool ${name} alone, since its machineDeploymentAnnotations lack ${limits.map((entry) => entry.join('=')).join(' and ')}.`,
    brake,
    data: { pool: name, was },
  };
  const others = annotationsOf(pool).filter(([key]) => !LIMITS.includes(key));
  const write = setAnnotations(snapshot, pool, others);
  return { ...send(work, `take limits ${name}`, `suspend autoscaling of pool ${name}`, write), places: [hold] };
}

function pause(work: Work, pool: MachinePool, brake: boolean): AutoscalerMove | undefined {
  const { snapshot, held } = work.inputs;
  const { name } = pool;
  const earlier = [...held.values()].find(({ autoscalerPause }) => autoscalerPause)?.autoscalerPause;
  // A pause that a person placed is theirs to lift. One of Drover's gets a hold for each pool that relies on it.
  if (!isBuiltIn(pool) || (isPaused(snapshot) && (!earlier || held.get(name)?.autoscalerPause))) return undefined;
  const hold: Hold = {
    id: holdId('autoscalerPause', name),
    description: `The cluster's autoscaler is paused for pool ${name}, with the Cluster's annotation ${PAUSE}. It scales no pool.`,
    brake,
    data: { pool: name, was: earlier ? earlier.was : (annotationOf(snapshot.cluster, PAUSE) ?? null) },
  };
  const move = isPaused(snapshot)
    ? wait(`The autoscaler stays paused for pool ${name}.`)
    : send(
        work,
        'pause autoscaler',
        "pause the cluster's autoscaler",
        annotate(snapshot.clusterPath, { [PAUSE]: 'true' }),
      );
  return { ...move, places: [hold] };
}

/** Gives undefined once no autoscaler acts on the pool. With `brake`, it stays so after an abort in mid-roll. */
export const suspendAutoscaler = (
  work: Work,
  pool: MachinePool,
  { brake }: Pick<Hold, 'brake'>,
): AutoscalerMove | undefined => takeLimits(work, pool, brake) ?? pause(work, pool, brake);

/** Gives undefined once the pool has no such hold. A setting that someone else has made since stays. */
export function resumeAutoscaler(work: Work, name: string): AutoscalerMove | undefined {
  const { snapshot, held } = work.inputs;
  const { autoscalerLimits, autoscalerPause } = held.get(name) ?? {};
  if (!autoscalerLimits && !autoscalerPause) return undefined;
  const pool = snapshot.pools.find((one) => one.name === name);
  if (autoscalerLimits && pool && limitsOf(pool).length === 0) {
    const write = setAnnotations(snapshot, pool, [...annotationsOf(pool), ...Object.entries(autoscalerLimits.was)]);
    return send(work, `return limits ${name}`, `resume autoscaling of pool ${name}`, write);
  }
  const isNeeded = [...held].some(([other, holds]) => other !== name && holds.autoscalerPause);
  if (autoscalerPause && !isNeeded && isPaused(snapshot)) {
    const write = annotate(snapshot.clusterPath, { [PAUSE]: autoscalerPause.was });
    return send(work, 'resume autoscaler', "resume the cluster's autoscaler", write);
  }
  const lifted = [holdId('autoscalerLimits', name), holdId('autoscalerPause', name)];
  return { ...wait(`The autoscaler of pool ${name} has its settings back.`), lifted };
}

/** `during` says for how long, as the end of a sentence. */
export function autoscalerFindings(snapshot: Rke2Snapshot, pools: MachinePool[], during: string): Finding[] {
  const scaling = pools.filter((pool) => isScaling(snapshot, pool));
  if (scaling.length === 0) return [];
  const reach = scaling.some(isBuiltIn) ? " Rancher's own autoscaler can be paused only for the whole cluster." : '';
  return [
    warning(
      'AUTOSCALED_POOL',
      `Drover suspends the autoscaler of ${listSome(scaling.map(({ name }) => name))} ${during}, and then puts its settings back.${reach}`,
      'Make sure that the present size will carry the load until then.',
    ),
  ];
}
