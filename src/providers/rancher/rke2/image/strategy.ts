import type { BoundStrategy, Move, Restore, Step } from '../../../port/index.js';
import type { MachinePool, Rke2Snapshot } from '../snapshot.js';
import { unpauseSets } from './etcd.js';
import { guard, rebrake } from './guard.js';
import { type ImageGoal, Job } from './job.js';
import { liftRemoved, restore } from './lift.js';
import { type StepJob, stop } from './moves.js';
import { planImage } from './plan.js';
import { firstMove } from './prepare.js';
import { nextForReplace } from './replace-step.js';

const UPKEEP: Step = {
  key: 'upkeep',
  kind: 'idle',
  stage: 'upkeep',
  name: 'Keeping the pools parked',
  action: 'upkeep',
  from: '',
  to: '',
};

/** A paused MachineSet would not replace a lost machine, so none stays paused between two steps. */
const keep = (job: StepJob, pool: MachinePool): Move | undefined =>
  rebrake(job, pool) ?? (stop(job, pool) ? undefined : unpauseSets(job, pool));

const keepParked = (job: StepJob): Move =>
  liftRemoved(job) ??
  guard(job) ??
  firstMove(job.snapshot.pools, (pool) => (job.holds(pool) ? keep(job, pool) : undefined)) ?? {
    do: 'done',
    proved: [],
  };

/** Replaces machines through Cluster API, which is let run for one machine at a time. */
export function imageStrategy(goal: ImageGoal, snapshot: Rke2Snapshot): BoundStrategy {
  return {
    plan: (history) => planImage(new Job(goal, snapshot, history)),
    upkeep: () => UPKEEP,
    next(step, context) {
      const job = new Job(goal, snapshot, context);
      if (step.kind === 'restore') return restore(job, step.data as Restore);
      return step.kind === 'idle' ? keepParked(job) : nextForReplace(job, step);
    },
  };
}
