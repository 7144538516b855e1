import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import type { FreezeAnswer, WindowAnswer } from '../../contract/calendar.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { type Bar, Chart, type Lane, Legend, type Span } from '../ui/chart.js';
import { Icon } from '../ui/icon.js';
import { Card, Empty } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { formatDay, useNow } from '../ui/time.js';
import { plural } from '../ui/words.js';
import { describeSpan, openingsOf, overlap, spanOf, spanOfFreeze } from './read-calendar.js';

const DAYS = 7;
const MOST_WEEKS_AWAY = 520;
/** A longer list of times is folded. */
const MOST_UNFOLDED = 14;

/** Days are counted in the viewer's zone, so that a day with a clock change is as long as it really is. */
function midnight(daysFromToday: number): number {
  const today = new Date();
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() + daysFromToday).getTime();
}

const barOf = (kind: string, name: string, span: Span): Bar => ({
  ...span,
  kind,
  title: `${name}: ${describeSpan(span)}`,
});

function forecastLane({ id, cluster, estimate }: Upgrade): Lane {
  const { start, end } = estimate ?? {};
  return {
    key: id,
    label: <Link to={itemPath('upgrades', id)}>{cluster.name}</Link>,
    note: 'rollout',
    bars: start && end ? [barOf('forecast', cluster.name, spanOf({ start, end }))] : [],
  };
}

/** Spells out a lane of the chart, whose bars only a mouse can ask. */
function Times({ lane: { label, note, bars } }: { lane: Lane }): ReactNode {
  const list = (
    <ul className="times">
      {bars.map((bar) => (
        <li key={bar.start}>{describeSpan(bar)}</li>
      ))}
      {bars.length === 0 && <li className="muted">It does not open in these seven days.</li>}
    </ul>
  );
  return (
    <div className="pool lane-times">
      <h3>
        {label}
        <small>{note}</small>
      </h3>
      {bars.length > MOST_UNFOLDED ? (
        <details>
          <summary>{plural(bars.length, 'opening')}</summary>
          {list}
        </details>
      ) : (
        list
      )}
    </div>
  );
}

interface WeekProps {
  windows: WindowAnswer[];
  freezes: FreezeAnswer[];
  upgrades: Upgrade[];
}

export function Week({ windows, freezes, upgrades }: WeekProps): ReactNode {
  const [params, setParams] = useSearchParams();
  const asked = Math.trunc(Number(params.get('week')));
  const week = Math.abs(asked) <= MOST_WEEKS_AWAY ? asked : 0;
  const now = useNow(30_000);
  const days = Array.from({ length: DAYS }, (_, day) => midnight(week * DAYS + day));
  const span = { start: midnight(week * DAYS), end: midnight((week + 1) * DAYS) };
  const windowLanes = useLive(
    `${span.start} ${windows.map(({ name, updatedAt }) => name + updatedAt).join()}`,
    () =>
      Promise.all(
        windows.map(async (window): Promise<Lane> => ({
          key: `window ${window.name}`,
          label: <span>{window.name}</span>,
          note: 'window',
          bars: (await openingsOf(window, span)).map((opening) => barOf('window', window.name, opening)),
        })),
      ),
    300_000,
  );
  const others = [
    ...freezes.map((freeze) => ({
      key: `freeze ${freeze.name}`,
      label: <span>{freeze.name}</span>,
      note: 'freeze',
      bars: [barOf('freeze', freeze.name, spanOfFreeze(freeze))],
    })),
    ...upgrades.map(forecastLane),
  ].filter(({ bars }) => bars.some((bar) => overlap(bar, span)));
  const go = (to: number): void => setParams(to === 0 ? {} : { week: String(to) });
  const aside = (
    <>
      <Legend kinds={Object.entries({ window: 'Window open', freeze: 'Freeze', forecast: 'Forecast rollout' })} />
      <div className="segments">
        <button aria-label="The week before" onClick={() => go(week - 1)}>
          <Icon name="left" />
        </button>
        <button onClick={() => go(0)}>Today</button>
        <button aria-label="The week after" onClick={() => go(week + 1)}>
          <Icon name="right" />
        </button>
      </div>
    </>
  );
  const ticks = days.map((at) => ({ at, label: formatDay(at) }));
  return (
    <Card title={`${formatDay(span.start)} – ${formatDay(span.end - 1)}`} aside={aside}>
      <Loaded live={windowLanes}>
        {(lanes) =>
          lanes.length + others.length > 0 ? (
            <>
              <div className="week">
                <Chart span={span} ticks={ticks} lanes={[...lanes, ...others]} now={now} />
              </div>
              {[...lanes, ...others].map((lane) => (
                <Times key={lane.key} lane={lane} />
              ))}
            </>
          ) : (
            <Empty title="Nothing in these seven days" />
          )
        }
      </Loaded>
    </Card>
  );
}
