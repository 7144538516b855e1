// One machine: let its successor be built, prove that, let the old one be marked, and release it once it is drained.
import { mayHaveLanded, type Move, type Step } from '../../port.js';
import { isServer, type Machine, type MachinePool } from '../reading.js';
import { healthOf, isPlannerIdle } from '../view.js';
import { guard, hasBegun } from './guard.js';
import { shownImage } from './holds.js';
import { lift, liftRemoved } from './lift.js';
import { choose, nameOf, release, type StepJob, stop, unpark, wait } from './moves.js';
import { DELETE_NEXT, isChosen, isCurrent, isHeld, isRolling, living, ordered } from './pool-state.js';
import { firstMove, prepare } from './prepare.js';

const fail = (code: string, message: string, hint: string): Move => ({ do: 'fail', problem: { code, message, hint } });

const isCommitted = ({ context }: StepJob): boolean =>
  context.sent.some((sent) => sent.effect !== 'harmless' && mayHaveLanded(sent));

const sizeOf = ({ deployment }: MachinePool): number => deployment?.spec.replicas ?? 0;

/** What a new machine still lacks. */
function doubtAbout(job: StepJob, pool: MachinePool, machine: Machine): string | undefined {
  const { kubernetesProblem } = job.reading;
  if (kubernetesProblem && !job.goal.accept.includes('CANNOT_DRAIN'))
    return "the cluster's Kubernetes API is out of reach";
  const { health, detail } = healthOf(machine, job.reading);
  if (health !== 'ready') return detail;
  return machine.image === job.wanted(pool).image ? undefined : 'its infrastructure machine does not show the image';
}

function awaitProof(job: StepJob, pool: MachinePool): Move | undefined {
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
  const { reading, context } = job;
  if (healthOf(old, reading).health === 'down') return undefined;
  const out = reading.machines.find(
    (one) => one !== old && !context.skipped.includes(one.id) && healthOf(one, reading).health !== 'ready',
  );
  if (out) return wait(`${old.name} stays while ${out.name} is out: ${healthOf(out, reading).detail}.`, false);
  return isPlannerIdle(reading) || !isServer(pool)
    ? undefined
    : wait('Waiting for Rancher to finish joining the new server.', false);
}

/** Until an old Machine is marked. */
function surge(job: StepJob, pool: MachinePool, old: Machine): Move {
  const { current, all } = ordered(pool);
  const size = sizeOf(pool);
  if (size < current) {
    const message = `Pool ${pool.name} was scaled to ${size} while parked, and has ${current} new machines. Rancher would delete some of those ungated.`;
    return (
      stop(job, pool) ??
      fail('POOL_SHRUNK', message, `Set its quantity to ${current} or more until the upgrade is over, then retry.`)
    );
  }
  // Cluster API has lowered a MachineSet, and the mark follows.
  if (living(pool).length > all) return stop(job, pool) ?? wait(`Waiting for Cluster API to mark ${old.name}.`);
  const hindrance = all > size ? (awaitProof(job, pool) ?? awaitCalm(job, pool, old)) : undefined;
  if (hindrance) return stop(job, pool) ?? hindrance;

  const unchosen = old.object.metadata.annotations?.[DELETE_NEXT] === undefined;
  const rival = living(pool).find((machine) => machine !== old && isChosen(machine));
  if (rival ?? unchosen) return choose(job, rival ?? old, !rival);
  const aim = all > size ? `mark ${old.name} for deletion` : `build the successor of ${old.name}`;
  if (!pool.parked) return wait(`Waiting for Cluster API to ${aim}.`);
  return stop(job, pool) ?? unpark(job, pool.name, pool.deployment?.metadata.name, `, to ${aim}`, 'commits');
}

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
    : job.reading.pools.find((one) => isRolling(one) && !job.group(pool).includes(one));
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
