import { fail } from '../../../../kit/moves.js';
import type { Step } from '../../../../port/index.js';
import type { Machine } from '../../snapshot.js';
import { watchKubelet } from '../kubelet-start.js';
import { cordonAgain, hasCommitted, type InPlaceMove, nodeGone, planFailure, unready, wait, write } from '../nodes.js';
import { arm } from './arm.js';
import { type Handshake, POST_DRAIN_HOOK, PRE_DRAIN_HOOK } from './handshake.js';
import { handshakesUpTo } from './order.js';
import { cordonedByHand, isPaused, pause, type PlannerContext, type PlannerMove, resume, type Roll } from './roll.js';

export const CANNOT_SKIP_HINT =
  'Abort, fix what blocks that node, and submit the intent again. The new upgrade takes over where this one stopped.';

const uncordon = (handshake: Handshake): InPlaceMove =>
  write(
    `post-drain ${handshake.machine}`,
    `let Rancher uncordon ${handshake.machine}`,
    handshake.answer(POST_DRAIN_HOOK),
  );

/** The planner is paused first, so that it does not cordon its next node. */
const release = ({ snapshot }: Roll, handshake: Handshake): InPlaceMove =>
  pause(snapshot, `pause after ${handshake.machine}`) ?? uncordon(handshake);

function follow(roll: Roll, machine: Machine, handshake: Handshake): InPlaceMove {
  const { snapshot, change } = roll;
  const { phase, drainError } = handshake;
  const { id, name } = machine;
  if (phase === 'closing') return wait(`Waiting for Rancher to uncordon ${name}.`);
  const restarted = phase === 'restarted' && !change.isDue(machine) && !unready(snapshot, machine);
  const finishing = restarted ? change.finish?.(machine) : undefined;
  if (finishing) return finishing;
  const why = unready(snapshot, machine) ?? change.lacks(machine);
  if (restarted && !why) return release(roll, handshake);

  if (phase === 'asks' && !isPaused(snapshot))
    return write(`pre-drain ${id}`, `let Rancher restart ${name}`, handshake.answer(PRE_DRAIN_HOOK), { disrupts: id });
  // A node that has restarted needs the planner only for a corrected spec, and not just because its Node is unreadable.
  const needsPlanner = phase !== 'restarted' || (machine.node !== undefined && change.isDue(machine));
  if (isPaused(snapshot) && needsPlanner) return resume(snapshot, `resume for ${id}`, 'commits');
  const cause = drainError ? `Rancher's own drain fails: ${drainError}` : (why ?? "Rancher's probes have not passed");
  return planFailure(machine) ?? wait(`Waiting for Rancher to restart ${name}: ${cause}.`);
}

/**
 * A spec that was rewritten for a moment leaves Rancher asking about a node that is done already.
 * That holds back the later tiers, so it is drained and answered once the step's own node is back.
 */
function clearStray(roll: Roll, own: Machine): InPlaceMove | undefined {
  const { snapshot, change } = roll;
  const isBack = (machine: Machine): boolean => !change.isDue(machine) && !unready(snapshot, machine);
  const stray = handshakesUpTo(roll, own).find(({ machine }) => machine !== own.id);
  const machine = snapshot.machines.find(({ id }) => id === stray?.machine);
  if (!stray || !machine || !isBack(own) || !isBack(machine) || isPaused(snapshot)) return undefined;
  return stray.phase === 'restarted' ? uncordon(stray) : follow(roll, machine, stray);
}

/** Rancher takes one node at a time, so a skipped node blocks the others unless it has already restarted. */
function passOver(roll: Roll, handshake: Handshake): InPlaceMove {
  if (handshake.phase === 'restarted') return release(roll, handshake);
  if (handshake.phase === 'closing') return wait(`Waiting for Rancher to uncordon ${handshake.machine}.`);
  return fail(
    'CANNOT_SKIP',
    `Rancher starts on no other node until it has finished ${handshake.machine}.`,
    CANNOT_SKIP_HINT,
  );
}

function proceed(roll: Roll, step: Step, context: PlannerContext): PlannerMove {
  const { snapshot, handshakes, change, held } = roll;
  const { notes, skipped, sent } = context;
  const machineOf = (id: string | undefined): Machine | undefined =>
    snapshot.machines.find((one) => one.id === id && !one.deleting);
  const passed = handshakes.find(({ machine }) => skipped.includes(machine));
  if (passed) return passOver(roll, passed);

  // The plan foresees Rancher's order, but the node is the one that Rancher asks for.
  const foreseen = notes.node ? undefined : machineOf(step.node);
  const reachable = foreseen && change.isDue(foreseen) ? handshakesUpTo(roll, foreseen) : handshakes;
  const open = reachable.filter((one) => machineOf(one.machine) && (!notes.node || one.machine === notes.node));
  const handshake = open.find(({ machine }) => machine === step.node) ?? open[0];
  const machine = machineOf(notes.node ?? handshake?.machine ?? step.node);
  if (machine && handshake) {
    const isRestarting = handshake.phase === 'restarting';
    const move = (isRestarting ? clearStray(roll, machine) : undefined) ?? follow(roll, machine, handshake);
    // A write goes first, since it may be the one that lets Rancher deliver corrected flags.
    const watches = change.setsFlags && isRestarting && move.do === 'wait';
    const watched: PlannerMove = watches ? watchKubelet(move, machine, step, { ...context, snapshot }) : move;
    return { ...watched, notes: { ...watched.notes, node: machine.id } };
  }

  if (machine && !notes.node && change.isDue(machine)) {
    if (!isPaused(snapshot)) return wait(`Waiting for Rancher to reach the pre-drain hook of ${machine.name}.`);
    return { ...resume(snapshot, 'release', 'commits'), notes: { cordonedByHand: cordonedByHand(roll) } };
  }
  if (!machine) {
    const committed = sent.some(hasCommitted);
    return (committed ? pause(snapshot, 'pause after removal') : undefined) ?? nodeGone(step, committed);
  }
  const byHand = notes.cordonedByHand ?? held?.cordonedByHand ?? [];
  const why = unready(snapshot, machine) ?? change.lacks(machine);
  return (
    (byHand.includes(machine.id) ? cordonAgain(snapshot, machine) : undefined) ??
    change.finish?.(machine) ??
    (why
      ? wait(`Waiting for ${machine.name}: ${why}.`)
      : {
          do: 'done',
          proved: [machine.id],
          ...(machine.id !== step.node && { result: `Rancher restarted ${machine.name} first` }),
        })
  );
}

/** Resumes the planner, drains the node that it asks for, answers, proves the node, and pauses the planner again. */
export function nextRestart(roll: Roll, step: Step, context: PlannerContext): PlannerMove {
  const arming = arm(roll, context);
  if (arming) return arming;
  const move = proceed(roll, step, context);
  return { ...move, notes: { ...move.notes, armed: 'yes' } };
}
