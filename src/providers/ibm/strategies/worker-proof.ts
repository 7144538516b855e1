import { minorOf } from '../../../contract/versions.js';
import { fail } from '../../kit/moves.js';
import { compareVersions } from '../../kit/versions.js';
import { isSameSystem } from '../operating-system.js';
import { type IbmSnapshot, versionOf, type Worker } from '../snapshot/snapshot.js';
import { healthOf } from '../snapshot/view.js';
import { parseVersion } from '../version.js';
import type { IbmMove, IbmStepInputs, WorkerStep } from './stored.js';

export const onMasterMinor = (step: WorkerStep, { master }: IbmSnapshot): boolean =>
  master.version !== undefined && minorOf(master.version.text) === step.data.minor;

/** Fails the step if a worker taken down at this moment would not come back as the step wants it. */
export function failIfUnachievable(worker: Worker, step: WorkerStep, snapshot: IbmSnapshot): IbmMove | undefined {
  const { minor, operatingSystem } = step.data;
  const own = versionOf(worker);
  // Off the master's minor a worker keeps both its own minor and its own operating system.
  const missed = own && minorOf(own.text) !== minor ? minor : operatingSystem;
  if (missed && !onMasterMinor(step, snapshot)) {
    const message = `The master now runs ${snapshot.master.version?.text}, so the worker would not get ${missed}.`;
    return fail(
      'MASTER_MOVED',
      message,
      'Submit an intent for the master\'s version, with this upgrade\'s id as "supersedes". Or abort.',
    );
  }
  const set = snapshot.pools.find(({ id }) => id === worker.poolId)?.operatingSystem;
  if (!operatingSystem || isSameSystem(set, operatingSystem)) return undefined;
  const message = `Pool "${worker.pool}" is now set to ${set}, so the worker would not get ${operatingSystem}.`;
  return fail('POOL_CHANGED', message, 'Find out who changed it. Set it back and retry, or abort.');
}

/** This uses neither the master's patch nor the worker's `target`, since both can move during a rollout. */
export function showsChange({ actual, operatingSystem }: Worker, { data: wanted }: WorkerStep): boolean {
  return (
    actual !== undefined &&
    minorOf(actual.text) === wanted.minor &&
    (!wanted.newerThan || compareVersions(actual.text, wanted.newerThan) > 0) &&
    (!wanted.atLeast || compareVersions(actual.text, wanted.atLeast) >= 0) &&
    isSameSystem(wanted.operatingSystem ?? operatingSystem, operatingSystem)
  );
}

export function prove(worker: Worker, step: WorkerStep, { snapshot, goal }: IbmStepInputs): IbmMove {
  const { minor, operatingSystem } = step.data;
  const { actual, desired, node } = worker;
  const nodesUnknown = snapshot.kubernetesProblem !== undefined && !goal.accept.includes('CANNOT_DRAIN');
  const waiting: IbmMove = node
    ? { do: 'wait', message: `Worker ${worker.id} has joined, but its Node is not yet Ready on ${minor}.`, soon: true }
    : { do: 'wait', message: `IBM is building worker ${worker.id}.` };
  const settled = actual && (!desired || compareVersions(actual.text, desired.text) === 0);
  if (nodesUnknown || !settled || healthOf(worker, snapshot).health !== 'ready') return waiting;
  const result = operatingSystem ? `${worker.operatingSystem}, ${actual.text}` : actual.text;
  if (!showsChange(worker, step)) {
    const message = `Worker ${worker.id} came back on ${result}, not on ${step.to}.`;
    return fail('NODE_UNCHANGED', message, 'Ask IBM which version new workers get; then retry, or skip the node.');
  }
  // An OpenShift kubelet reports the version of Kubernetes, which is another series.
  const kubelet = snapshot.openShift ? undefined : parseVersion(node?.status?.nodeInfo?.kubeletVersion);
  return kubelet && minorOf(kubelet.text) !== minor ? waiting : { do: 'done', proved: [worker.id], result };
}
