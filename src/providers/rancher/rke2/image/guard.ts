// Notices what other writers did to a roll, puts the brakes back on, and only then halts.
import type { KnownProblem } from '../../../../contract/problem.js';
import { mayHaveLanded } from '../../../port/index.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { holdId, parkedHold, shownImage } from './holds.js';
import { firstMove, nameOf } from '../machine-moves.js';
import { hook, park } from './moves.js';
import type { Alarm } from './notes.js';
import { stagePrefix } from './plan.js';
import { isCurrent, isHooked, isRolling, living, surgesByOne, templateOf } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

const OTHER_WRITER =
  'Find what made that edit, such as a save in the UI, a Terraform apply or a GitOps tool, and stop it or update its source.';

const stripped = (what: string): KnownProblem => ({
  code: 'HOLD_STRIPPED',
  message: `${what} Drover has paused the pool again.`,
  hint: `${OTHER_WRITER} Then retry.`,
});

const undone = (pool: MachinePool, image: string): KnownProblem => ({
  code: 'CHANGE_UNDONE',
  message: `The machine config of pool ${pool.name} was changed from ${shownImage(image)} to ${shownImage(configuredImage(pool))} by someone else. Drover has paused the pool.`,
  hint: `${OTHER_WRITER} Then retry to write the image again, or revert.`,
});

function shouldBeParked({ inputs }: ActiveSwap, { name }: MachinePool): boolean {
  const toggles = [`park ${name}`, `repark ${name}`, `unpark ${name}`];
  const last = inputs.sent.findLast((sent) => toggles.includes(nameOf(sent)) && mayHaveLanded(sent));
  if (!last) return inputs.held.get(name)?.image !== undefined;
  return nameOf(last) !== `unpark ${name}` && last.outcome === 'accepted' && !last.retried;
}

function faultOfHeld(swap: ActiveSwap, pool: MachinePool): KnownProblem | undefined {
  const recorded = swap.holdsOn(pool).image;
  // A hold that was taken over from an upgrade to another image says nothing about this one.
  const ours = recorded?.image === swap.wanted(pool).image ? recorded : undefined;
  if (ours && configuredImage(pool) !== ours.image) return undone(pool, ours.image);
  if (!pool.parked && shouldBeParked(swap, pool))
    return stripped(`Someone took the pause off the MachineDeployment of pool ${pool.name}.`);
  if (!ours) return undefined;
  if (!surgesByOne(pool.spec.rollingUpdate))
    return stripped(`Someone set rollingUpdate of pool ${pool.name} to ${JSON.stringify(pool.spec.rollingUpdate)}.`);
  const bare = living(pool).find((machine) => ours.hooked.includes(machine.id) && !isHooked(machine));
  if (bare) return stripped(`Someone took the pre-drain hook off ${bare.name}.`);
  if (templateOf(pool) === ours.template) return undefined;
  return {
    code: 'CONFIG_CHANGED',
    message: `Someone changed the machine config of pool ${pool.name}, so Rancher would now replace all of its machines. Drover has paused the pool.`,
    hint: 'Undo that edit and retry. Or just retry, to replace every machine with both changes, one at a time.',
  };
}

const rolling = ({ name }: MachinePool, parked: boolean): KnownProblem => ({
  code: 'OTHER_POOL_ROLLING',
  message: `Rancher has begun to replace the machines of pool ${name}, which Drover did not ask for.${parked ? ' Drover has paused that pool.' : ''}`,
  hint: parked ? `${OTHER_WRITER} Then retry.` : 'Let that roll finish, or undo the edit that began it. Then retry.',
});

function faultOf(swap: ActiveSwap, pool: MachinePool): KnownProblem | undefined {
  if (swap.holds(pool)) return faultOfHeld(swap, pool);
  const isTarget = swap.targets.includes(pool);
  const wasDone = swap.inputs.completed.some((key) => key.startsWith(stagePrefix(pool.name)));
  if (isTarget && wasDone && swap.route(pool) !== 'none') return undone(pool, swap.wanted(pool).image);
  return hasBegun(swap) && isRolling(pool) ? rolling(pool, isTarget) : undefined;
}

export const hasBegun = ({ inputs }: ActiveSwap): boolean => inputs.holds.length > 0 || inputs.completed.length > 0;

function alarmOf(swap: ActiveSwap, starting: MachinePool[]): Alarm | undefined {
  const noted = swap.inputs.notes.alarm;
  if (noted) return noted;
  const faults = swap.snapshot.pools.flatMap((pool) => {
    const problem = faultOf(swap, pool);
    const aboutToPark = problem?.code === 'OTHER_POOL_ROLLING' && starting.includes(pool);
    return problem && !aboutToPark ? [{ problem, pool }] : [];
  });
  const first = faults.find(({ pool }) => swap.holds(pool)) ?? faults[0];
  const pools = faults.filter(({ pool }) => swap.targets.includes(pool)).map(({ pool }) => pool.name);
  return first && { problem: first.problem, pools };
}

/** Parks the pool, and hooks each Machine that Cluster API would replace. */
export function rebrake(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  if (!pool.deployment) return undefined;
  if (!pool.parked) return { ...park(swap, pool, 'repark'), places: [parkedHold(pool)] };
  return firstMove(living(pool), (machine) =>
    isCurrent(pool, machine) || isHooked(machine) ? undefined : hook(swap, machine),
  );
}

/** Gives undefined while nobody has interfered. A roll in one of the `starting` pools is taken over instead. */
export function guard(swap: ActiveSwap, starting: MachinePool[] = []): ImageMove | undefined {
  const alarm = alarmOf(swap, starting);
  if (!alarm) return undefined;
  const pools = swap.snapshot.pools.filter((pool) => alarm.pools.includes(pool.name) || swap.holds(pool));
  const braking = firstMove(pools, (pool) => rebrake(swap, pool));
  // Putting the brakes back hides what the other writer did, so the alarm is kept in a note.
  if (braking) return { ...braking, notes: { alarm } };
  const lifted = pools
    .filter(({ name }) => alarm.pools.includes(name))
    .flatMap(({ name, spec }) => [
      holdId('image', name),
      ...(surgesByOne(spec.rollingUpdate) ? [] : [holdId('surge', name)]),
    ]);
  return { do: 'fail', problem: alarm.problem, lifted, notes: swap.inputs.notes.alarm ? { alarm: null } : {} };
}
