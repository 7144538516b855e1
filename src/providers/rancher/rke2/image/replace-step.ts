// One machine: let its successor be built, prove that, let the old one be marked, and release it once it is drained.
import { mayHaveLanded, type Move, type Step } from '../../../port/index.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { guard, hasBegun } from './guard.js';
import { shownImage } from './holds.js';
import { lift, liftRemoved } from './lift.js';
import { fail, nameOf, release, type StepJob, stop, wait } from './moves.js';
import { isHeld, isRolling, living, sizeOf } from './pool-state.js';
import { prepare } from './prepare.js';
import { awaitProof, doubtAbout, surge } from './surge.js';

const isCommitted = ({ context }: StepJob): boolean =>
  context.sent.some((sent) => sent.effect !== 'harmless' && mayHaveLanded(sent));

/** From the mark until the Machine is gone. */
function retire(job: StepJob, pool: MachinePool, old: Machine): Move {
  if (!isHeld(old)) return stop(job, pool) ?? wait(`Waiting for ${old.name} to be deleted.`, false);
  if (job.context.skipped.includes(old.id)) {
    const message = `${old.name} was skipped, but is marked for deletion. Cluster API builds no other machine in pool ${pool.name} until it is gone.`;
    return (
      stop(job, pool) ??
      fail('MACHINE_MARKED', message, 'Make it drainable, and submit the intent again with "supersedes".')
    );
  }
  return stop(job, pool) ?? awaitProof(job, pool) ?? release(job, old);
}

/** With no old machine left, the pool goes back to Rancher. */
function finish(job: StepJob, pool: MachinePool): Move {
  const { successor } = job.context;
  const machine = pool.machines.find(({ id }) => id === successor);
  const lack = machine && doubtAbout(job, pool, machine);
  const isWhole = job.outdated(pool).length === 0 && !pool.machines.some(isHeld) && job.route(pool) === 'none';
  const move = !job.holds(pool) ? undefined : isWhole && !lack ? lift(job, pool.name) : stop(job, pool);
  if (move) return move;
  if (lack) return wait(`Waiting for the new machine ${machine.name}: ${lack}.`, false);
  return { do: 'done', proved: machine ? [machine.id] : [], result: machine?.image };
}

/** The pool's newest machine, while the pool has one too many. */
function successorIn(job: StepJob, pool: MachinePool): string | undefined {
  const born = ({ object }: Machine): string => object.metadata.creationTimestamp ?? '';
  const rank = (machine: Machine): string => `${born(machine)} ${job.isOutdated(pool, machine) ? 0 : 1}`;
  const newest = pool.machines.toSorted((a, b) => rank(a).localeCompare(rank(b))).at(-1);
  const isNew = newest && !newest.deleting && !job.isOutdated(pool, newest) && !job.context.proved.includes(newest.id);
  return isNew && pool.machines.length > sizeOf(pool) ? newest.id : undefined;
}

/** Rancher deletes a machine whose VM cannot be created and makes another, without end. */
function withSuccessor(job: StepJob, pool: MachinePool, move: Move): Move {
  const { context, goal } = job;
  const successor = successorIn(job, pool);
  if (!successor || !context.successor || living(pool).some(({ id }) => id === context.successor))
    return { ...move, successor };
  const failures = Number(context.notes.failures ?? 0) + 1;
  if (failures <= goal.rollout.retries || !pool.parked)
    return { ...move, successor, notes: { ...move.notes, failures: String(failures) } };
  const message = `${failures} new machines of pool ${pool.name} failed before they joined, and Rancher keeps making more. No old node was touched for them.`;
  const hint = `Check that ${shownImage(job.wanted(pool).image)} exists and that there is room for one more VM. Then retry, or revert.`;
  return { ...fail('NEW_MACHINE_FAILED', message, hint), successor, notes: { failures: '0' } };
}

/** Before the first write, a roll of Rancher's own is something to wait for. */
function awaitOtherRolls(job: StepJob, pool: MachinePool): Move | undefined {
  const other = hasBegun(job)
    ? undefined
    : job.snapshot.pools.find((one) => isRolling(one) && !job.group(pool).includes(one));
  return other && wait(`Waiting for Rancher to finish replacing the machines of pool ${other.name}.`, false);
}

/** A Machine with a Node went although we never released it. */
function escaped({ context }: StepJob, id: string, machine: Machine | undefined): Move | undefined {
  const released = context.sent.some((sent) => nameOf(sent) === `release ${id}` && mayHaveLanded(sent));
  if (released || context.notes.held !== id || (machine && isHeld(machine))) return undefined;
  const message = `Someone took the pre-drain hook off ${id} while it was marked, so it is deleted without Drover's drain.`;
  return { ...fail('HOLD_STRIPPED', message, 'Check the workloads that ran on it, then retry.'), notes: { held: '' } };
}

function nextInPool(job: StepJob, pool: MachinePool, step: Step): Move {
  const { notes } = job.context;
  const find = (id: string | undefined): Machine | undefined => pool.machines.find((machine) => machine.id === id);
  const own = find(step.node);
  if (step.kind === 'prepare' && notes.prepared) return finish(job, pool);
  if (step.kind === 'prepare') return prepare(job, pool) ?? { ...finish(job, pool), notes: { prepared: 'yes' } };
  if (notes.leaving) {
    const leaving = find(notes.leaving);
    const alarm = escaped(job, notes.leaving, leaving);
    if (alarm) return stop(job, pool) ?? alarm;
    return leaving ? (prepare(job, pool) ?? withSuccessor(job, pool, retire(job, pool, leaving))) : finish(job, pool);
  }

  const isDue = own && (own.deleting ? isHeld(own) : job.isOutdated(pool, own));
  if (!isDue && !isCommitted(job)) return { do: 'obsolete', reason: `${step.name} no longer needs replacing.` };
  const preparing = prepare(job, pool);
  if (preparing) return preparing;
  // Of several old MachineSets, Cluster API picks the one to shrink.
  const marked = own?.deleting ? own : pool.machines.find(isHeld);
  if (marked) {
    const move = withSuccessor(job, pool, retire(job, pool, marked));
    return { ...move, notes: { ...move.notes, leaving: marked.id, held: isHeld(marked) ? marked.id : '' } };
  }
  return own
    ? withSuccessor(job, pool, surge(job, pool, own))
    : { ...finish(job, pool), notes: { leaving: step.node ?? '' } };
}

export function nextForReplace(job: StepJob, step: Step): Move {
  const pool = job.pool(step.pool);
  const first = liftRemoved(job) ?? guard(job, pool ? job.group(pool) : []);
  if (first) return first;
  if (pool) return awaitOtherRolls(job, pool) ?? nextInPool(job, pool, step);
  const reason = `Pool ${step.pool} was removed.`;
  return isCommitted(job) ? { do: 'done', proved: [], result: reason } : { do: 'obsolete', reason };
}
