import { fail } from '../../../kit/moves.js';
import { mayHaveLanded } from '../../../port/index.js';
import type { Worker } from '../../snapshot/snapshot.js';
import type { IbmMove, IbmStepInputs, WorkerStep } from '../stored.js';
import { autobalanceOff } from '../worker-findings.js';
import { prove } from '../worker-proof.js';
import { holdOf } from './hold.js';
import { effectOfLosing, membersOf, zonesOf } from './surplus.js';

/** A retry replaces each spare that had failed by then, once. */
function afterFailure(spare: Worker, { snapshot, sent }: IbmStepInputs): IbmMove {
  const since = sent.find(({ retried }) => !retried)?.write;
  if (since && !(since.call === 'replace-worker' && since.peers.includes(spare.id))) {
    const message = `IBM Cloud could not build spare worker ${spare.id} of pool "${spare.pool}": ${spare.detail}.`;
    const hint = 'Fix the cause, such as a VPC quota, and retry to have it built again. An abort removes the spares.';
    return fail('SPARE_FAILED', message, hint);
  }
  const peers = membersOf(snapshot, spare.poolId).map(({ id }) => id);
  return {
    do: 'write',
    key: `replace ${spare.id}`,
    summary: `Replace spare worker ${spare.id}`,
    write: { call: 'replace-worker', worker: spare.id, toMasterMinor: true, peers },
    effect: effectOfLosing(spare),
    repeatable: true,
  };
}

/** Grows a pool, and proves each spare as it would a replacement. */
export function nextForGrow(step: WorkerStep, inputs: IbmStepInputs): IbmMove {
  const { snapshot, held, sent } = inputs;
  const { poolId } = step.data;
  const pool = snapshot.pools.find(({ id }) => id === poolId);
  const members = membersOf(snapshot, poolId);
  const workers = members.map(({ id }) => id);
  const spares = held.find((one) => one.poolId === poolId) ?? {
    poolId,
    size: pool?.workerCount ?? 0,
    count: step.spares ?? 0,
    workers,
  };
  const size = spares.size + spares.count;
  // Somebody else has removed or sized the pool, so the next plan starts from what they left.
  if (!pool || pool.autoscaleEnabled || (pool.workerCount !== spares.size && pool.workerCount !== size))
    return { do: 'done', proved: [] };

  const request = sent.find(mayHaveLanded)?.write;
  const built = request?.call === 'resize-pool' ? members.filter(({ id }) => !request.peers.includes(id)) : [];
  const failed = built.find(({ phase }) => phase === 'failed');
  if (failed) return afterFailure(failed, inputs);
  const unproved = built.map((spare) => prove(spare, step, inputs)).find((move) => move.do !== 'done');
  if (unproved) return unproved;
  if (pool.workerCount !== size || autobalanceOff(pool, snapshot)) {
    return {
      do: 'write',
      key: 'grow',
      summary: `Resize pool ${pool.poolName} to ${size} per zone`,
      write: { call: 'resize-pool', pool: poolId, size, peers: workers },
      effect: 'commits',
      repeatable: true,
      places: [holdOf(spares, pool)],
    };
  }
  return zonesOf(pool).some((zone) => membersOf(snapshot, poolId, zone).length < size)
    ? { do: 'wait', message: `The spare workers of pool ${pool.poolName} have not all appeared yet.` }
    : { do: 'done', proved: built.map(({ id }) => id) };
}
