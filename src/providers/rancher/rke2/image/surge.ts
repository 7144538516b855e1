// The first half of a replacement: a successor is built and proved, and then the old Machine is marked for deletion.
import { fail } from '../../../kit/moves.js';
import { isServer, type Machine, type MachinePool } from '../snapshot.js';
import { healthOf, isDown, isPlannerIdle } from '../view.js';
import { annotationOf } from '../../client/wire.js';
import { hasEtcd, loweredSet, nextToGo, pauseOldSets, unpauseSets } from './etcd.js';
import { choose, firstMove, sentAs, wait } from '../machine-moves.js';
import { stop, unpark, unpauseSet } from './moves.js';
import { DELETE_NEXT, isChosen, isCurrent, isHeld, isPausedByUs, living, ordered, sizeOf } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

/** What a new machine still lacks. */
export function whyUnproved(swap: ActiveSwap, pool: MachinePool, machine: Machine): string | undefined {
  const { kubernetesProblem } = swap.snapshot;
  if (kubernetesProblem && !swap.goal.accept.includes('CANNOT_DRAIN'))
    return "the cluster's Kubernetes API is out of reach";
  const { health, detail } = healthOf(machine, swap.snapshot);
  if (health !== 'ready') return detail;
  return machine.image === swap.wanted(pool).image ? undefined : 'its infrastructure machine does not show the image';
}

export function awaitProof(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const current = living(pool).filter((machine) => isCurrent(pool, machine));
  const unproved = firstMove(current, (machine) => {
    const lack = whyUnproved(swap, pool, machine);
    return lack ? wait(`Waiting for the new machine ${machine.name}: ${lack}.`, false) : undefined;
  });
  const missing = pool.machines.filter((machine) => isCurrent(pool, machine)).length < ordered(pool).current;
  const failed = pool.machines.some((machine) => machine.deleting && isCurrent(pool, machine) && !isHeld(machine));
  return unproved ?? (missing || failed ? wait(`Waiting for a new machine in pool ${pool.name}.`, false) : undefined);
}

/** A mark cannot be taken back, and costs etcd a member. So the rest of the cluster must be healthy first. */
function awaitHealthyCluster(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove | undefined {
  const { snapshot, inputs } = swap;
  if (isDown(old, snapshot)) return undefined;
  const out = snapshot.machines.find(
    (one) => one !== old && !inputs.skipped.includes(one.id) && healthOf(one, snapshot).health !== 'ready',
  );
  if (out)
    return wait(`${old.name} is kept while ${out.name} is out of service: ${healthOf(out, snapshot).detail}.`, false);
  return isPlannerIdle(snapshot) || !isServer(pool)
    ? undefined
    : wait('Waiting for Rancher to finish joining the new server.', false);
}

function tooSmall(pool: MachinePool): ImageMove | undefined {
  const { current, all } = ordered(pool);
  const size = sizeOf(pool);
  const least = hasEtcd(pool) ? Math.max(current, all - 1) : current;
  if (size >= least) return undefined;
  const harm =
    size < current
      ? `has ${current} new machines. Rancher would delete some of those without Drover's drain`
      : `has ${all} machines. Rancher would take ${all - size} of them out of etcd at once`;
  return fail(
    'POOL_SHRUNK',
    `Pool ${pool.name} was scaled to ${size} while paused, and ${harm}.`,
    `Set its quantity to ${least} or more until the upgrade is over, then retry.`,
  );
}

const cannotSkip = (pool: MachinePool, { name }: Machine): ImageMove =>
  fail(
    'CANNOT_SKIP',
    `${name} was skipped, but Cluster API replaces no other machine of pool ${pool.name} before it.`,
    'Fix what blocks its drain. Then submit the intent again, with this upgrade\'s id as "supersedes".',
  );

function chooseOnly(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove | undefined {
  const rival = living(pool).find((machine) => machine !== old && isChosen(machine));
  if (rival) return choose(swap, rival, false);
  return annotationOf(old.object, DELETE_NEXT) === undefined ? choose(swap, old, true) : undefined;
}

const hindranceOf = (swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove | undefined =>
  awaitProof(swap, pool) ?? awaitHealthyCluster(swap, pool, old);

function build(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove {
  const aim = `build the replacement for ${old.name}`;
  return (
    chooseOnly(swap, pool, old) ??
    (pool.parked ? undefined : wait(`Waiting for Cluster API to ${aim}.`)) ??
    stop(swap, pool) ??
    (hasEtcd(pool) ? pauseOldSets(swap, pool) : undefined) ??
    unpark(swap, pool.name, pool.deployment?.metadata.name, `, to ${aim}`, 'commits')
  );
}

/** A mark cannot be taken back, and only a real drain shows that the node can be emptied. So the drain comes first. */
function mark(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove {
  const aim = `mark ${old.name} for deletion`;
  const hindrance = unpauseSets(swap, pool) ?? hindranceOf(swap, pool, old);
  if (hindrance) return stop(swap, pool) ?? hindrance;
  const wasDrained = typeof sentAs(swap, `unpark ${pool.name}`).at(-1)?.effect === 'object';
  const mayRun = !pool.parked && (wasDrained || !hasEtcd(pool));
  return (
    chooseOnly(swap, pool, old) ??
    (mayRun ? wait(`Waiting for Cluster API to ${aim}.`) : stop(swap, pool)) ??
    unpark(swap, pool.name, pool.deployment?.metadata.name, `, to ${aim}`, { disrupts: old.id })
  );
}

/** Cluster API has lowered a MachineSet. The mark follows, unless Drover has paused that MachineSet. */
function awaitMark(swap: ActiveSwap, pool: MachinePool, old: Machine): ImageMove {
  const set = loweredSet(pool);
  if (!set || !isPausedByUs(set)) return wait(`Waiting for Cluster API to mark ${old.name} for deletion.`);
  return hindranceOf(swap, pool, old) ?? chooseOnly(swap, pool, old) ?? unpauseSet(swap, set, { disrupts: old.id });
}

export function surge(swap: ActiveSwap, pool: MachinePool, own: Machine): ImageMove {
  const old = nextToGo(swap, pool, own);
  const refusal = tooSmall(pool) ?? (swap.inputs.skipped.includes(old.id) ? cannotSkip(pool, old) : undefined);
  if (refusal) return stop(swap, pool) ?? refusal;
  const { all } = ordered(pool);
  if (living(pool).length > all) return stop(swap, pool) ?? awaitMark(swap, pool, old);
  return all > sizeOf(pool) ? mark(swap, pool, old) : build(swap, pool, old);
}
