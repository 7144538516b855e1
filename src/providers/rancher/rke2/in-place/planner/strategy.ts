import { listSome } from '../../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import type { Goal, History, BoundStrategy, StrategyPlan, Restore, Step, StepContext } from '../../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { shreddedLists } from '../kubelet/lists.js';
import { fail, type InPlaceMove, isSingleNode, joined, nodeStep, restartFindings } from '../nodes.js';
import { arm, disarm, upkeepMove } from './arm.js';
import type { Handshake, PlanSecrets } from './handshake.js';
import { isPaused, type Roll, type SpecChange, upgradeStrategyOf } from './roll.js';
import { CANNOT_SKIP_HINT, nextRestart } from './step.js';
import { hasAnyHook } from './upgrade-strategy.js';
import { heldBackMachines, tierOf } from './tiers.js';

/** One kind of change that goes through Rancher's planner. */
export interface PlannedChange {
  change: SpecChange;
  describe(machine: Machine): Pick<Step, 'action' | 'from' | 'to'>;
  /** Whether it can take over these holds. */
  adopts(history: History): boolean;
  /** Completes the plan, given the steps that the planner needs. */
  plan(steps: Step[], history: History): StrategyPlan;
  /** For the steps that `plan` adds. */
  next(step: Step, context: StepContext): InPlaceMove;
}

const unseenStep = (kind: 'prepare' | 'idle', key: string, name: string): Step => ({
  key,
  kind,
  stage: key,
  name,
  action: key,
  from: '',
  to: '',
});

const isRestart = ({ stage }: Step): boolean => stage.startsWith('restart ');

/** As Rancher will take them: whoever it has begun, then by tier and by name. */
function inRanchersOrder(machines: Machine[], handshakes: Handshake[], initNode: string | undefined): Machine[] {
  const isBegun = ({ id }: Machine): boolean => handshakes.some(({ machine }) => machine === id);
  const rank = (machine: Machine): number => (isBegun(machine) ? -1 : tierOf(machine, initNode));
  return machines.toSorted((a, b) => rank(a) - rank(b));
}

const denied = ({ namespace }: Rke2Snapshot): Finding =>
  blocker(
    'MISSING_RIGHTS',
    `Rancher asks before each node through its plan secret, and the token may not list Secrets in ${namespace}.`,
    "Give the token's user list and patch on secrets there, as docs/rancher-in-place.md shows.",
  );

function findingsFor({ snapshot, handshakes }: Roll, due: Machine[], { holds, skipped }: History): Finding[] {
  const findings = shreddedLists(snapshot);
  if (holds.length === 0 && (isPaused(snapshot) || hasAnyHook(upgradeStrategyOf(snapshot)))) {
    const hint = `Find out who holds it. If no other Drover is at work on this cluster, "drover hand-back ${snapshot.name}" lifts what bears Drover's mark.`;
    findings.push(
      blocker(
        'PLANNER_HELD',
        `Rancher's planner for ${snapshot.name} is paused or hooked, but by no upgrade that this Drover knows.`,
        hint,
      ),
    );
  }
  const windows = due.filter((machine) => machine.windows).map(({ name }) => name);
  if (windows.length > 0) {
    const message = `Rancher calls no drain hook for Windows workers, so it would restart ${listSome(windows)} ungated.`;
    findings.push(blocker('WINDOWS_WORKERS', message, 'Make this change in Rancher.'));
  }
  const [first] = due;
  const canPass = handshakes.some(
    ({ machine, phase }) => machine === first?.id && (phase === 'restarted' || phase === 'closing'),
  );
  const inTheWay = due.slice(canPass ? 1 : 0).find(({ id }) => skipped.includes(id));
  if (inTheWay && due.slice(canPass ? 1 : 0)[0] === inTheWay && due.some(({ id }) => !skipped.includes(id)))
    findings.push(
      blocker('CANNOT_SKIP', `Rancher takes no other node until it has finished ${inTheWay.name}.`, CANNOT_SKIP_HINT),
    );
  const message = `Between two nodes Drover pauses Rancher's planner, so no other change in place can proceed on ${snapshot.name} until this one ends.`;
  return [
    ...findings,
    warning(
      'PLANNER_PAUSED',
      message,
      'A new worker cannot join until the servers are done. While a machine joins, the pause is lifted, and Rancher cordons its next node early.',
    ),
  ];
}

/** Gates Rancher's planner with both drain hooks, and keeps it paused between two nodes. */
export function plannerStrategy(
  goal: Goal,
  snapshot: Rke2Snapshot,
  secrets: PlanSecrets | undefined,
  planned: PlannedChange,
): BoundStrategy {
  const { change } = planned;
  const heldBack = heldBackMachines(snapshot, secrets, goal.change);
  const roll: Roll = { snapshot, handshakes: secrets?.handshakes ?? [], change, heldBack };
  return {
    plan(history) {
      const adoptsHolds = history.holds.length > 0 && planned.adopts(history);
      const open = adoptsHolds ? roll.handshakes : [];
      const willRestart = adoptsHolds || change.operations.length > 0;
      const isDue = (machine: Machine): boolean =>
        (willRestart &&
          change.isDue(machine) &&
          (machine.node !== undefined || !history.proved.includes(machine.id))) ||
        open.some((one) => one.machine === machine.id);
      const due = inRanchersOrder(joined(snapshot).filter(isDue), open, secrets?.initNode);
      const drainFirst = !isSingleNode(snapshot);
      const steps = due.map((machine) =>
        nodeStep(machine, { ...planned.describe(machine), stage: `restart ${machine.id}`, drainFirst }),
      );
      if (steps.length === 0 && change.operations.length > 0)
        steps.push(unseenStep('prepare', 'write', "Writing the Cluster's spec"));
      const plan = planned.plan(steps, history);
      const findings = [
        ...plan.findings,
        ...(steps.length === 0 ? [] : secrets ? findingsFor(roll, due, history) : [denied(snapshot)]),
        ...restartFindings(goal, snapshot, history, due),
      ];
      return { ...plan, findings, adoptsHolds };
    },

    next(step, context) {
      const usesPlanner = isRestart(step) || step.key === 'write' || step.kind === 'restore' || step.kind === 'idle';
      if (!usesPlanner) return planned.next(step, context);
      if (!secrets) {
        const { code, message, hint } = denied(snapshot);
        return fail(code, message, hint);
      }
      if (step.kind === 'restore') return disarm(roll, step.data as Restore, context);
      if (isRestart(step)) return nextRestart(roll, step, context);
      return (step.kind === 'idle' ? upkeepMove(roll) : arm(roll, context)) ?? { do: 'done', proved: [] };
    },

    upkeep: ({ holds }) =>
      secrets && holds.some(({ id }) => id === change.holdId) && upkeepMove(roll)
        ? unseenStep('idle', 'upkeep', "Looking after Rancher's planner")
        : undefined,
  };
}
