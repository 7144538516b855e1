import { type Goal, mayHaveLanded, type Move, type Step, type StepContext } from '../port.js';
import { autobalanceOff, type WorkerStepData } from './plan.js';
import type { Reading, Worker } from './reading.js';
import { compareVersions, minorOf, parseVersion } from './version.js';
import { healthOf } from './view.js';
import type { IbmWrite } from './writes.js';

const fail = (code: string, message: string, hint: string): Move<IbmWrite> => ({
  do: 'fail',
  problem: { code, message, hint },
});

const neighbours = (step: Step, { workers }: Reading): Worker[] =>
  workers.filter(({ poolId, zone }) => poolId === (step.data as WorkerStepData).poolId && zone === step.zone);

function replace(worker: Worker, step: Step, reading: Reading, goal: Goal): Move<IbmWrite> {
  const { minor } = step.data as WorkerStepData;
  const toMasterMinor = reading.master.version !== undefined && minorOf(reading.master.version) === minor;
  if (!toMasterMinor && goal.change.type === 'kubernetes-version') {
    return fail(
      'MASTER_MOVED',
      `The master now runs ${reading.master.version?.text}, so a new worker would not get ${minor}.`,
      'Supersede this upgrade with one for that version.',
    );
  }
  const unbalanced = autobalanceOff(reading, step.pool, step.zone);
  if (unbalanced) return fail(unbalanced.code, unbalanced.message, unbalanced.hint);
  return {
    do: 'write',
    key: `replace ${worker.id}`,
    summary: `Replace worker ${worker.id}`,
    write: {
      call: 'replace-worker',
      worker: worker.id,
      toMasterMinor,
      peers: neighbours(step, reading).map(({ id }) => id),
    },
    effect: { disrupts: worker.id },
    // The id names one worker, which can be deleted only once.
    repeatable: true,
  };
}

/** Never compares with the master's patch, nor with `target`, which can move in mid-rollout. */
function prove(worker: Worker, step: Step, reading: Reading, goal: Goal): Move<IbmWrite> {
  const { minor, newerThan } = step.data as WorkerStepData;
  const { actual, desired, node } = worker;
  const blind = reading.kubernetesProblem !== undefined && !goal.accept.includes('CANNOT_DRAIN');
  const waiting: Move<IbmWrite> = node
    ? { do: 'wait', message: `Worker ${worker.id} has joined, and is not yet proved Ready on ${minor}.`, soon: true }
    : { do: 'wait', message: `IBM is building worker ${worker.id}.` };
  if (
    blind ||
    healthOf(worker, reading).health !== 'ready' ||
    !actual ||
    (desired && compareVersions(actual, desired) !== 0)
  )
    return waiting;
  const old = parseVersion(newerThan);
  if (minorOf(actual) !== minor || (old && compareVersions(actual, old) <= 0)) {
    return fail(
      'NODE_UNCHANGED',
      `Worker ${worker.id} came back on ${actual.text}, not on ${step.to}.`,
      'Ask IBM which version new workers get; then retry, or skip the node.',
    );
  }
  const kubelet = parseVersion(node?.status?.nodeInfo?.kubeletVersion);
  return kubelet && minorOf(kubelet) !== minor ? waiting : { do: 'done', proved: [worker.id], result: actual.text };
}

/** On VPC IBM deletes the worker, and then builds another under a new id. */
export function nextForReplace(
  step: Step,
  context: StepContext<IbmWrite>,
  reading: Reading,
  goal: Goal,
): Move<IbmWrite> {
  const request = context.sent.findLast(mayHaveLanded);
  const write = request?.write.call === 'replace-worker' ? request.write : undefined;
  const old = reading.workers.find(({ id }) => id === (write?.worker ?? step.node));
  if (old?.phase === 'deployed' || old?.phase === 'failed') return replace(old, step, reading, goal);
  if (!write) {
    return old?.phase === 'transit'
      ? { do: 'wait', message: `Worker ${old.id} is busy with another operation.` }
      : { do: 'obsolete', reason: 'Someone else removed the worker.' };
  }

  const others = new Set([...write.peers, ...context.claimed, ...context.proved]);
  const newcomers = neighbours(step, reading).filter(({ id, phase }) => !others.has(id) && phase !== 'leaving');
  const successor = newcomers.find(({ id }) => id === context.successor) ?? newcomers[0];
  if (!successor)
    return { do: 'wait', message: `IBM is removing worker ${write.worker}; its replacement has not appeared yet.` };
  const learned = { successor: successor.id };
  if (successor.phase === 'failed') {
    if (request?.retried) return { ...replace(successor, step, reading, goal), ...learned };
    const message = `Worker ${successor.id}, which replaces ${step.name}, failed: ${successor.detail}.`;
    return {
      ...fail(
        'NODE_FAILED',
        message,
        'Mend the cause, such as a VPC quota. A retry replaces the worker if it is still failed.',
      ),
      ...learned,
    };
  }
  if (old) return { do: 'wait', message: `IBM is still removing worker ${old.id}.`, ...learned };
  return { ...prove(successor, step, reading, goal), ...learned };
}
