import { minorOf } from '../../../../contract/versions.js';
import { hiddenStep } from '../../../port/index.js';
import type { WirePool } from '../../client/wire.js';
import { versionOf, type Worker } from '../../snapshot/snapshot.js';
import type { IbmPlanInputs, IbmStep, WorkerStep } from '../stored.js';
import { autobalanceOff } from '../worker-findings.js';
import { workerStep } from '../worker-steps.js';
import type { Spares } from './hold.js';
import { expendableIn, surplusIn, zonesOf } from './surplus.js';

/** One pool's turn in one round of workers. */
export interface Turn {
  pool: WirePool;
  /** The master's minor at that time. A pool has one turn for each. */
  minor: string;
  due: WorkerStep[];
  size: number;
  count: number;
  /** Set once the pool has grown for this turn. */
  spares?: Spares;
}

export const shrinkStep = (key: string, poolId: string, minor: string, name: string): WorkerStep => ({
  ...hiddenStep('prepare', key, name),
  action: 'shrink',
  data: { minor, poolId },
});

function spareRemoval(spare: Worker, { minor }: Turn, { snapshot }: IbmPlanInputs): WorkerStep {
  const version = versionOf(spare)?.text ?? minor;
  const step = workerStep(snapshot, spare, version, version, { minor: minorOf(version) });
  return { ...step, key: `${spare.id}@spare`, action: 'remove spare' };
}

/**
 * Grows the pool, replaces all but the last workers of each zone, removes those, and gives the pool its size back. The
 * removals come last and in a stage of their own, since the first one stops IBM from building replacements.
 */
export function poolSteps(turn: Turn, inputs: IbmPlanInputs): IbmStep[] {
  const { pool, minor, due, count, spares } = turn;
  const { snapshot } = inputs;
  const zones = [...new Set([...due.map(({ zone }) => zone ?? ''), ...zonesOf(pool)])].map((zone) => ({
    zone,
    outdated: due.filter((step) => step.zone === zone),
    surplus: spares ? surplusIn(zone, spares, snapshot) : count,
  }));
  const isShort = zones.some(({ outdated, surplus }) => outdated.length > surplus);
  const grows = !spares || (isShort && autobalanceOff(pool, snapshot) !== undefined);
  const replaced = zones.flatMap(({ outdated }) => outdated.slice(0, -count));
  const removed = zones.flatMap(({ outdated }) => outdated.slice(-count));
  // A zone with fewer outdated workers than spares has spares left over. Their ids are known once they are built.
  const leftOver = zones.flatMap(({ zone, outdated, surplus }) => {
    if (!spares || grows) return [];
    const unneeded = expendableIn(zone, spares, inputs).filter(({ id }) => !due.some(({ node }) => node === id));
    return unneeded.slice(0, Math.max(0, surplus - outdated.length));
  });

  const keyOf = (phase: string): string => `${phase}@${pool.id}@${minor}`;
  const inPhase =
    (phase: string) =>
    (step: WorkerStep): WorkerStep => ({ ...step, stage: keyOf(phase), spares: count });
  const growStep = ({ from, to, release, data }: WorkerStep): WorkerStep => ({
    ...hiddenStep('prepare', keyOf('grow'), `Adding spare workers to pool ${pool.poolName}`),
    action: 'grow',
    pool: pool.poolName,
    spares: count,
    from,
    to,
    release,
    data,
  });
  return [
    ...(grows && due[0] ? [growStep(due[0])] : []),
    ...replaced.map(inPhase('replace')),
    ...removed.map((step) => ({ ...step, action: 'replace by spare' })).map(inPhase('remove')),
    ...leftOver.map((spare) => spareRemoval(spare, turn, inputs)).map(inPhase('remove')),
    shrinkStep(keyOf('shrink'), pool.id, minor, `Restoring the size of pool ${pool.poolName}`),
  ];
}
