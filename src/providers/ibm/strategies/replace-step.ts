import { fail } from '../../kit/moves.js';
import { mayHaveLanded } from '../../port/index.js';
import type { IbmSnapshot, Worker } from '../snapshot/snapshot.js';
import type { IbmMove, IbmStepInputs, WorkerStep } from './stored.js';
import { autobalanceOff } from './worker-findings.js';
import { failIfUnachievable, onMasterMinor, prove } from './worker-proof.js';

const neighbours = (step: WorkerStep, { workers }: IbmSnapshot): Worker[] =>
  workers.filter(({ poolId, zone }) => poolId === step.data.poolId && zone === step.zone);

function replace(worker: Worker, step: WorkerStep, snapshot: IbmSnapshot): IbmMove {
  const obstacle = failIfUnachievable(worker, step, snapshot);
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
export function nextForReplace(step: WorkerStep, inputs: IbmStepInputs): IbmMove {
  const { snapshot, sent, claimed, proved } = inputs;
  const request = sent.findLast(mayHaveLanded);
  const write = request?.write.call === 'replace-worker' ? request.write : undefined;
  const old = snapshot.workers.find(({ id }) => id === (write?.worker ?? step.node));
  if (old?.phase === 'deployed' || old?.phase === 'failed') return replace(old, step, snapshot);
  if (!write) {
    return old?.phase === 'transit'
      ? { do: 'wait', message: `Worker ${old.id} is busy with another operation.` }
      : { do: 'obsolete', reason: 'Someone else removed the worker.' };
  }

  const others = new Set([...write.peers, ...claimed, ...proved]);
  const newcomers = neighbours(step, snapshot).filter(({ id, phase }) => !others.has(id) && phase !== 'leaving');
  const successor = newcomers.find(({ id }) => id === inputs.successor) ?? newcomers[0];
  if (!successor)
    return { do: 'wait', message: `IBM is removing worker ${write.worker}; its replacement has not appeared yet.` };
  const learned = { successor: successor.id };
  if (successor.phase === 'failed') {
    if (request?.retried) return { ...replace(successor, step, snapshot), ...learned };
    const message = `Worker ${successor.id}, which replaces ${step.name}, failed: ${successor.detail}.`;
    const hint = 'Fix the cause, such as a VPC quota. A retry replaces the worker if it is still failed.';
    return { ...fail('NODE_FAILED', message, hint), ...learned };
  }
  if (old) return { do: 'wait', message: `IBM is still removing worker ${old.id}.`, ...learned };
  return { ...prove(successor, step, inputs), ...learned };
}
