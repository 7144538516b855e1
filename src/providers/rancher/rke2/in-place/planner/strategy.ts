import { z } from 'zod';
import type { Change } from '../../../../../contract/changes.js';
import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import { fail } from '../../../../kit/moves.js';
import { defineStrategy, type PlanInputs, type Strategy, type StrategyEntry } from '../../../../kit/strategy.js';
import { hiddenStep, type History, type Step, type StrategyPlan } from '../../../../port/index.js';
import type { ApiWrite } from '../../../client/writes.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { shreddedLists } from '../kubelet/lists.js';
import { defaultDrain, isSingleNode, joined, namesOf, nodeStep, restartFindings } from '../nodes.js';
import type { InPlaceSnapshot } from '../reader.js';
import { arm, disarm, upkeepMove } from './arm.js';
import { inRanchersOrder, outBehind, serversFirst } from './order.js';
import {
  type HoldData,
  holdDataSchema,
  isPaused,
  notesSchema,
  type PlannerContext,
  type PlannerMove,
  type PlannerNotes,
  type Roll,
  type SpecChange,
  upgradeStrategyOf,
} from './roll.js';
import { CANNOT_SKIP_HINT, nextRestart } from './step.js';
import { hasAnyHook } from './upgrade-strategy.js';
import { heldBackMachines } from './tiers.js';

/** `Before` is what the change replaces in the Cluster's spec, which the hold records. */
export interface PlannerTypes<OfChange extends Change, Before, Pinned> {
  change: OfChange;
  snapshot: InPlaceSnapshot;
  write: ApiWrite;
  data: undefined;
  notes: PlannerNotes;
  held: HoldData<Before> | undefined;
  pinned: Pinned;
}

/** A change that goes through Rancher's planner, worked out for one goal and one snapshot. */
export interface PlannedChange<Before, Pinned> {
  change: SpecChange<Before>;
  describe(machine: Machine): Pick<Step, 'action' | 'from' | 'to'>;
  /** Says whether it can take over the holds that are in place. */
  adopts(): boolean;
  /** Completes the plan, given the steps that the planner needs. */
  plan(steps: Step<undefined>[]): StrategyPlan<undefined, Pinned>;
  /** Gives the next move of a step that `plan` added. */
  next(step: Step, context: PlannerContext): PlannerMove;
}

interface PlannerStrategy<OfChange extends Change, Before, Pinned> extends Pick<
  Strategy<PlannerTypes<OfChange, Before, Pinned>>,
  'id' | 'changes' | 'refusal'
> {
  holdId: string;
  stored: { before: z.ZodType<Before>; pinned: z.ZodType<Pinned> };
  changeFor(inputs: PlanInputs<PlannerTypes<OfChange, Before, Pinned>>): PlannedChange<Before, Pinned>;
}

const isRestart = ({ stage }: Step): boolean => stage.startsWith('restart ');

const denied = ({ namespace }: Rke2Snapshot): Finding =>
  blocker(
    'MISSING_RIGHTS',
    `Drover answers Rancher's drain hooks through each node's plan Secret, and the token may not list Secrets in ${namespace}.`,
    "Give the token's user list and patch on secrets there, as docs/reference/rancher.md shows.",
  );

function findingsFor({ snapshot, handshakes }: Roll, due: Machine[], { holds, skipped }: History): Finding[] {
  const findings = shreddedLists(snapshot);
  if (holds.length === 0 && (isPaused(snapshot) || hasAnyHook(upgradeStrategyOf(snapshot)))) {
    const hint = `Find out who set that pause or hook. If no other Drover is at work on this cluster, "drover hand-back ${snapshot.name}" removes the pause and hooks that Drover set.`;
    findings.push(
      blocker(
        'PLANNER_HELD',
        `Rancher's planner for ${snapshot.name} is paused or has drain hooks, and no upgrade that this Drover knows accounts for that.`,
        hint,
      ),
    );
  }
  const windows = due.filter((machine) => machine.windows);
  if (windows.length > 0) {
    const message = `Rancher calls no drain hook for Windows workers, so it would restart ${namesOf(windows)} without waiting for Drover's drain and checks.`;
    findings.push(blocker('WINDOWS_WORKERS', message, 'Make this change in Rancher.'));
  }
  const [first] = due;
  const canPass = handshakes.some(
    ({ machine, phase }) => machine === first?.id && (phase === 'restarted' || phase === 'closing'),
  );
  const inTheWay = due[canPass ? 1 : 0];
  if (inTheWay && skipped.includes(inTheWay.id) && due.some(({ id }) => !skipped.includes(id)))
    findings.push(
      blocker(
        'CANNOT_SKIP',
        `Rancher starts on no other node until it has finished ${inTheWay.name}.`,
        CANNOT_SKIP_HINT,
      ),
    );
  const message = `Between two nodes Drover pauses Rancher's planner (the RKEControlPlane), so no other change to the config of ${snapshot.name} reaches its nodes until this one ends.`;
  return [
    ...findings,
    warning(
      'PLANNER_PAUSED',
      message,
      'A new worker cannot join until the servers are done. While a machine joins, the pause is lifted, and Rancher cordons its next node early.',
    ),
  ];
}

function planRoll<Pinned>(
  planned: PlannedChange<unknown, Pinned>,
  roll: Roll,
  inputs: PlanInputs<PlannerTypes<Change, unknown, Pinned>>,
): StrategyPlan<undefined, Pinned> {
  const { goal, snapshot, holds, proved } = inputs;
  const { change } = planned;
  const adoptsHolds = holds.length > 0 && planned.adopts();
  const open = adoptsHolds ? roll.handshakes : [];
  const willRestart = roll.held !== undefined || change.operations.length > 0;
  const isDue = (machine: Machine): boolean =>
    (willRestart && change.isDue(machine) && (machine.node !== undefined || !proved.includes(machine.id))) ||
    open.some((one) => one.machine === machine.id);
  const due = inRanchersOrder(joined(snapshot).filter(isDue), { ...roll, handshakes: open });
  const drainFirst = !isSingleNode(snapshot);
  const steps = due.map((machine) => {
    const out = outBehind(roll, machine, due).map(({ id }) => id);
    const despite = out.length > 0 ? out : undefined;
    return nodeStep(machine, { ...planned.describe(machine), stage: `restart ${machine.id}`, drainFirst, despite });
  });
  if (steps.length === 0 && change.operations.length > 0)
    steps.push(hiddenStep('prepare', 'write', "Writing the Cluster's spec"));
  const plan = planned.plan(steps);
  const findings = [
    ...plan.findings,
    ...(steps.length === 0 ? [] : snapshot.secrets ? findingsFor(roll, due, inputs) : [denied(snapshot)]),
    ...serversFirst(roll, due, inputs),
    ...restartFindings(goal, snapshot, inputs, due),
  ];
  return { ...plan, findings, adoptsHolds };
}

/** Makes a strategy that gates Rancher's planner with both drain hooks, and keeps it paused between two nodes. */
export function definePlannerStrategy<OfChange extends Change, Before, Pinned>(
  strategy: PlannerStrategy<OfChange, Before, Pinned>,
): StrategyEntry<InPlaceSnapshot, ApiWrite> {
  type Types = PlannerTypes<OfChange, Before, Pinned>;
  const { holdId, stored } = strategy;
  const holdSchema = holdDataSchema(stored.before);
  const rollOf = (inputs: PlanInputs<Types>, { change } = strategy.changeFor(inputs)): Roll => {
    const { goal, snapshot, held } = inputs;
    const heldBack = heldBackMachines(snapshot, snapshot.secrets, goal.change);
    const { handshakes = [], initNode } = snapshot.secrets ?? {};
    return { snapshot, handshakes, initNode, change, holdId, held, heldBack };
  };
  // Without the plan secrets, Drover can neither see Rancher's requests nor answer them.
  const withRoll = (inputs: PlanInputs<Types>, moveOf: (roll: Roll) => PlannerMove | undefined): PlannerMove => {
    if (inputs.snapshot.secrets) return moveOf(rollOf(inputs)) ?? { do: 'done', proved: [] };
    const { code, message, hint } = denied(inputs.snapshot);
    return fail(code, message, hint);
  };

  return defineStrategy<Types>({
    ...strategy,
    stored: {
      data: z.undefined(),
      notes: notesSchema,
      pinned: stored.pinned,
      held: (holds) => holdSchema.parse(holds.find(({ id }) => id === holdId)?.data),
    },
    defaultDrain,
    plan(inputs) {
      const planned = strategy.changeFor(inputs);
      return planRoll(planned, rollOf(inputs, planned), inputs);
    },
    next(step, inputs) {
      if (isRestart(step)) return withRoll(inputs, (roll) => nextRestart(roll, step, inputs));
      if (step.key === 'write') return withRoll(inputs, (roll) => arm(roll, inputs));
      return strategy.changeFor(inputs).next(step, inputs);
    },
    restore(reason, inputs) {
      // Once the hooks are off, Rancher asks nothing more, unless a hand-back has left a request unanswered.
      const isUnhooked = reason !== 'hand-back' && !hasAnyHook(upgradeStrategyOf(inputs.snapshot));
      return isUnhooked ? disarm(rollOf(inputs), reason) : withRoll(inputs, (roll) => disarm(roll, reason));
    },
    upkeep: {
      step: (inputs) =>
        inputs.snapshot.secrets && inputs.held && upkeepMove(rollOf(inputs))
          ? hiddenStep('idle', 'upkeep', "Pausing or resuming Rancher's planner")
          : undefined,
      next: (inputs) => withRoll(inputs, upkeepMove),
    },
  });
}
