import type { Goal, Step } from '../port.js';
import type { Reading, Worker } from './reading.js';
import type { Version } from './version.js';

/** What a worker must show in the end. */
export interface WorkerGoal {
  minor: string;
  /** The fix pack that it must have left behind, where IBM is known to have a newer one. */
  newerThan?: string;
  atLeast?: string;
  operatingSystem?: string;
}

export interface WorkerStepData extends WorkerGoal {
  poolId: string;
}

export const versionOf = (worker: Worker): Version | undefined => worker.actual ?? worker.desired;
export const isChosen = (pool: string, { pools }: Goal): boolean => pools?.includes(pool) ?? true;

/** A worker that shows no version yet is left to a later plan. */
export function stayingWorkers({ workers }: Reading): { worker: Worker; version: Version }[] {
  return workers.flatMap((worker) => {
    const version = versionOf(worker);
    return version && worker.phase !== 'leaving' ? [{ worker, version }] : [];
  });
}

export const chosenWorkers = (goal: Goal, reading: Reading): ReturnType<typeof stayingWorkers> =>
  stayingWorkers(reading).filter(({ worker }) => isChosen(worker.pool, goal));

export function workerStep({ inPlace }: Reading, worker: Worker, from: string, to: string, data: WorkerGoal): Step {
  return {
    key: `${worker.id}@${data.minor}`,
    kind: 'node',
    stage: data.minor,
    name: worker.id,
    action: inPlace ? 'update' : 'replace',
    node: worker.id,
    pool: worker.pool,
    zone: worker.zone,
    parallel: true,
    ...(inPlace && { mayLiftCordon: true }),
    from,
    to,
    data: { ...data, poolId: worker.poolId } satisfies WorkerStepData,
  };
}
