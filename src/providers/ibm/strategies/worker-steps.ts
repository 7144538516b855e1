import type { Goal, Step } from '../../port/index.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import { minorOf, type Version } from '../version.js';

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
  /** A bare-metal worker on VPC that is reloaded in place of being replaced. */
  reload?: true;
}

export const isInPlace = ({ data }: Step, { inPlace }: IbmSnapshot): boolean =>
  inPlace || (data as WorkerStepData).reload === true;

export const versionOf = (worker: Worker): Version | undefined => worker.actual ?? worker.desired;
export const isChosen = (pool: string, { pools }: Goal): boolean => pools?.includes(pool) ?? true;

/** A worker that shows no version yet is left to a later plan. */
export function stayingWorkers({ workers }: IbmSnapshot): { worker: Worker; version: Version }[] {
  return workers.flatMap((worker) => {
    const version = versionOf(worker);
    return version && worker.phase !== 'leaving' ? [{ worker, version }] : [];
  });
}

export const chosenWorkers = (goal: Goal, snapshot: IbmSnapshot): ReturnType<typeof stayingWorkers> =>
  stayingWorkers(snapshot).filter(({ worker }) => isChosen(worker.pool, goal));

/** IBM reloads OpenShift's bare-metal workers for a patch. A reload brings no other minor or operating system. */
function isReloaded(
  { inPlace, openShift }: IbmSnapshot,
  worker: Worker,
  { minor, operatingSystem }: WorkerGoal,
): boolean {
  const version = versionOf(worker);
  return !inPlace && openShift && worker.bareMetal && !operatingSystem && !!version && minorOf(version) === minor;
}

export function workerStep(snapshot: IbmSnapshot, worker: Worker, from: string, to: string, data: WorkerGoal): Step {
  const { inPlace } = snapshot;
  const reload = isReloaded(snapshot, worker, data);
  return {
    key: `${worker.id}@${data.minor}`,
    kind: 'node',
    stage: data.minor,
    name: worker.id,
    action: inPlace ? 'update' : reload ? 'reload' : 'replace',
    node: worker.id,
    pool: worker.pool,
    zone: worker.zone,
    parallel: true,
    ...((inPlace || reload) && { mayLiftCordon: true }),
    from,
    to,
    data: { ...data, poolId: worker.poolId, ...(reload && { reload }) } satisfies WorkerStepData,
  };
}
