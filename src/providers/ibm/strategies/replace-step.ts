import { type Goal, mayHaveLanded, type Move, type Step, type StepContext } from '../../port/index.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import { autobalanceOff } from './worker-findings.js';
import { fail, futile, onMasterMinor, prove } from './worker-proof.js';
import type { WorkerStepData } from './worker-steps.js';
import type { IbmWrite } from '../client/writes.js';

const neighbours = (step: Step, { workers }: IbmSnapshot): Worker[] =>
  workers.filter(({ poolId, zone }) => poolId === (step.data as WorkerStepData).poolId && zone === step.zone);

function replace(worker: Worker, step: Step, snapshot: IbmSnapshot): Move<IbmWrite> {
  const obstacle = futile(worker, step, snapshot);
  if (obstacle) return obstacle;
  const pool = snapshot.pools.find(({ poolName }) => poolName === step.pool);
  const unbalanced = pool && autobalanceOff(pool, snapshot, step.zone);
  if (unbalanced) return fail(unbalanced.code, unbalanced.message, unbalanced.hint);
  return {
    do: 'write',
    key: `replace ${worker.id}`,
    summary: `Replace worker ${worker.id}`,
    write: {
      call: 'replace-worker',
      worker: worker.id,
      toMasterMinor: onMasterMinor(step, snapshot),
      peers: neighbours(step, snapshot).map(({ id }) => id),
    },
    effect: { disrupts: worker.id },
    // The id names one worker, which can be deleted only once.
    repeatable: true,
  };
}

/** On VPC IBM deletes the worker, and then builds another under a new id. */
export function nextForReplace(
  step: Step,
  context: StepContext<IbmWrite>,
  snapshot: IbmSnapshot,
  goal: Goal,
): Move<IbmWrite> {
  const request = context.sent.findLast(mayHaveLanded);
  const write = request?.write.call === 'replace-worker' ? request.write : undefined;
  const old = snapshot.workers.find(({ id }) => id === (write?.worker ?? step.node));
  if (old?.phase === 'deployed' || old?.phase === 'failed') return replace(old, step, snapshot);
  if (!write) {
    return old?.phase === 'transit'
      ? { do: 'wait', message: `Worker ${old.id} is busy with another operation.` }
      : { do: 'obsolete', reason: 'Someone else removed the worker.' };
  }

  const others = new Set([...write.peers, ...context.claimed, ...context.proved]);
  const newcomers = neighbours(step, snapshot).filter(({ id, phase }) => !others.has(id) && phase !== 'leaving');
  const successor = newcomers.find(({ id }) => id === context.successor) ?? newcomers[0];
  if (!successor)
    return { do: 'wait', message: `IBM is removing worker ${write.worker}; its replacement has not appeared yet.` };
  const learned = { successor: successor.id };
  if (successor.phase === 'failed') {
    if (request?.retried) return { ...replace(successor, step, snapshot), ...learned };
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
  return { ...prove(successor, step, snapshot, goal), ...learned };
}
