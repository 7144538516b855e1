import type { Goal, Move, Step } from '../../port/index.js';
import { isSameSystem } from '../operating-system.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import { compareVersions, minorOf, parseVersion } from '../version.js';
import { healthOf } from '../snapshot/view.js';
import type { WorkerStepData } from './worker-steps.js';
import type { IbmWrite } from '../client/writes.js';

export const fail = (code: string, message: string, hint: string): Move<IbmWrite> => ({
  do: 'fail',
  problem: { code, message, hint },
});

export const onMasterMinor = (step: Step, { master }: IbmSnapshot): boolean =>
  master.version !== undefined && minorOf(master.version) === (step.data as WorkerStepData).minor;

/** Why a worker taken down now would not come back as the step wants it. */
export function futile(worker: Worker, step: Step, snapshot: IbmSnapshot): Move<IbmWrite> | undefined {
  const { minor, operatingSystem } = step.data as WorkerStepData;
  const own = worker.actual ?? worker.desired;
  // Off the master's minor a worker keeps both its own minor and its own operating system.
  const missed = own && minorOf(own) !== minor ? minor : operatingSystem;
  if (missed && !onMasterMinor(step, snapshot)) {
    const message = `The master now runs ${snapshot.master.version?.text}, so the worker would not get ${missed}.`;
    return fail('MASTER_MOVED', message, 'Supersede this upgrade with one for that version.');
  }
  const set = snapshot.pools.find(({ id }) => id === worker.poolId)?.operatingSystem;
  if (!operatingSystem || isSameSystem(set, operatingSystem)) return undefined;
  const message = `Pool "${worker.pool}" is now set to ${set}, so the worker would not get ${operatingSystem}.`;
  return fail('POOL_CHANGED', message, 'Find out who changed it. Set it back and retry, or abort.');
}

/** Never compares with the master's patch, nor with `target`, which can move in mid-rollout. */
export function showsChange({ actual, operatingSystem }: Worker, step: Step): boolean {
  const wanted = step.data as WorkerStepData;
  const [old, floor] = [parseVersion(wanted.newerThan), parseVersion(wanted.atLeast)];
  return (
    actual !== undefined &&
    minorOf(actual) === wanted.minor &&
    (!old || compareVersions(actual, old) > 0) &&
    (!floor || compareVersions(actual, floor) >= 0) &&
    isSameSystem(wanted.operatingSystem ?? operatingSystem, operatingSystem)
  );
}

export function prove(worker: Worker, step: Step, snapshot: IbmSnapshot, goal: Goal): Move<IbmWrite> {
  const { minor, operatingSystem } = step.data as WorkerStepData;
  const { actual, desired, node } = worker;
  const blind = snapshot.kubernetesProblem !== undefined && !goal.accept.includes('CANNOT_DRAIN');
  const waiting: Move<IbmWrite> = node
    ? { do: 'wait', message: `Worker ${worker.id} has joined, and is not yet proved Ready on ${minor}.`, soon: true }
    : { do: 'wait', message: `IBM is building worker ${worker.id}.` };
  const settled = actual && (!desired || compareVersions(actual, desired) === 0);
  if (blind || !settled || healthOf(worker, snapshot).health !== 'ready') return waiting;
  const result = operatingSystem ? `${worker.operatingSystem}, ${actual.text}` : actual.text;
  if (!showsChange(worker, step)) {
    const message = `Worker ${worker.id} came back on ${result}, not on ${step.to}.`;
    return fail('NODE_UNCHANGED', message, 'Ask IBM which version new workers get; then retry, or skip the node.');
  }
  // An OpenShift kubelet reports the version of Kubernetes, which is another series.
  const kubelet = snapshot.openShift ? undefined : parseVersion(node?.status?.nodeInfo?.kubeletVersion);
  return kubelet && minorOf(kubelet) !== minor ? waiting : { do: 'done', proved: [worker.id], result };
}
