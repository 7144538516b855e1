import { DroverError } from '../contract/errors.js';
import { type Intent, isOverride } from '../contract/intent.js';
import { rolloutOf } from '../contract/rollout.js';
import type { RevertBody } from '../contract/upgrade.js';
import { canonicalJson } from '../platform/json.js';
import { changedNothing, stoppedShort, type UpgradeState } from './domain/state.js';

/** Whether an earlier revert already is what this request asks for. One that accepts more, or sets another rollout, takes its place. */
export function answers(earlier: UpgradeState, { accept = [], rollout }: RevertBody): boolean {
  if (earlier.ended) return !stoppedShort(earlier);
  const hasRollout = !rollout || canonicalJson(rolloutOf({ rollout })) === canonicalJson(rolloutOf(earlier.intent));
  return hasRollout && accept.every((code) => earlier.intent.accept?.includes(code));
}

/** The intent that takes an upgrade back. `replaced` is a revert of it that is still open. */
export function revertIntent(state: UpgradeState, body: RevertBody, replaced: UpgradeState | undefined): Intent {
  const isUntouched = !state.tenure || (changedNothing(state) && !replaced);
  if (isUntouched || !state.undo) {
    const why = isUntouched ? 'it has changed nothing' : 'there is no way back from this kind of change';
    throw new DroverError('invalid', 'NO_WAY_BACK', `Upgrade ${state.id} cannot be reverted: ${why}.`);
  }
  const { change, pools } = state.undo;
  // The upgrade's rollout settings are not inherited, since a timeout among them may be what halted it.
  const { reason = replaced?.intent.reason, rollout = replaced?.intent.rollout, accept: more = [] } = body;
  const { ticket, window } = state.intent;
  // Going back bears the same risks. Overriding the calendar is a decision of its own.
  const inherited = (replaced ?? state).intent.accept?.filter((code) => !isOverride(code));
  return {
    cluster: `${state.cluster.connection}:${state.cluster.id}`,
    change,
    pools,
    ticket,
    window,
    rollout,
    accept: more.length > 0 ? [...new Set([...(inherited ?? []), ...more])] : inherited,
    supersedes: replaced?.id ?? (state.ended ? undefined : state.id),
    reason: reason ?? `Revert of ${state.id}`,
  };
}
