// Replaces one machine: its successor is built and proved, and then the old one is drained, marked and released.
import { fail } from '../../../kit/moves.js';
import { mayHaveLanded, type Step } from '../../../port/index.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { guard, hasBegun } from './guard.js';
import { shownImage } from './holds.js';
import { lift, liftRemoved } from './lift.js';
import { nameOf, release, wait } from '../machine-moves.js';
import { stop } from './moves.js';
import { isHeld, isRolling, living, sizeOf } from './pool-state.js';
import { prepare } from './prepare.js';
import { awaitProof, whyUnproved, surge } from './surge.js';
import type { ActiveSwap, ImageMove } from './swap.js';

const isCommitted = ({ inputs }: ActiveSwap): boolean =>
  inputs.sent.some((sent) => sent.effect !== 'harmless' && mayHaveLanded(sent));

/** Sees a Machine that is marked for deletion through until it is gone. */
function retire(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove {
  if (!isHeld(old)) return stop(swap, pool) ?? wait(`Waiting for ${old.name} to be deleted.`, false);
  if (swap.inputs.skipped.includes(old.id)) {
    const message = `${old.name} was skipped, but is marked for deletion. Cluster API builds no other machine in pool ${pool.name} until it is gone.`;
    return (
      stop(swap, pool) ??
      fail(
        'MACHINE_MARKED',
        message,
        'Fix what blocks its drain. Then submit the intent again, with this upgrade\'s id as "supersedes".',
      )
    );
  }
  return stop(swap, pool) ?? awaitProof(swap, pool) ?? release(swap, old);
}

/** With no old machine left, the pool goes back to Rancher. */
function finish(swap: ActiveSwap, pool: MachinePool): ImageMove {
  const { successor } = swap.inputs;
  const machine = pool.machines.find(({ id }) => id === successor);
  const lack = machine && whyUnproved(swap, pool, machine);
  const isWhole = swap.outdated(pool).length === 0 && !pool.machines.some(isHeld) && swap.route(pool) === 'none';
  const move = !swap.holds(pool) ? undefined : isWhole && !lack ? lift(swap, pool.name) : stop(swap, pool);
  if (move) return move;
  if (lack) return wait(`Waiting for the new machine ${machine.name}: ${lack}.`, false);
  return { do: 'done', proved: machine ? [machine.id] : [], result: machine?.image };
}

/** The pool's newest machine, while the pool has one too many. */
function successorIn(swap: ActiveSwap, pool: MachinePool): string | undefined {
  const born = ({ object }: Machine): string => object.metadata.creationTimestamp ?? '';
  const rank = (machine: Machine): string => `${born(machine)} ${swap.isOutdated(pool, machine) ? 0 : 1}`;
  const newest = pool.machines.toSorted((a, b) => rank(a).localeCompare(rank(b))).at(-1);
  const isNew = newest && !newest.deleting && !swap.isOutdated(pool, newest) && !swap.inputs.proved.includes(newest.id);
  return isNew && pool.machines.length > sizeOf(pool) ? newest.id : undefined;
}

/** Rancher deletes a machine whose VM cannot be created and makes another, without end. */
function withSuccessor(swap: ActiveSwap, pool: MachinePool, move: ImageMove): ImageMove {
  const { inputs, goal } = swap;
  const successor = successorIn(swap, pool);
  if (!successor || !inputs.successor || living(pool).some(({ id }) => id === inputs.successor))
    return { ...move, successor };
  const failures = (inputs.notes.failures ?? 0) + 1;
  if (failures <= goal.rollout.retries || !pool.parked)
    return { ...move, successor, notes: { ...move.notes, failures } };
  const message = `${failures} new machines of pool ${pool.name} failed before they joined, and Rancher keeps making more. No old node was touched for them.`;
  const hint = `Check that ${shownImage(swap.wanted(pool).image)} exists and that there is room for one more VM. Then retry, or revert.`;
  return { ...fail('NEW_MACHINE_FAILED', message, hint), successor, notes: { failures: 0 } };
}

/** Before its first write, Drover waits for any roll that Rancher began by itself. */
function awaitOtherRolls(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const other = hasBegun(swap)
    ? undefined
    : swap.snapshot.pools.find((one) => isRolling(one) && !swap.group(pool).includes(one));
  return other && wait(`Waiting for Rancher to finish replacing the machines of pool ${other.name}.`, false);
}

/** Fails if the hook came off a marked Machine that Drover never released. */
function lostHook({ inputs }: ActiveSwap, id: string, machine: Machine | undefined): ImageMove | undefined {
  const released = inputs.sent.some((sent) => nameOf(sent) === `release ${id}` && mayHaveLanded(sent));
  if (released || inputs.notes.held !== id || (machine && isHeld(machine))) return undefined;
  const message = `Someone took the pre-drain hook off ${id} while it was marked for deletion, so it is deleted without Drover's drain.`;
  return { ...fail('HOLD_STRIPPED', message, 'Check the workloads that ran on it, then retry.'), notes: { held: '' } };
}

function nextInPool(swap: ActiveSwap, pool: MachinePool, step: Step): ImageMove {
  const { notes } = swap.inputs;
  const find = (id: string | undefined): Machine | undefined => pool.machines.find((machine) => machine.id === id);
  const own = find(step.node);
  if (step.kind === 'prepare' && notes.prepared) return finish(swap, pool);
  if (step.kind === 'prepare') return prepare(swap, pool) ?? { ...finish(swap, pool), notes: { prepared: true } };
  if (notes.leaving) {
    const leaving = find(notes.leaving);
    const alarm = lostHook(swap, notes.leaving, leaving);
    if (alarm) return stop(swap, pool) ?? alarm;
    return leaving
      ? (prepare(swap, pool) ?? withSuccessor(swap, pool, retire(swap, pool, leaving)))
      : finish(swap, pool);
  }

  const isDue = own && (own.deleting ? isHeld(own) : swap.isOutdated(pool, own));
  if (!isDue && !isCommitted(swap)) return { do: 'obsolete', reason: `${step.name} no longer needs replacing.` };
  const preparing = prepare(swap, pool);
  if (preparing) return preparing;
  // Of several old MachineSets, Cluster API picks the one to shrink.
  const marked = own?.deleting ? own : pool.machines.find(isHeld);
  if (marked) {
    const move = withSuccessor(swap, pool, retire(swap, pool, marked));
    return { ...move, notes: { ...move.notes, leaving: marked.id, held: isHeld(marked) ? marked.id : '' } };
  }
  return own
    ? withSuccessor(swap, pool, surge(swap, pool, own))
    : { ...finish(swap, pool), notes: { leaving: step.node ?? '' } };
}

export function nextForReplace(swap: ActiveSwap, step: Step): ImageMove {
  const pool = swap.pool(step.pool);
  const first = liftRemoved(swap) ?? guard(swap, pool ? swap.group(pool) : []);
  if (first) return first;
  if (pool) return awaitOtherRolls(swap, pool) ?? nextInPool(swap, pool, step);
  const reason = `Pool ${step.pool} was removed.`;
  return isCommitted(swap) ? { do: 'done', proved: [], result: reason } : { do: 'obsolete', reason };
}
