// Recycles one machine: the pool grows by one, the new machine is proved, and the old one is drained and scaled away.
import { fail } from '../../../kit/moves.js';
import { mayHaveLanded, type Step } from '../../../port/index.js';
import { suspendAutoscaler } from '../autoscaler.js';
import { wait } from '../machine-moves.js';
import { isRolling, living } from '../image/pool-state.js';
import { isServer, type Machine, type MachinePool } from '../snapshot.js';
import { healthOf, isDown, isPlannerIdle, quantityOf } from '../view.js';
import { awaitSize, hookAll, letGo, retireMarked, tidy } from './hooks.js';
import { afterResize, forgetSpare, isRaised, lower, newcomersIn, raise } from './spare.js';
import type { RecycleMove, Recycling, Spare } from './stored.js';

function awaitProof({ inputs: { snapshot, goal } }: Recycling, machine: Machine): RecycleMove | undefined {
  const { health, detail } = healthOf(machine, snapshot);
  const isBlind = snapshot.kubernetesProblem !== undefined && !goal.accept.includes('CANNOT_DRAIN');
  if (health === 'ready' && !isBlind) return undefined;
  const lack = isBlind ? "the cluster's Kubernetes API is out of reach" : detail;
  return wait(`Waiting for the new machine ${machine.name}: ${lack}.`, false);
}

/** With two MachineSets, or none that follows the quantity, the choice of the Machine to go would not hold. */
function awaitCalm(pool: MachinePool): RecycleMove | undefined {
  if (pool.parked || pool.spec.paused) return wait(`Someone has paused pool ${pool.name}.`, false);
  return isRolling(pool)
    ? wait(`Waiting for Rancher to finish replacing the machines of pool ${pool.name}.`, false)
    : awaitSize(pool);
}

/** The mark costs etcd a member, so the new server must have joined all the way. The planner is never idle beside a dead one. */
const awaitPlanner = ({ inputs: { snapshot } }: Recycling, pool: MachinePool, old: Machine): RecycleMove | undefined =>
  isServer(pool) && !isPlannerIdle(snapshot) && !isDown(old, snapshot)
    ? wait('Waiting for Rancher to finish joining the new server.', false)
    : undefined;

/** A healthy machine is never taken beside a dead one, so a dead one that is due has to go first. The spare stays. */
function giveWay({ inputs: { snapshot, goal, skipped, sent } }: Recycling, old: Machine): RecycleMove | undefined {
  const isDue = ({ id }: Machine): boolean => goal.pinned?.nodes.includes(id) === true && !skipped.includes(id);
  if (old.deleting || isDown(old, snapshot) || sent.some((one) => typeof one.effect === 'object' && mayHaveLanded(one)))
    return undefined;
  const dead = snapshot.pools.flatMap(living).find((machine) => isDue(machine) && isDown(machine, snapshot));
  return dead && { do: 'obsolete', reason: `${dead.name} is out of service, so it goes first.` };
}

const grow = (work: Recycling, pool: MachinePool, old: Machine): RecycleMove =>
  suspendAutoscaler(work, pool, { brake: false }) ??
  retireMarked(work, pool.machines) ??
  awaitCalm(pool) ??
  hookAll(work, pool) ??
  raise(work, pool, old);

/** Takes the spare machine away again. One that is being deleted anyway is the one that Cluster API counts. */
export function dropSpare(work: Recycling, pool: MachinePool, spare: Spare): RecycleMove {
  const leaving = pool.machines.find(({ deleting }) => deleting) ?? newcomersIn(pool, spare).at(-1);
  return hookAll(work, pool) ?? lower(work, pool, leaving);
}

function exchange(work: Recycling, pool: MachinePool, spare: Spare, old: Machine): RecycleMove {
  const others = pool.machines.filter((machine) => machine !== old);
  return (
    suspendAutoscaler(work, pool, { brake: false }) ??
    hookAll(work, pool) ??
    retireMarked(work, others) ??
    giveWay(work, old) ??
    (old.deleting ? undefined : awaitCalm(pool)) ??
    newcomersIn(pool, spare)
      .map((machine) => awaitProof(work, machine))
      .find(Boolean) ??
    awaitPlanner(work, pool, old) ??
    lower(work, pool, old)
  );
}

/** Rancher deletes a machine whose VM cannot be created and makes another, without end. */
function withSuccessor({ inputs }: Recycling, pool: MachinePool, spare: Spare, move: RecycleMove): RecycleMove {
  const newcomers = newcomersIn(pool, spare).map(({ id }) => id);
  const successor = newcomers.find((id) => id === inputs.successor) ?? newcomers[0];
  if (!successor || !inputs.successor || successor === inputs.successor) return { ...move, successor };
  const failures = (inputs.notes.failures ?? 0) + 1;
  if (failures <= inputs.goal.rollout.retries) return { ...move, successor, notes: { ...move.notes, failures } };
  const message = `${failures} new machines of pool ${pool.name} failed before they joined, and Rancher keeps making more. No old node was touched for them.`;
  const hint = "Check that the pool's image still exists and that there is room for one more VM. Then retry, or abort.";
  return { ...fail('NEW_MACHINE_FAILED', message, hint), successor, notes: { failures: 0 } };
}

function conclude(work: Recycling, step: Step, pool: MachinePool | undefined): RecycleMove {
  const { sent, successor } = work.inputs;
  if (!sent.some((one) => one.effect !== 'harmless' && mayHaveLanded(one)))
    return { do: 'obsolete', reason: `Someone else removed ${step.name}.` };
  const machine = pool && living(pool).find(({ id }) => id === successor);
  return (machine && awaitProof(work, machine)) ?? { do: 'done', proved: machine ? [machine.id] : [] };
}

export function nextForRecycle(work: Recycling, step: Step): RecycleMove {
  const { snapshot, held, notes } = work.inputs;
  const pool = snapshot.pools.find(({ name }) => name === step.pool);
  if (!pool) return letGo(work, step.pool ?? '') ?? conclude(work, step, pool);
  const old = pool.machines.find(({ id }) => id === step.node);
  const due = old && !old.deleting && !notes.lowered ? old : undefined;
  // The spare of a node that was skipped, or that gave way, serves this one.
  const spare = held.get(pool.name)?.spare;
  if (!spare) return due ? grow(work, pool, due) : (tidy(work, pool) ?? conclude(work, step, pool));
  if (isRaised(pool, spare))
    return old ? withSuccessor(work, pool, spare, exchange(work, pool, spare, old)) : dropSpare(work, pool, spare);
  return (
    afterResize(work, pool, spare) ??
    (due && quantityOf(pool) === spare.quantity ? grow(work, pool, due) : forgetSpare(work, pool))
  );
}
