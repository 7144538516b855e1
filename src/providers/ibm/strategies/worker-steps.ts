import { minorOf } from '../../../contract/versions.js';
import type { Goal } from '../../port/index.js';
import { type IbmSnapshot, versionOf, type Worker } from '../snapshot/snapshot.js';
import type { Version } from '../version.js';
import type { WorkerStep, WorkerStepData } from './stored.js';

type WorkerGoal = Omit<WorkerStepData, 'poolId'>;

export interface VersionedWorker {
  worker: Worker;
  version: Version;
}

export const isInPlace = ({ data }: WorkerStep, { inPlace }: IbmSnapshot): boolean => inPlace || data.reload === true;

export const isChosen = (pool: string, { pools }: Goal): boolean => pools?.includes(pool) ?? true;

/** A worker that shows no version yet is left to a later plan. */
export function stayingWorkers({ workers }: IbmSnapshot): VersionedWorker[] {
  return workers.flatMap((worker) => {
    const version = versionOf(worker);
    return version && worker.phase !== 'leaving' ? [{ worker, version }] : [];
  });
}

export const chosenWorkers = (goal: Goal, snapshot: IbmSnapshot): VersionedWorker[] =>
  stayingWorkers(snapshot).filter(({ worker }) => isChosen(worker.pool, goal));

/** IBM reloads OpenShift's bare-metal workers for a patch. A reload brings no other minor or operating system. */
function isReloaded(
  { inPlace, openShift }: IbmSnapshot,
  worker: Worker,
  { minor, operatingSystem }: WorkerGoal,
): boolean {
  const version = versionOf(worker);
  return !inPlace && openShift && worker.bareMetal && !operatingSystem && !!version && minorOf(version.text) === minor;
}

export function workerStep(
  snapshot: IbmSnapshot,
  worker: Worker,
  from: string,
  to: string,
  data: WorkerGoal,
): WorkerStep {
  const { inPlace } = snapshot;
  const reload = data.reload ?? isReloaded(snapshot, worker, data);
  return {
    key: `${worker.id}@${data.minor}`,
    kind: 'node',
    stage: data.minor,
    name: worker.id,
    action: reload ? 'reload' : inPlace ? 'update' : 'replace',
    node: worker.id,
    pool: worker.pool,
    zone: worker.zone,
    parallel: true,
    ...((inPlace || reload) && { mayLiftCordon: true }),
    from,
    to,
    data: { ...data, poolId: worker.poolId, ...(reload && { reload }) },
  };
}
