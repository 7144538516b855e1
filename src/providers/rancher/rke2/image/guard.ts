// Notices what other writers did to a roll, puts the brakes back on, and only then halts.
import type { Problem } from '../../../../contract/problem.js';
import { mayHaveLanded, type Move } from '../../../port/index.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { holdId, holdOn, parkedHold, shownImage } from './holds.js';
import { hook, nameOf, park, type StepJob } from './moves.js';
import { stagePrefix } from './plan.js';
import { isCurrent, isHooked, isRolling, living, surgesByOne, templateOf } from './pool-state.js';
import { firstMove } from './prepare.js';

interface Alarm {
  problem: Problem;
  /** The pools to brake. A retry prepares them anew. */
  pools: string[];
}

const OTHER_WRITER =
  'Find the writer, such as a save in the UI, a Terraform apply or a GitOps tool, and stop it or update its source.';

const stripped = (what: string): Problem => ({
  code: 'HOLD_STRIPPED',
  message: `${what} The pool is parked again.`,
  hint: `${OTHER_WRITER} Then retry.`,
});

const undone = (pool: MachinePool, image: string): Problem => ({
  code: 'CHANGE_UNDONE',
  message: `The machine config of pool ${pool.name} was changed from ${shownImage(image)} to ${shownImage(configuredImage(pool))} by someone else. The pool is parked.`,
  hint: `${OTHER_WRITER} Then retry to write the image again, or revert.`,
});

function shouldBeParked({ context }: StepJob, { name }: MachinePool): boolean {
  const toggles = [`park ${name}`, `repark ${name}`, `unpark ${name}`];
  const last = context.sent.findLast((sent) => toggles.includes(nameOf(sent)) && mayHaveLanded(sent));
  if (!last) return holdOn(context.holds, 'image', name) !== undefined;
  return nameOf(last) !== `unpark ${name}` && last.outcome === 'accepted' && !last.retried;
}

function faultOfHeld(job: StepJob, pool: MachinePool): Problem | undefined {
  const armed = holdOn(job.context.holds, 'image', pool.name);
  // An upgrade that takes the pool elsewhere has no stake in the earlier one's image.
  const ours = armed?.image === job.wanted(pool).image ? armed : undefined;
  if (ours && configuredImage(pool) !== ours.image) return undone(pool, ours.image);
  if (!pool.parked && shouldBeParked(job, pool))
    return stripped(`Someone took the pause off the MachineDeployment of pool ${pool.name}.`);
  if (!ours) return undefined;
  if (!surgesByOne(pool.spec.rollingUpdate))
    return stripped(`Someone set rollingUpdate of pool ${pool.name} to ${JSON.stringify(pool.spec.rollingUpdate)}.`);
  const bare = living(pool).find((machine) => ours.hooked.includes(machine.id) && !isHooked(machine));
  if (bare) return stripped(`Someone took the pre-drain hook off ${bare.name}.`);
  if (templateOf(pool) === ours.template) return undefined;
  return {
    code: 'CONFIG_CHANGED',
    message: `Someone changed the machine config of pool ${pool.name}, so Rancher would now replace all of its machines. The pool is parked.`,
    hint: 'Undo that edit and retry. Or just retry, to replace every machine with both changes, one at a time.',
  };
}

const rolling = ({ name }: MachinePool, parked: boolean): Problem => ({
  code: 'OTHER_POOL_ROLLING',
  message: `Rancher has begun to replace the machines of pool ${name}, which Drover did not ask for.${parked ? ' The pool is now parked.' : ''}`,
  hint: parked ? `${OTHER_WRITER} Then retry.` : 'Let that roll finish, or undo the edit that began it. Then retry.',
});

function faultOf(job: StepJob, pool: MachinePool): Problem | undefined {
  if (job.holds(pool)) return faultOfHeld(job, pool);
  const isTarget = job.targets.includes(pool);
  const wasDone = job.context.completed.some((key) => key.startsWith(stagePrefix(pool.name)));
  if (isTarget && wasDone && job.route(pool) !== 'none') return undone(pool, job.wanted(pool).image);
  return hasBegun(job) && isRolling(pool) ? rolling(pool, isTarget) : undefined;
}

export const hasBegun = ({ context }: StepJob): boolean => context.holds.length > 0 || context.completed.length > 0;

function alarmOf(job: StepJob, starting: MachinePool[]): Alarm | undefined {
  const noted = job.context.notes.alarm;
  if (noted) return JSON.parse(noted) as Alarm;
  const faults = job.snapshot.pools.flatMap((pool) => {
    const problem = faultOf(job, pool);
    const aboutToPark = problem?.code === 'OTHER_POOL_ROLLING' && starting.includes(pool);
    return problem && !aboutToPark ? [{ problem, pool }] : [];
  });
  const first = faults.find(({ pool }) => job.holds(pool)) ?? faults[0];
  const pools = faults.filter(({ pool }) => job.targets.includes(pool)).map(({ pool }) => pool.name);
  return first && { problem: first.problem, pools };
}

/** Parks the pool, and hooks each Machine that Cluster API would replace. */
export function rebrake(job: StepJob, pool: MachinePool): Move | undefined {
  if (!pool.deployment) return undefined;
  if (!pool.parked) return { ...park(job, pool, 'repark'), places: [parkedHold(pool)] };
  return firstMove(living(pool), (machine) =>
    isCurrent(pool, machine) || isHooked(machine) ? undefined : hook(job, machine),
  );
}

/** Undefined while nobody has interfered. A roll in one of the `starting` pools is taken over instead. */
export function guard(job: StepJob, starting: MachinePool[] = []): Move | undefined {
  const alarm = alarmOf(job, starting);
  if (!alarm) return undefined;
  const pools = job.snapshot.pools.filter((pool) => alarm.pools.includes(pool.name) || job.holds(pool));
  const braking = firstMove(pools, (pool) => rebrake(job, pool));
  // The brake wipes out the evidence, so the alarm is noted first.
  if (braking) return { ...braking, notes: { alarm: JSON.stringify(alarm) } };
  const lifted = pools
    .filter(({ name }) => alarm.pools.includes(name))
    .flatMap(({ name, spec }) => [
      holdId('image', name),
      ...(surgesByOne(spec.rollingUpdate) ? [] : [holdId('surge', name)]),
    ]);
  return { do: 'fail', problem: alarm.problem, lifted, notes: job.context.notes.alarm ? { alarm: '' } : {} };
}
