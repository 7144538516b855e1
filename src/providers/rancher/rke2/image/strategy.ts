import { z } from 'zod';
import { defineStrategy } from '../../../kit/strategy.js';
import { type Goal, hiddenStep, type History } from '../../../port/index.js';
import type { MachinePool, Rke2Snapshot } from '../snapshot.js';
import { unpauseSets } from './etcd.js';
import { guard, rebrake } from './guard.js';
import { heldPools } from './holds.js';
import { liftRemoved, restore } from './lift.js';
import { firstMove } from '../machine-moves.js';
import { stop } from './moves.js';
import { notesSchema } from './notes.js';
import { patchesCluster, planImage } from './plan.js';
import { nextForReplace } from './replace-step.js';
import { type ActiveSwap, type ImageMove, ImageSwap, type ImageTypes, pinnedSchema } from './swap.js';

/** A paused MachineSet would not replace a lost machine, so none stays paused between two steps. */
const keepParked = (swap: ActiveSwap, pool: MachinePool): ImageMove | undefined =>
  rebrake(swap, pool) ?? (stop(swap, pool) ? undefined : unpauseSets(swap, pool));

function nextForUpkeep(swap: ActiveSwap): ImageMove {
  const held = swap.snapshot.pools.filter((pool) => swap.holds(pool));
  const move = liftRemoved(swap) ?? guard(swap) ?? firstMove(held, (pool) => keepParked(swap, pool));
  return move ?? { do: 'done', proved: [] };
}

/** Replaces machines through Cluster API, which Drover unpauses for one machine at a time. */
export const imageStrategyEntry = defineStrategy<ImageTypes>({
  id: 'rke2-image',
  changes: ['image'],
  stored: { data: z.unknown(), notes: notesSchema, pinned: pinnedSchema, held: heldPools },
  plan: (inputs) => planImage(new ImageSwap(inputs)),
  next: (step, inputs) => nextForReplace(new ImageSwap(inputs), step),
  restore: (reason, inputs) => restore(new ImageSwap(inputs), reason),
  upkeep: {
    step: () => hiddenStep('idle', 'upkeep', 'Keeping the pools paused'),
    next: (inputs) => nextForUpkeep(new ImageSwap(inputs)),
  },
});

/** Whether the goal is an image change that will patch the Cluster, and not just a machine config. */
export function imagePatchesCluster({ change, ...rest }: Goal, snapshot: Rke2Snapshot, history: History): boolean {
  if (change.type !== 'image') return false;
  const goal = { ...rest, change, pinned: pinnedSchema.parse(rest.pinned) };
  return patchesCluster(new ImageSwap({ ...history, goal, snapshot, held: heldPools(history.holds) }));
}
