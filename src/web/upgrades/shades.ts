import type { FreezeAnswer, WindowAnswer } from '../../contract/calendar.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { matchesCluster } from '../../platform/patterns.js';
import { getAll } from '../api/client.js';
import { describeSpan, openingsOf, spanOfFreeze } from '../calendar/read-calendar.js';
import type { Bar, Span } from '../ui/chart.js';
import { HOUR } from '../ui/time.js';

const overlaps = (these: Span[], those: Span[]): Span[] =>
  these
    .flatMap((a) => those.map((b) => ({ start: Math.max(a.start, b.start), end: Math.min(a.end, b.end) })))
    .filter(({ start, end }) => start < end);

/** Finds when this upgrade's windows are open and its cluster is frozen, by the calendar as it stands. */
export async function readShades({ cluster, intent, submittedAt, endedAt, estimate }: Upgrade): Promise<Bar[]> {
  const start = Date.parse(submittedAt);
  const last = endedAt ? Date.parse(endedAt) : Math.max(Date.now(), Date.parse(estimate?.end ?? submittedAt));
  // The timeline runs a little past the last thing on it, and grows until the next read.
  const shown = { start, end: last + (last - start) / 10 + HOUR };
  const [windows, freezes] = await Promise.all([getAll<WindowAnswer>('/windows'), getAll<FreezeAnswer>('/freezes')]);
  // The intent's window must be open, and so must one of those that list the cluster.
  const conditions = [
    windows.filter(({ name }) => name === intent.window),
    windows.filter(({ clusters = [] }) => matchesCluster(clusters, cluster)),
  ].filter((group) => group.length > 0);
  const [first = [], second] = await Promise.all(
    conditions.map(async (group) => (await Promise.all(group.map((one) => openingsOf(one, shown)))).flat()),
  );
  return [
    ...(second ? overlaps(first, second) : first).map((span) => ({
      ...span,
      kind: 'window',
      title: `Window open: ${describeSpan(span)}`,
    })),
    ...freezes
      .filter(({ clusters }) => matchesCluster(clusters, cluster))
      .map((freeze) => ({ ...spanOfFreeze(freeze), kind: 'freeze', title: `Freeze ${freeze.name}: ${freeze.reason}` })),
  ];
}
