import { listSome } from '../../contract/nearest.js';
import { type Finding, warning } from '../../contract/problem.js';
import type { NodeId, Step } from '../../providers/port/index.js';
import { onlyRestores } from '../domain/taken-down.js';

/** The findings that tell of a wait for an approval or for the calendar. */
const WAITS = ['APPROVAL_REQUIRED', 'OUTSIDE_WINDOW', 'FROZEN'];

/** Says which part of a revert runs at once. If that is all of it, the warnings of a wait would be untrue. */
export function withRestoring(findings: Finding[], steps: Step[], restores: NodeId[] | undefined): Finding[] {
  if (!restores) return findings;
  const names = listSome(steps.flatMap(({ node, name }) => (node && restores.includes(node) ? name : [])));
  const message = `The upgrade left ${names} down. That is put right at once, under the upgrade's own approval, whatever the windows and freezes say.`;
  if (onlyRestores(steps, restores))
    return [warning('RESTORES_AT_ONCE', message, ''), ...findings.filter(({ code }) => !WAITS.includes(code))];
  const hint = 'The other nodes are serving, so they wait for approval, windows and freezes like any upgrade.';
  return [warning('RESTORES_AT_ONCE', message, hint), ...findings];
}
