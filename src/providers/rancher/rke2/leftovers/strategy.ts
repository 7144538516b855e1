import type { Change } from '../../../../contract/changes.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import type { Hold, BoundStrategy, StrategyPlan, Move, Restore, Step, StepContext } from '../../../port/index.js';
import type { Handshake } from '../in-place/planner/handshake.js';
import type { Rke2Snapshot } from '../snapshot.js';
import { findLeftovers, type Leftover, LEFTOVERS_HOLD } from './find.js';

export const isHandBack = ({ kind, data }: Step): boolean =>
  kind === 'restore' && (data as Restore).reason === 'hand-back';

/** Those that only Rancher's copy still shows are on their way out. */
const standing = (snapshot: Rke2Snapshot, holds: Hold[]): Leftover[] =>
  findLeftovers(snapshot, holds).filter(({ writes }) => writes.length > 0);

const describe = ({ name }: Rke2Snapshot, leftovers: Leftover[]): string =>
  `${name} bears leftovers of Drover's that no upgrade accounts for: ${leftovers.map(({ what }) => what).join('; ')}.`;

/** For a cluster with no recorded holds: the one that a hand-back takes over. */
export function leftoversHold(snapshot: Rke2Snapshot): Hold | undefined {
  const leftovers = standing(snapshot, []);
  return leftovers.length > 0
    ? { id: LEFTOVERS_HOLD, description: describe(snapshot, leftovers), brake: true }
    : undefined;
}

function findingsFor(snapshot: Rke2Snapshot, holds: Hold[], { type }: Change, { steps }: StrategyPlan): Finding[] {
  const leftovers = standing(snapshot, holds);
  if (leftovers.length === 0) return [];
  // A paused planner lets no machine join or restart. The drain hooks stop only a restart.
  const stalls = leftovers.some(({ kind }) => kind === 'planner-pause' || (kind === 'drain-hooks' && type !== 'image'));
  const hint = `Restoring a snapshot from mid-roll brings them back. If no other Drover is at work on this cluster, lift them with "drover hand-back ${snapshot.name}".`;
  return [(stalls && steps.length > 0 ? blocker : warning)('LEFTOVERS', describe(snapshot, leftovers), hint)];
}

function liftNext(snapshot: Rke2Snapshot, { holds }: StepContext, handshakes: Handshake[]): Move | undefined {
  const [leftover] = findLeftovers(snapshot, holds, handshakes);
  if (!leftover) return undefined;
  const [write] = leftover.writes;
  if (!write)
    return { do: 'wait', message: "Waiting for Rancher to pass the Cluster's spec on to its planner.", soon: true };
  const key = `leftover ${leftover.kind} ${write.path}`;
  return { do: 'write', key, summary: `lift ${leftover.what}`, write, effect: 'harmless', repeatable: true };
}

const refusing = (finding: Finding): BoundStrategy => ({
  plan: () => ({ steps: [], findings: [finding] }),
  next: () => ({ do: 'fail', problem: { code: finding.code, message: finding.message, hint: finding.hint } }),
});

/** Makes any mechanism name leftovers in its plans, and lift them in a hand-back. `handshakes` are read only during one. */
export function withLeftovers(
  given: BoundStrategy | Finding,
  change: Change,
  snapshot: Rke2Snapshot,
  handshakes: Handshake[] | undefined,
): BoundStrategy | Finding {
  // A hand-back has to work on a cluster that cannot take the change of its intent.
  if (!('plan' in given) && !handshakes && !leftoversHold(snapshot)) return given;
  const strategy = 'plan' in given ? given : refusing(given);
  return {
    ...strategy,
    plan(history) {
      const plan = strategy.plan(history);
      return { ...plan, findings: [...plan.findings, ...findingsFor(snapshot, history.holds, change, plan)] };
    },
    next(step, context) {
      const lifting = isHandBack(step) ? liftNext(snapshot, context, handshakes ?? []) : undefined;
      if (lifting) return lifting;
      const isOnlyLeftovers = isHandBack(step) && context.holds.some(({ id }) => id === LEFTOVERS_HOLD);
      return isOnlyLeftovers ? { do: 'done', proved: [], lifted: [LEFTOVERS_HOLD] } : strategy.next(step, context);
    },
  };
}
