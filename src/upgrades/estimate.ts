import type { Estimate } from '../contract/plan.js';
import { rolloutOf } from '../contract/rollout.js';
import { iso } from '../platform/clock.js';
import type { Step } from '../providers/port.js';
import type { Outlook } from './rules.js';

const USUAL_MINUTES: Partial<Record<Step['kind'], number>> = { 'control-plane': 45, node: 10, group: 30 };

export function plainEstimate({ intent, steps }: Outlook, now: number): Estimate {
  const { soakMs } = rolloutOf(intent);
  const ms = steps.reduce(
    (sum, { kind }) => sum + (USUAL_MINUTES[kind] ?? 0) * 60_000 + (kind === 'node' ? soakMs : 0),
    0,
  );
  const start = Math.max(now, Date.parse(intent.notBefore ?? iso(now)));
  return { seconds: Math.round(ms / 1000), start: iso(start), end: iso(start + ms), windows: null };
}
