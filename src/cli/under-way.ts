import type { Upgrade } from '../contract/upgrade.js';

/** An upgrade that may start within this time could meet a Terraform run that starts now. */
const NEAR_MS = 2 * 3_600_000;
const CALENDAR_WAITS = ['NOT_BEFORE', 'WINDOW', 'FREEZE'];

export function startsMuchLater({ status, waitingOn, progress, nodes, holds }: Upgrade): boolean {
  const untouched = progress.done === 0 && holds.length === 0 && nodes.every((node) => node.status === 'pending');
  if (status !== 'waiting' || !untouched || !waitingOn?.until) return false;
  return CALENDAR_WAITS.includes(waitingOn.reason) && Date.parse(waitingOn.until) - Date.now() > NEAR_MS;
}
