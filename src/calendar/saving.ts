import { cronWarnings, type Freeze, type FreezeDocument, type Window } from '../contract/calendar.js';
import { type Caller, hasRole } from '../contract/caller.js';
import type { DocumentPlan } from '../contract/diff.js';
import { invalidField } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { warning } from '../contract/problem.js';
import { iso } from '../platform/clock.js';
import { diffOf, hasSameTerms, needing, setAfterSaving } from '../platform/diff.js';
import { nextOccurrence } from './occurrences.js';
import { reachRefusal } from './reach.js';

/** Says what saving a window or a freeze comes to. A plan shows it, and a PUT carries it out. */
export interface Saving<Document> extends DocumentPlan {
  document: Document;
}

export type GivenFreeze = Omit<Freeze, 'from'> & Pick<FreezeDocument, 'from'>;

function saving<Document extends Window | Freeze>(
  kind: 'Window' | 'Freeze',
  wanted: Document,
  standing: Document | undefined,
  caller: Caller,
): Saving<Document> {
  const what = `${kind} ${wanted.name}`;
  const document = { ...wanted, set: setAfterSaving(kind, standing, wanted) };
  const hidden = standing && reachRefusal(caller, what, standing.clusters);
  // Joining a set lets a later prune delete it, so that takes the rights that deleting takes.
  const mayJoin = hasRole(caller, 'admin') && !hidden;
  if (standing && hasSameTerms(standing, wanted) && (document.set === standing.set || !mayJoin)) {
    const message = `${what} was saved without a set, and does not join set ${document.set}.`;
    return {
      document: standing,
      diff: { action: 'unchanged', fields: [], ...needing('operator', caller, `Applying ${what}`) },
      findings:
        document.set === standing.set ? [] : [warning('NOT_IN_SET', message, 'It joins once an admin applies it.')],
    };
  }
  // Shortening a freeze overrides it, just as accepting FROZEN does.
  const role = kind === 'Freeze' && !standing ? 'operator' : 'admin';
  const { needs, refusal } = needing(role, caller, standing ? `${what} exists, and changing it` : `Creating ${what}`);
  const { action, fields } = diffOf(standing, document);
  const outOfReach = hidden ?? reachRefusal(caller, what, wanted.clusters);
  return {
    document,
    diff: { action, fields: hidden ? [] : fields, needs, refusal: outOfReach ?? refusal },
    findings: [],
  };
}

export function savingWindow(
  window: Window,
  standing: Window | undefined,
  caller: Caller,
  now: number,
): Saving<Window> {
  if (!nextOccurrence(window, now)) {
    const message = `${shown(window.cron)} matches no date in the weeks of ${shown(window.every)}, so the window would never open.`;
    throw invalidField('INVALID_INPUT', '/every', message);
  }
  const result = saving('Window', window, standing, caller);
  return { ...result, findings: [...result.findings, ...cronWarnings(window)] };
}

/** A freeze without `from` begins now. Saved again it keeps its beginning, unless it was over and is to stand anew. */
function beginningOf({ to }: GivenFreeze, earlier: Freeze | undefined, now: number): string {
  if (!earlier || Date.parse(earlier.from) > now) return iso(now);
  const wasOver = earlier.to !== undefined && Date.parse(earlier.to) <= now;
  return wasOver && to !== earlier.to ? iso(now) : earlier.from;
}

export function savingFreeze(
  given: GivenFreeze,
  standing: Freeze | undefined,
  caller: Caller,
  now: number,
): Saving<Freeze> {
  const { name, to, from = beginningOf(given, standing, now) } = given;
  if (to && Date.parse(to) <= Date.parse(from))
    throw invalidField('INVALID_INPUT', '/to', `${to} has already passed, so nothing would be frozen.`);
  const result = saving('Freeze', { ...given, from }, standing, caller);
  if (!to || Date.parse(to) > now) return result;
  const over = warning('FREEZE_OVER', `Freeze ${name} ended at ${to}.`, 'Check its dates, or delete it.');
  return { ...result, findings: [...result.findings, over] };
}
