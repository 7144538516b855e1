import { isReady } from '../../../kubernetes/objects.js';
import { fail } from '../../kit/moves.js';
import { mayHaveLanded } from '../../port/index.js';
import type { WorkerBefore } from '../client/writes.js';
import { bootOf, type IbmSnapshot, type Worker } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion } from '../version.js';
import type { IbmMove, IbmStepInputs, WorkerStep } from './stored.js';
import { failIfUnachievable, onMasterMinor, prove, showsChange } from './worker-proof.js';

/** IBM can show the old, healthy state for about a minute after it has accepted a request. */
const LAG_MS = 120_000;

const recordOf = ({ phase, actual, desired, operatingSystem }: Worker): string =>
  [phase, actual?.text, desired?.text, operatingSystem].join(' ');

function reimage(worker: Worker, step: WorkerStep, snapshot: IbmSnapshot): IbmMove {
  const action = snapshot.inPlace && !step.data.reload && onMasterMinor(step, snapshot) ? 'update' : 'reload';
  const before = { record: recordOf(worker), boot: worker.node && bootOf(worker.node) };
  return (
    failIfUnachievable(worker, step, snapshot) ?? {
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
  return (
    !openShift &&
    !!kubelet &&
    !!actual &&
    (compareMinors(actual, kubelet) !== 0 || (actual.patch ?? 0) !== (kubelet.patch ?? 0))
  );
}

function beforeRequest(worker: Worker, step: WorkerStep, snapshot: IbmSnapshot): IbmMove {
  if (worker.phase === 'transit') return { do: 'wait', message: `Worker ${worker.id} is busy with another operation.` };
  // A patch step for an older minor names no fix pack to leave behind, so the worker matches it from the start.
  const overtaken = showsChange(worker, step) && worker.actual?.text !== step.from && worker.phase === 'deployed';
  return overtaken ? { do: 'obsolete', reason: 'Someone else updated the worker.' } : reimage(worker, step, snapshot);
}

/** IBM reimages a classic worker, and a bare-metal one that it reloads, in place: it keeps its id and its address. */
export function nextForReimage(step: WorkerStep, inputs: IbmStepInputs): IbmMove {
  const { snapshot, sent, notes, now } = inputs;
  const worker = snapshot.workers.find(({ id }) => id === step.node);
  const request = sent.findLast(mayHaveLanded);
  if (!worker || worker.phase === 'leaving') {
    return request
      ? fail('NODE_GONE', `Worker ${step.name} was removed while it was being updated.`, 'Skip the node to go on.')
      : { do: 'obsolete', reason: 'Someone else removed the worker.' };
  }
  if (request?.write.call !== 'reimage-worker') return beforeRequest(worker, step, snapshot);

  const { before } = request.write;
  const began = notes.beganAfter?.includes(request.at);
  const rebooted = worker.node !== undefined && before.boot !== undefined && bootOf(worker.node) !== before.boot;
  if (!began && recordOf(worker) === before.record && !rebooted) return reimage(worker, step, snapshot);

  const isDown = !snapshot.kubernetesProblem && !(worker.node && isReady(worker.node));
  const learned = { notes: { beganAfter: [request.at], wentDownAfter: isDown ? [request.at] : [] } };
  const stuck = worker.phase === 'failed' || (worker.phase === 'deployed' && !showsChange(worker, step));
  if (stuck && request.retried) return reimage(worker, step, snapshot);
  if (worker.phase === 'failed') {
    const hint = 'Fix what IBM names. A retry reimages the worker if it is still failed.';
    return { ...fail('NODE_FAILED', `The update of worker ${worker.id} failed: ${worker.detail}.`, hint), ...learned };
  }
  // An unchanged record may be a stale copy. After IBM's lag it means that the worker came back unchanged.
  if (worker.phase === 'transit' || (recordOf(worker) === before.record && now < request.notAfter + LAG_MS))
    return { do: 'wait', message: `IBM is reimaging worker ${worker.id}.`, ...learned };
  if (!notes.wentDownAfter?.includes(request.at) && isStale(worker, before, snapshot))
    return { do: 'wait', message: `The Node of worker ${worker.id} has not restarted yet.`, ...learned };
  return { ...prove(worker, step, inputs), ...learned };
}
