import { type ReactNode, useState } from 'react';
import type { Upgrade } from '../../contract/upgrade.js';
import { useLive } from '../api/use-live.js';
import { describeSpan, spanOf } from '../calendar/read-calendar.js';
import { Chart, type Lane, Legend, type Span } from '../ui/chart.js';
import { Check } from '../ui/fields.js';
import { Card, Empty } from '../ui/layout.js';
import { NodeName } from '../ui/node-name.js';
import {
  DAY,
  formatDay,
  formatDayAndMinute,
  formatMinute,
  formatSecond,
  formatSpan,
  HOUR,
  MINUTE,
  useNow,
} from '../ui/time.js';
import { readShades } from './shades.js';
import type { Phase, StepHistory } from './steps.js';

const PHASES: Record<Phase, string> = { drain: 'Drain', provider: 'Provider', soak: 'Soak', failed: 'Failed' };
const MOST_TICKS = 7;
const TICK_GAPS = [
  ...[1, 2, 5, 10, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 7, 14].map((days) => days * DAY),
];

function ticksOf({ start, end }: Span): { at: number; label: string }[] {
  const least = (end - start) / MOST_TICKS;
  const gap = TICK_GAPS.find((one) => one >= least) ?? Math.ceil(least / DAY) * DAY;
  const format =
    gap < MINUTE ? formatSecond : gap < 6 * HOUR ? formatMinute : gap < DAY ? formatDayAndMinute : formatDay;
  const offset = new Date(start).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let at = Math.ceil((start - offset) / gap) * gap + offset; at < end; at += gap)
    ticks.push({ at, label: format(at) });
  return ticks;
}

function laneOf({ key, name, phases }: StepHistory, now: number): Lane {
  const bars = phases.map(({ phase, start, end = Math.max(start, now) }) => ({
    kind: phase,
    start,
    end,
    title: `${PHASES[phase]}: ${formatSpan(end - start)}, from ${formatSecond(start)}`,
  }));
  const took = bars.reduce((sum, { start, end }) => sum + end - start, 0);
  return {
    key,
    label: <NodeName name={name} />,
    note: bars.length > 0 ? formatSpan(took) : undefined,
    // A step with no soak ends a moment after its proof.
    bars: bars.filter(({ kind, start, end }) => kind !== 'soak' || end - start >= 500),
  };
}

export function Timeline({ upgrade, steps }: { upgrade: Upgrade; steps: StepHistory[] }): ReactNode {
  const clock = useNow();
  const now = upgrade.endedAt ? Date.parse(upgrade.endedAt) : clock;
  const { data: shades = [] } = useLive(upgrade.id, () => readShades(upgrade), 30_000);
  const [wantsForecast, setWantsForecast] = useState<boolean>();
  const startOf = ({ phases }: StepHistory): number => phases[0]?.start ?? Number.MAX_SAFE_INTEGER;
  const lanes = steps.toSorted((a, b) => startOf(a) - startOf(b)).map((step) => laneOf(step, now));
  const bars = lanes.flatMap((lane) => lane.bars);
  const { start: from, end: to } = upgrade.estimate ?? {};
  const forecast = from && to && !upgrade.endedAt ? spanOf({ start: from, end: to }) : undefined;
  const waitsLong = forecast && upgrade.status === 'waiting' && forecast.start > now + 10 * MINUTE;
  const showsForecast = forecast && (wantsForecast ?? waitsLong);
  if (showsForecast)
    lanes.push({
      key: 'forecast',
      label: <span className="muted">The steps that are left</span>,
      bars: [{ ...forecast, kind: 'forecast', title: `Forecast: ${describeSpan(forecast)}` }],
    });
  const start = Math.min(now, ...bars.map((bar) => bar.start));
  const length = Math.max((showsForecast ? forecast.end : now) - start, 5000);
  const span = { start: start - length * 0.01, end: start + length * (upgrade.endedAt ? 1.01 : 1.08) };
  const drawn = [
    ...lanes.flatMap((lane) => lane.bars),
    ...shades.filter((one) => one.end > span.start && one.start < span.end),
  ];
  const kinds = Object.entries({ ...PHASES, forecast: 'Forecast', window: 'Window open', freeze: 'Freeze' }).filter(
    ([kind]) => ['drain', 'provider', 'soak'].includes(kind) || drawn.some((bar) => bar.kind === kind),
  );
  const aside = (
    <>
      <Legend kinds={kinds} />
      {forecast && <Check label="Show the forecast" checked={!!showsForecast} onChange={setWantsForecast} />}
    </>
  );
  return (
    <Card title="Timeline" aside={aside}>
      {bars.length > 0 || showsForecast ? (
        <Chart
          span={span}
          ticks={ticksOf(span)}
          lanes={lanes}
          shades={shades}
          now={upgrade.endedAt ? undefined : now}
        />
      ) : (
        <Empty title={upgrade.endedAt ? 'No step was started' : 'No step has started yet'} />
      )}
    </Card>
  );
}
