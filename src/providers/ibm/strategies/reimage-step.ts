import { isReady, type KubeNode } from '../../../kubernetes/objects.js';
import { type Goal, mayHaveLanded, type Move, type Step, type StepContext } from '../../port/index.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import { compareVersions, parseVersion } from '../version.js';
import { fail, futile, onMasterMinor, prove, showsChange } from './worker-proof.js';
import type { IbmWrite, WorkerBefore } from '../client/writes.js';

/** IBM can show the old, healthy state for about a minute after it has accepted a request. */
const LAG_MS = 120_000;

const bootOf = ({ metadata, status }: KubeNode): string =>
  [metadata.uid, status?.nodeInfo?.bootID, status?.nodeInfo?.kubeletVersion].join(' ');

const recordOf = ({ phase, actual, desired, operatingSystem }: Worker): string =>
  [phase, actual?.text, desired?.text, operatingSystem].join(' ');

function reimage(worker: Worker, step: Step, snapshot: IbmSnapshot): Move<IbmWrite> {
  const action = snapshot.inPlace && onMasterMinor(step, snapshot) ? 'update' : 'reload';
  const before = { record: recordOf(worker), boot: worker.node && bootOf(worker.node) };
  return (
    futile(worker, step, snapshot) ?? {
      do: 'write',
      key: `reimage ${worker.id}`,
      summary: `${action === 'update' ? 'Update' : 'Reload'} worker ${worker.id}`,
      write: { call: 'reimage-worker', worker: worker.id, action, before, ...(!snapshot.inPlace && { onVpc: true }) },
      effect: { disrupts: worker.id },
      // The worker keeps its id, so a second request would reimage it again.
      repeatable: { lagMs: LAG_MS },
    }
  );
}

/** The Node outlives the reimaging, and can go on showing the Ready of its last boot. */
function isStale({ node, actual }: Worker, before: WorkerBefore, { openShift }: IbmSnapshot): boolean {
  if (!node || bootOf(node) !== before.boot) return false;
  const { bootID, kubeletVersion } = node.status?.nodeInfo ?? {};
  const kubelet = parseVersion(kubeletVersion);
  if (bootID) return true;
  return !openShift && !!kubelet && !!actual && compareVersions({ ...actual, fixPack: undefined }, kubelet) !== 0;
}

function beforeRequest(worker: Worker, step: Step, snapshot: IbmSnapshot): Move<IbmWrite> {
  if (worker.phase === 'transit') return { do: 'wait', message: `Worker ${worker.id} is busy with another operation.` };
  // A patch step for an older minor names no fix pack to leave behind, so the worker matches it from the start.
  const overtaken = showsChange(worker, step) && worker.actual?.text !== step.from && worker.phase === 'deployed';
  return overtaken ? { do: 'obsolete', reason: 'Someone else updated the worker.' } : reimage(worker, step, snapshot);
}

/** IBM reimages a classic worker, and a bare-metal one that it reloads, in place: it keeps its id and its address. */
export function nextForReimage(
  step: Step,
  { sent, notes, now }: StepContext<IbmWrite>,
  snapshot: IbmSnapshot,
  goal: Goal,
): Move<IbmWrite> {
  const worker = snapshot.workers.find(({ id }) => id === step.node);
  const request = sent.findLast(mayHaveLanded);
  if (!worker || worker.phase === 'leaving') {
    return request
      ? fail('NODE_GONE', `Worker ${step.name} was removed while it was being updated.`, 'Skip the node to go on.')
      : { do: 'obsolete', reason: 'Someone else removed the worker.' };
  }
  if (request?.write.call !== 'reimage-worker') return beforeRequest(worker, step, snapshot);

  const { before } = request.write;
  const [began, wentDown] = [`began after ${request.at}`, `went down after ${request.at}`];
  const rebooted = worker.node !== undefined && before.boot !== undefined && bootOf(worker.node) !== before.boot;
  if (!(began in notes) && recordOf(worker) === before.record && !rebooted) return reimage(worker, step, snapshot);

  const isDown = !snapshot.kubernetesProblem && !(worker.node && isReady(worker.node));
  const learned = { notes: { [began]: 'yes', ...(isDown && { [wentDown]: 'yes' }) } };
  const stuck = worker.phase === 'failed' || (worker.phase === 'deployed' && !showsChange(worker, step));
  if (stuck && request.retried) return reimage(worker, step, snapshot);
  if (worker.phase === 'failed') {
    const hint = 'Mend what IBM names. A retry reimages the worker if it is still failed.';
    return { ...fail('NODE_FAILED', `The update of worker ${worker.id} failed: ${worker.detail}.`, hint), ...learned };
  }
  // A record that reads as before may be a late copy. Past IBM's lag it is a worker that came back as it was.
  if (worker.phase === 'transit' || (recordOf(worker) === before.record && now < request.notAfter + LAG_MS))
    return { do: 'wait', message: `IBM is reimaging worker ${worker.id}.`, ...learned };
  if (!(wentDown in notes) && isStale(worker, before, snapshot))
    return { do: 'wait', message: `The Node of worker ${worker.id} has not restarted yet.`, ...learned };
  return { ...prove(worker, step, snapshot, goal), ...learned };
}
