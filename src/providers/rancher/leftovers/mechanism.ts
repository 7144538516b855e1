import type { Change } from '../../../contract/changes.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import type { Hold, Mechanism, MechanismPlan, Move, Restore, Step, StepContext } from '../../port.js';
import type { Handshake } from '../in-place/planner/handshake.js';
import type { Reading } from '../reading.js';
import { findLeftovers, type Leftover, LEFTOVERS_HOLD } from './find.js';

export const isHandBack = ({ kind, data }: Step): boolean =>
  kind === 'restore' && (data as Restore).reason === 'hand-back';

/** Those that only Rancher's copy still shows are on their way out. */
const standing = (reading: Reading, holds: Hold[]): Leftover[] =>
  findLeftovers(reading, holds).filter(({ writes }) => writes.length > 0);

const describe = ({ name }: Reading, leftovers: Leftover[]): string =>
  `${name} bears leftovers of Drover's that no upgrade accounts for: ${leftovers.map(({ what }) => what).join('; ')}.`;

/** For a cluster with no recorded holds: the one that a hand-back takes over. */
export function leftoversHold(reading: Reading): Hold | undefined {
  const leftovers = standing(reading, []);
  return leftovers.length > 0
    ? { id: LEFTOVERS_HOLD, description: describe(reading, leftovers), brake: true }
    : undefined;
}

function findingsFor(reading: Reading, holds: Hold[], { type }: Change, { steps }: MechanismPlan): Finding[] {
  const leftovers = standing(reading, holds);
  if (leftovers.length === 0) return [];
  // A paused planner lets no machine join or restart. The drain hooks stop only a restart.
  const stalls = leftovers.some(({ kind }) => kind === 'planner-pause' || (kind === 'drain-hooks' && type !== 'image'));
  const hint = `Restoring a snapshot from mid-roll brings them back. If no other Drover is at work on this cluster, lift them with "drover hand-back ${reading.name}".`;
  return [(stalls && steps.length > 0 ? blocker : warning)('LEFTOVERS', describe(reading, leftovers), hint)];
}

function liftNext(reading: Reading, { holds }: StepContext, handshakes: Handshake[]): Move | undefined {
  const [leftover] = findLeftovers(reading, holds, handshakes);
  if (!leftover) return undefined;
  const [write] = leftover.writes;
  if (!write)
    return { do: 'wait', message: "Waiting for Rancher to pass the Cluster's spec on to its planner.", soon: true };
  const key = `leftover ${leftover.kind} ${write.path}`;
  return { do: 'write', key, summary: `lift ${leftover.what}`, write, effect: 'harmless', repeatable: true };
}

const refusing = (finding: Finding): Mechanism => ({
  plan: () => ({ steps: [], findings: [finding] }),
  next: () => ({ do: 'fail', problem: { code: finding.code, message: finding.message, hint: finding.hint } }),
});

/** Makes any mechanism name leftovers in its plans, and lift them in a hand-back. `handshakes` are read only during one. */
export function withLeftovers(
  given: Mechanism | Finding,
  change: Change,
  reading: Reading,
  handshakes: Handshake[] | undefined,
): Mechanism | Finding {
  // A hand-back has to work on a cluster that cannot take the change of its intent.
  if (!('plan' in given) && !handshakes && !leftoversHold(reading)) return given;
  const mechanism = 'plan' in given ? given : refusing(given);
  return {
    ...mechanism,
    plan(history) {
      const plan = mechanism.plan(history);
      return { ...plan, findings: [...plan.findings, ...findingsFor(reading, history.holds, change, plan)] };
    },
    next(step, context) {
      const lifting = isHandBack(step) ? liftNext(reading, context, handshakes ?? []) : undefined;
      if (lifting) return lifting;
      const isOnlyLeftovers = isHandBack(step) && context.holds.some(({ id }) => id === LEFTOVERS_HOLD);
      return isOnlyLeftovers ? { do: 'done', proved: [], lifted: [LEFTOVERS_HOLD] } : mechanism.next(step, context);
    },
  };
}
