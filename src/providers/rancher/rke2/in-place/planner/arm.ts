import { canonicalJson } from '../../../../../platform/json.js';
import { fail } from '../../../../kit/moves.js';
import type { Restore } from '../../../../port/index.js';
import { isPlannerIdle } from '../../view.js';
import { conditionOf } from '../../../client/wire.js';
import { type InPlaceMove, patchSpec, wait, write } from '../nodes.js';
import { POST_DRAIN_HOOK, PRE_DRAIN_HOOK } from './handshake.js';
import {
  holdOf,
  isPaused,
  PASSING_ON,
  pause,
  type PlannerContext,
  type PlannerMove,
  resume,
  type Roll,
  upgradeStrategyOf,
} from './roll.js';
import { gated, hasAnyHook, isGated, setStrategy, ungated } from './upgrade-strategy.js';
import { newMachines } from './tiers.js';

const DONE: InPlaceMove = { do: 'done', proved: [] };

function reportLoss({ snapshot, change }: Roll): InPlaceMove {
  const hint =
    "Drover has paused Rancher's planner, which applies changes to the nodes. Stop whatever rewrites the Cluster, such as Terraform or an edit in the UI. A retry writes it again.";
  return change.operations.length > 0
    ? fail(
        'CHANGE_UNDONE',
        `Someone has rewritten Cluster ${snapshot.name}, undoing the write to ${change.summary}.`,
        hint,
      )
    : fail(
        'HOOKS_LOST',
        `Someone has changed the upgrade strategy of ${snapshot.name}, so Drover's drain hooks no longer make Rancher wait before each node.`,
        hint,
      );
}

/** Pauses the planner, sets the hooks and writes the change, none of which restarts a node. Gives undefined once done. */
export function arm(roll: Roll, { notes, proved }: PlannerContext): PlannerMove | undefined {
  const { snapshot, change } = roll;
  const hooked = isGated(upgradeStrategyOf(snapshot));
  const passedOn = isGated(snapshot.controlPlane?.spec.upgradeStrategy);
  if (hooked && change.operations.length === 0) return passedOn && change.isPassedOn ? undefined : wait(PASSING_ON);

  const wasArmed = notes.armed ? notes.armed === 'yes' : proved.length > 0;
  const pausing = pause(snapshot, wasArmed ? 'pause-on-loss' : 'pause-to-arm');
  if (pausing) return { ...pausing, places: [holdOf(roll)] };
  if (wasArmed) return { ...reportLoss(roll), notes: { armed: 'no' } };
  const hooks = patchSpec(snapshot, [setStrategy(gated(upgradeStrategyOf(snapshot)))]);
  const move = !hooked
    ? write('hooks', "add Drover's drain hooks, and let Rancher take one node at a time", hooks)
    : passedOn
      ? write('change', change.summary, patchSpec(snapshot, change.operations))
      : wait(PASSING_ON);
  return { ...move, places: [holdOf(roll)] };
}

/** Keeps the planner paused between two steps, except while a new machine needs it in order to join. */
export function upkeepMove({ snapshot, handshakes, heldBack }: Roll): InPlaceMove | undefined {
  const hooked = isGated(upgradeStrategyOf(snapshot)) && isGated(snapshot.controlPlane?.spec.upgradeStrategy);
  const joining = newMachines(snapshot).some((machine) => !heldBack.includes(machine));
  if (isPaused(snapshot)) return hooked && joining ? resume(snapshot, 'let-join', 'harmless') : undefined;
  // No pause is needed during a handshake, since Rancher starts no other node until it ends.
  return hooked && (joining || handshakes.length > 0) ? undefined : pause(snapshot, 'pause');
}

/** Removes the hooks last, once the planner has checked every node and found nothing to do. */
export function disarm({ snapshot, handshakes, change, holdId, held }: Roll, reason: Restore['reason']): InPlaceMove {
  if (!held) return DONE;
  const strategy = upgradeStrategyOf(snapshot);
  const restored = ungated(strategy, held.strategy);
  const unhook =
    canonicalJson(restored) === canonicalJson(strategy)
      ? undefined
      : write('unhook', 'put the upgrade strategy back', patchSpec(snapshot, [setStrategy(restored)]));
  const lifted: InPlaceMove = { ...DONE, lifted: [holdId] };

  if (reason === 'hand-back') {
    if (unhook) return unhook;
    if (hasAnyHook(snapshot.controlPlane?.spec.upgradeStrategy)) return wait(PASSING_ON);
    const pending = handshakes.find(({ isAnswered }) => !isAnswered);
    if (pending)
      return write(
        `answer ${pending.machine}`,
        `let Rancher finish ${pending.machine}`,
        pending.answer(PRE_DRAIN_HOOK, POST_DRAIN_HOOK),
      );
    return isPaused(snapshot) ? resume(snapshot, 'resume', 'harmless') : lifted;
  }

  const [asking] = handshakes;
  // Answering would restart that node undrained, so the hold stays.
  if (asking && reason === 'untouched') return DONE;
  if (asking) {
    const message = `Rancher wants to restart ${asking.machine} once more, for a change that came after its turn.`;
    return fail(
      'NODES_LEFT',
      message,
      'Abort, and submit the intent again. The new upgrade takes over, and drains that node first.',
    );
  }
  const back = reason === 'untouched' ? change.operationsBack : [];
  if (back.length > 0)
    return write('take-back', 'undo the change, which has reached no node', patchSpec(snapshot, back));
  if (!change.isPassedOn) return wait(PASSING_ON);
  if (isPaused(snapshot)) return resume(snapshot, 'resume', 'harmless');
  if (!unhook) return lifted;
  if (isPlannerIdle(snapshot)) return unhook;
  const said = conditionOf(snapshot.controlPlane?.status?.conditions, 'Ready')?.message;
  return wait(`Waiting for Rancher's planner to find every node up to date${said ? ` (${said})` : ''}.`);
}
