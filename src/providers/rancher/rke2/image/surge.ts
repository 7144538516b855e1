// From the gate until an old Machine is marked: let its successor be built, and prove that.
import type { Move } from '../../../port/index.js';
import { isServer, type Machine, type MachinePool } from '../snapshot.js';
import { healthOf, isPlannerIdle } from '../view.js';
import { annotationOf } from '../../client/wire.js';
import { hasEtcd, loweredSet, nextToGo, pauseOldSets, unpauseSets } from './etcd.js';
import { choose, fail, sentAs, type StepJob, stop, unpark, unpauseSet, wait } from './moves.js';
import { DELETE_NEXT, isChosen, isCurrent, isHeld, isPausedByUs, living, ordered, sizeOf } from './pool-state.js';
import { firstMove } from './prepare.js';

/** What a new machine still lacks. */
export function doubtAbout(job: StepJob, pool: MachinePool, machine: Machine): string | undefined {
  const { kubernetesProblem } = job.snapshot;
  if (kubernetesProblem && !job.goal.accept.includes('CANNOT_DRAIN'))
    return "the cluster's Kubernetes API is out of reach";
  const { health, detail } = healthOf(machine, job.snapshot);
  if (health !== 'ready') return detail;
  return machine.image === job.wanted(pool).image ? undefined : 'its infrastructure machine does not show the image';
}

export function awaitProof(job: StepJob, pool: MachinePool): Move | undefined {
  const current = living(pool).filter((machine) => isCurrent(pool, machine));
  const doubt = firstMove(current, (machine) => {
    const lack = doubtAbout(job, pool, machine);
    return lack ? wait(`Waiting for the new machine ${machine.name}: ${lack}.`, false) : undefined;
  });
  const missing = pool.machines.filter((machine) => isCurrent(pool, machine)).length < ordered(pool).current;
  const failed = pool.machines.some((machine) => machine.deleting && isCurrent(pool, machine) && !isHeld(machine));
  return doubt ?? (missing || failed ? wait(`Waiting for a new machine in pool ${pool.name}.`, false) : undefined);
}

/** A mark cannot be taken back, and costs etcd a member. So the rest of the cluster must be well first. */
function awaitCalm(job: StepJob, pool: MachinePool, old: Machine): Move | undefined {
  const { snapshot, context } = job;
  if (healthOf(old, snapshot).health === 'down') return undefined;
  const out = snapshot.machines.find(
    (one) => one !== old && !context.skipped.includes(one.id) && healthOf(one, snapshot).health !== 'ready',
  );
  if (out) return wait(`${old.name} stays while ${out.name} is out: ${healthOf(out, snapshot).detail}.`, false);
  return isPlannerIdle(snapshot) || !isServer(pool)
    ? undefined
    : wait('Waiting for Rancher to finish joining the new server.', false);
}

function tooSmall(pool: MachinePool): Move | undefined {
  const { current, all } = ordered(pool);
  const size = sizeOf(pool);
  const least = hasEtcd(pool) ? Math.max(current, all - 1) : current;
  if (size >= least) return undefined;
  const harm =
    size < current
      ? `has ${current} new machines. Rancher would delete some of those ungated`
      : `has ${all} machines. Rancher would take ${all - size} of them out of etcd at once`;
  return fail(
    'POOL_SHRUNK',
    `Pool ${pool.name} was scaled to ${size} while parked, and ${harm}.`,
    `Set its quantity to ${least} or more until the upgrade is over, then retry.`,
  );
}

const cannotSkip = (pool: MachinePool, { name }: Machine): Move =>
  fail(
    'CANNOT_SKIP',
    `${name} was skipped, but Cluster API takes no other machine of pool ${pool.name} before it.`,
    'Make it drainable, and submit the intent again with "supersedes".',
  );

function chooseOnly(job: StepJob, pool: MachinePool, old: Machine): Move | undefined {
  const rival = living(pool).find((machine) => machine !== old && isChosen(machine));
  if (rival) return choose(job, rival, false);
  return annotationOf(old.object, DELETE_NEXT) === undefined ? choose(job, old, true) : undefined;
}

const hindranceOf = (job: StepJob, pool: MachinePool, old: Machine): Move | undefined =>
  awaitProof(job, pool) ?? awaitCalm(job, pool, old);

function build(job: StepJob, pool: MachinePool, old: Machine): Move {
  const aim = `build the successor of ${old.name}`;
  return (
    chooseOnly(job, pool, old) ??
    (pool.parked ? undefined : wait(`Waiting for Cluster API to ${aim}.`)) ??
    stop(job, pool) ??
    (hasEtcd(pool) ? pauseOldSets(job, pool) : undefined) ??
    unpark(job, pool.name, pool.deployment?.metadata.name, `, to ${aim}`, 'commits')
  );
}

/** A mark cannot be taken back, and only a real drain shows that the node can be emptied. So the drain comes first. */
function mark(job: StepJob, pool: MachinePool, old: Machine): Move {
  const aim = `mark ${old.name} for deletion`;
  const hindrance = unpauseSets(job, pool) ?? hindranceOf(job, pool, old);
  if (hindrance) return stop(job, pool) ?? hindrance;
  const wasDrained = typeof sentAs(job, `unpark ${pool.name}`).at(-1)?.effect === 'object';
  const mayRun = !pool.parked && (wasDrained || !hasEtcd(pool));
  return (
    chooseOnly(job, pool, old) ??
    (mayRun ? wait(`Waiting for Cluster API to ${aim}.`) : stop(job, pool)) ??
    unpark(job, pool.name, pool.deployment?.metadata.name, `, to ${aim}`, { disrupts: old.id })
  );
}

/** Cluster API has lowered a MachineSet. The mark follows, unless Drover has paused that MachineSet. */
function awaitMark(job: StepJob, pool: MachinePool, old: Machine): Move {
  const set = loweredSet(pool);
  if (!set || !isPausedByUs(set)) return wait(`Waiting for Cluster API to mark ${old.name}.`);
  return hindranceOf(job, pool, old) ?? chooseOnly(job, pool, old) ?? unpauseSet(job, set, { disrupts: old.id });
}

export function surge(job: StepJob, pool: MachinePool, own: Machine): Move {
  const old = nextToGo(job, pool, own);
  const refusal = tooSmall(pool) ?? (job.context.skipped.includes(old.id) ? cannotSkip(pool, old) : undefined);
  if (refusal) return stop(job, pool) ?? refusal;
  const { all } = ordered(pool);
  if (living(pool).length > all) return stop(job, pool) ?? awaitMark(job, pool, old);
  return all > sizeOf(pool) ? mark(job, pool, old) : build(job, pool, old);
}
