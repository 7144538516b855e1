import { z } from 'zod';
import { recyclePinSchema } from '../../../kit/recycle.js';
import { defineStrategy } from '../../../kit/strategy.js';
import { hiddenStep, type Restore } from '../../../port/index.js';
import { firstMove, LATE_WRITE_MS, wait } from '../machine-moves.js';
import { isHeld } from '../image/pool-state.js';
import type { MachinePool } from '../snapshot.js';
import { handBack } from './hand-back.js';
import { isAtSize, letGo, tidy } from './hooks.js';
import { planRecycle, refusal } from './plan.js';
import { forgetSpare, isRaised } from './spare.js';
import { dropSpare, nextForRecycle } from './step.js';
import { heldPools, notesSchema, type RecycleMove, type RecycleTypes, type Recycling } from './stored.js';

const DONE: RecycleMove = { do: 'done', proved: [] };

/** Gives the first move for a pool that has holds. Those of a pool that is gone would keep it from being deleted. */
function forHeldPools(work: Recycling, moveFor: (pool: MachinePool) => RecycleMove | undefined): RecycleMove {
  const { held, snapshot } = work.inputs;
  const move = firstMove([...held.keys()], (name) => {
    const pool = snapshot.pools.find((one) => one.name === name);
    return pool ? moveFor(pool) : letGo(work, name);
  });
  return move ?? DONE;
}

function shrink(work: Recycling, pool: MachinePool): RecycleMove | undefined {
  const spare = work.inputs.held.get(pool.name)?.spare;
  if (!spare) return tidy(work, pool);
  return isRaised(pool, spare) ? dropSpare(work, pool, spare) : forgetSpare(work, pool);
}

function restore(work: Recycling, reason: Restore['reason']): RecycleMove {
  if (reason === 'hand-back') return forHeldPools(work, (pool) => handBack(work, pool));
  const { notes, now } = work.inputs;
  const since = notes.since ?? now;
  return now < since + LATE_WRITE_MS
    ? { ...wait('Waiting in case an earlier request to Rancher still arrives.'), notes: { since } }
    : forHeldPools(work, (pool) => shrink(work, pool));
}

/** A step that a gate sent back to the plan may have left its hooks, and the wait can take days. */
function letGoIfAtRest(work: Recycling, pool: MachinePool): RecycleMove | undefined {
  const spare = work.inputs.held.get(pool.name)?.spare;
  const isBusy = (spare && isRaised(pool, spare)) || pool.machines.some(isHeld) || !isAtSize(pool);
  return isBusy ? undefined : letGo(work, pool.name);
}

/** Builds machines anew by scaling their pool up and down again. Between two machines it holds nothing. */
export const recycleStrategy = defineStrategy<RecycleTypes>({
  id: 'rke2-recycle',
  changes: ['recycle'],
  stored: { data: z.unknown(), notes: notesSchema, pinned: recyclePinSchema, held: heldPools },
  refusal,
  plan: planRecycle,
  next: (step, inputs) => nextForRecycle({ inputs }, step),
  restore: (reason, inputs) => restore({ inputs }, reason),
  upkeep: {
    step: () => hiddenStep('idle', 'upkeep', "Removing Drover's hooks from the pools"),
    next: (inputs) => forHeldPools({ inputs }, (pool) => letGoIfAtRest({ inputs }, pool)),
  },
});
