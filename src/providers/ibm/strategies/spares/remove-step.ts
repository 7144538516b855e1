import { mayHaveLanded } from '../../../port/index.js';
import type { Worker } from '../../snapshot/snapshot.js';
import type { IbmMove, IbmStepInputs, WorkerStep } from '../stored.js';
import { prove, showsChange } from '../worker-proof.js';
import { grownPool, type Spares } from './hold.js';
import { effectOfLosing, membersOf, surplusIn } from './surplus.js';

/** A shrink would pick its own worker and wait for no drain, so a worker is always removed by its id. */
export const removal = (worker: Worker): IbmMove => ({
  do: 'write',
  key: `remove ${worker.id}`,
  summary: `Remove worker ${worker.id}`,
  write: { call: 'remove-worker', worker: worker.id },
  effect: effectOfLosing(worker),
  // The id names one worker, which can be deleted only once.
  repeatable: true,
});

/** The spares were proved before any replacement, so the worker that was proved longest ago is one that is still free. */
function standInFor(step: WorkerStep, spares: Spares, inputs: IbmStepInputs): Worker | undefined {
  const { snapshot, proved, claimed, successor } = inputs;
  const taken = [...proved, ...claimed];
  const gained = membersOf(snapshot, spares.poolId, step.zone)
    .filter((worker) => !spares.workers.includes(worker.id) && showsChange(worker, step))
    .sort((a, b) => taken.lastIndexOf(a.id) - taken.lastIndexOf(b.id));
  return gained.find(({ id }) => id === successor) ?? gained[0];
}

/** Removes an outdated worker, whose place a spare takes for good, or a spare that no worker needs. */
export function nextForRemove(step: WorkerStep, inputs: IbmStepInputs): IbmMove {
  const { snapshot, sent, held } = inputs;
  const spares = held.find(({ poolId }) => poolId === step.data.poolId);
  const worker = snapshot.workers.find(({ id }) => id === step.node);
  const isStaying = worker !== undefined && worker.phase !== 'leaving';
  if (!sent.some(mayHaveLanded)) {
    if (!isStaying) return { do: 'obsolete', reason: 'Someone else removed the worker.' };
    if (!spares || !grownPool(spares, snapshot) || surplusIn(step.zone, spares, snapshot) === 0)
      return { do: 'obsolete', reason: 'Its zone no longer has a spare worker.' };
  }
  if (isStaying) return removal(worker);

  const standIn = spares && step.action === 'replace by spare' ? standInFor(step, spares, inputs) : undefined;
  const learned = { successor: standIn?.id };
  if (worker) return { do: 'wait', message: `IBM is removing worker ${worker.id}.`, ...learned };
  return standIn ? { ...prove(standIn, step, inputs), ...learned } : { do: 'done', proved: [] };
}
