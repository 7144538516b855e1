// An etcd Machine loses its member once it is marked for deletion, hook or not, and with it the API server that
// its kubelet uses. So it is drained before the write that lets it be marked, and no other write may allow that.
import type { Machine, MachinePool } from '../snapshot.js';
import { healthOf } from '../view.js';
import { annotationOf, type WireSet } from '../../client/wire.js';
import { nameOf } from '../machine-moves.js';
import { pauseSet, unpauseSet } from './moves.js';
import { DELETE_NEXT, isChosen, isCurrent, isPausedByUs, living, setOf } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

export const hasEtcd = ({ roles }: MachinePool): boolean => roles.includes('etcd');

const membersOf = (pool: MachinePool, set: WireSet): Machine[] =>
  living(pool).filter((machine) => setOf(pool, machine) === set);

const isOld = (pool: MachinePool, set: WireSet): boolean =>
  membersOf(pool, set).some((machine) => !isCurrent(pool, machine));

/** A MachineSet with more Machines than replicas marks one for deletion as soon as it runs. */
export const loweredSet = (pool: MachinePool): WireSet | undefined =>
  pool.sets.find((set) => membersOf(pool, set).length > (set.spec.replicas ?? 0));

const byAge = (a: Pick<WireSet, 'metadata'>, b: Pick<WireSet, 'metadata'>): number =>
  (a.metadata.creationTimestamp ?? '').localeCompare(b.metadata.creationTimestamp ?? '');

/** Drover can choose a Machine only within the MachineSet that Cluster API shrinks: one with a sick Machine, or the oldest. */
export function nextToGo({ snapshot }: ActiveSwap, pool: MachinePool, wished: Machine): Machine {
  const isSick = (machine: Machine): boolean => healthOf(machine, snapshot).health !== 'ready';
  const old = pool.sets.filter((set) => isOld(pool, set)).sort(byAge);
  const set = loweredSet(pool) ?? old.find((one) => membersOf(pool, one).some(isSick)) ?? old[0];
  const members = set ? membersOf(pool, set).sort((a, b) => byAge(a.object, b.object)) : [];
  return (
    members.find((machine) => annotationOf(machine.object, DELETE_NEXT) !== undefined && !isChosen(machine)) ??
    members.find((machine) => machine === wished) ??
    members.find(isSick) ??
    members[0] ??
    wished
  );
}

/**
 * An unparked pool marks an old Machine as soon as the new one is Ready, and Drover may be away for that long.
 * A paused MachineSet marks nothing. A role that may not patch MachineSets goes without this safeguard.
 */
export function pauseOldSets(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const needed = pool.sets.find((set) => isPausedByUs(set) && !isOld(pool, set));
  if (needed) return unpauseSet(swap, needed);
  const isDenied = swap.inputs.sent.some(
    (sent) =>
      nameOf(sent).startsWith('pause set ') && sent.settled?.outcome.is === 'refused' && sent.settled.outcome.final,
  );
  const running = pool.sets.find((set) => isOld(pool, set) && !isPausedByUs(set));
  return running && !isDenied ? pauseSet(swap, running) : undefined;
}

/** Call this only for a parked pool. A MachineSet that was lowered stays paused until its Machine is drained. */
export function unpauseSets(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const paused = pool.sets.find((set) => isPausedByUs(set) && set !== loweredSet(pool));
  return paused && unpauseSet(swap, paused);
}
