import type { Change } from '../../../../contract/changes.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import { orRefusing } from '../../../kit/strategy.js';
import { type BoundStrategy, type Hold, restoreOf, type Step, type StrategyPlan } from '../../../port/index.js';
import type { ApiWrite } from '../../client/writes.js';
import { type InPlaceMove, wait, write } from '../in-place/nodes.js';
import type { Handshake } from '../in-place/planner/handshake.js';
import { PASSING_ON } from '../in-place/planner/roll.js';
import type { Rke2Snapshot } from '../snapshot.js';
import { findLeftovers, type Leftover, LEFTOVERS_HOLD } from './find.js';

export const isHandBack = (step: Step): boolean => restoreOf(step)?.reason === 'hand-back';

/** A leftover that only Rancher's copy of the spec still shows is about to go, so it is left out. */
const standing = (snapshot: Rke2Snapshot, holds: Hold[]): Leftover[] =>
  findLeftovers(snapshot, holds).filter(({ writes }) => writes.length > 0);

const describe = ({ name }: Rke2Snapshot, leftovers: Leftover[]): string =>
  `${name} has settings of Drover's that no upgrade on record accounts for: ${leftovers.map(({ what }) => what).join('; ')}.`;

/** Gives the hold that a hand-back takes over on a cluster with no recorded holds. */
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
  // An image change takes a parked pool over, but a recycle needs it to scale.
  const stalling = ['planner-pause', ...(type === 'recycle' ? ['pool'] : type === 'image' ? [] : ['drain-hooks'])];
  const stalls = leftovers.some(({ kind }) => stalling.includes(kind));
  const hint = `This happens after restoring a snapshot that was taken during a roll. If no other Drover is at work on this cluster, lift them with "drover hand-back ${snapshot.name}".`;
  return [(stalls && steps.length > 0 ? blocker : warning)('LEFTOVERS', describe(snapshot, leftovers), hint)];
}

function liftNext(snapshot: Rke2Snapshot, holds: Hold[], handshakes: Handshake[] | undefined): InPlaceMove | undefined {
  const [leftover] = findLeftovers(snapshot, holds, handshakes);
  if (!leftover)
    return holds.some(({ id }) => id === LEFTOVERS_HOLD)
      ? { do: 'done', proved: [], lifted: [LEFTOVERS_HOLD] }
      : undefined;
  const [request] = leftover.writes;
  return request
    ? write(`leftover ${leftover.kind} ${request.path}`, `lift ${leftover.what}`, request)
    : wait(PASSING_ON);
}

/** Makes a strategy name leftovers in its plans, and lift them in a hand-back. `handshakes` are read only during one. */
export function withLeftovers<Write>(
  given: BoundStrategy<Write | ApiWrite> | Finding,
  change: Change,
  snapshot: Rke2Snapshot,
  handshakes: Handshake[] | undefined,
): BoundStrategy<Write | ApiWrite> | Finding {
  // A hand-back has to work on a cluster that cannot take the change of its intent.
  if (!('plan' in given) && !handshakes && !leftoversHold(snapshot)) return given;
  const strategy = orRefusing(given);
  return {
    ...strategy,
    plan(history) {
      const plan = strategy.plan(history);
      return { ...plan, findings: [...plan.findings, ...findingsFor(snapshot, history.holds, change, plan)] };
    },
    next: (step, context) =>
      (isHandBack(step) ? liftNext(snapshot, context.holds, handshakes) : undefined) ?? strategy.next(step, context),
  };
}
