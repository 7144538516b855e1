import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { FreezeAnswer, WindowAnswer } from '../../contract/calendar.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { getAll, getOpen, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { Card, Empty, Heading } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Status } from '../ui/status.js';
import { Table } from '../ui/table.js';
import { formatSpan, viewerZone, When } from '../ui/time.js';
import { plural, sentence } from '../ui/words.js';
import { EmergencyStop, FreezeNotices, LiftFreeze, scopeOf } from './freezes.js';
import { Week } from './week.js';

function Period({ start, end }: { start: string; end: string | null }): ReactNode {
  return (
    <>
      <When at={start} />
      <small>until {end ? <When at={end} /> : 'it is lifted'}</small>
    </>
  );
}

function ruleOf({ cron, duration, days, start, end, every }: WindowAnswer): string {
  const rule = cron ? `${cron} for ${duration}` : `${days?.map(sentence).join(', ') ?? 'Daily'} ${start}–${end}`;
  return every && every.weeks > 1 ? `${rule}, every ${every.weeks} weeks` : rule;
}

function Windows({ windows }: { windows: WindowAnswer[] }): ReactNode {
  if (windows.length === 0)
    return (
      <Empty title="No windows">
        Upgrades may start at any time. Add a window with <code>drover apply -f window.yaml</code>.
      </Empty>
    );
  return (
    <Table
      rows={windows}
      keyOf={({ name }) => name}
      columns={{
        Window: ({ name, clusters }) => (
          <>
            <strong>{name}</strong>
            <small>{clusters ? `applies to ${scopeOf(clusters)}` : 'for upgrades that name it'}</small>
          </>
        ),
        Status: ({ open }) => <Status status={open ? 'open' : 'closed'} />,
        Rule: (window) => (
          <>
            {ruleOf(window)}
            <small>{window.timezone}</small>
          </>
        ),
        Opening: ({ next }) => (next ? <Period {...next} /> : 'None in sight'),
      }}
    />
  );
}

function Freezes({ freezes, onChange }: { freezes: FreezeAnswer[]; onChange: () => void }): ReactNode {
  if (freezes.length === 0) return <Empty title="No freeze is active or ahead" />;
  return (
    <Table
      rows={freezes}
      keyOf={({ name }) => name}
      columns={{
        Freeze: ({ name, clusters }) => (
          <>
            <strong>{name}</strong>
            <small>covers {scopeOf(clusters)}</small>
          </>
        ),
        Status: ({ status }) => <Status status={status} />,
        From: ({ from, to }) => <Period start={from} end={to} />,
        Reason: (freeze) => (
          <div className="row spread">
            <span>{freeze.reason}</span>
            <LiftFreeze freeze={freeze} onChange={onChange} />
          </div>
        ),
      }}
    />
  );
}

function Forecasts({ upgrades }: { upgrades: Upgrade[] }): ReactNode {
  if (upgrades.length === 0) return <Empty title="No upgrade is under way or waiting" />;
  return (
    <Table
      rows={upgrades}
      keyOf={({ id }) => id}
      columns={{
        Upgrade: ({ id, cluster, summary }) => (
          <>
            <Link className="strong" to={itemPath('upgrades', id)}>
              {cluster.name}
            </Link>
            <small>{sentence(summary)}</small>
          </>
        ),
        Status: ({ status }) => <Status status={status} />,
        'Next steps': ({ estimate }) =>
          estimate?.start && estimate.end ? (
            <Period start={estimate.start} end={estimate.end} />
          ) : (
            <span className="muted">Not known</span>
          ),
        'Work left': ({ estimate }) =>
          estimate &&
          `${formatSpan(estimate.seconds * 1000)}${estimate.windows ? ` in ${plural(estimate.windows, 'opening')}` : ''}`,
      }}
    />
  );
}

const readCalendar = (): Promise<[WindowAnswer[], FreezeAnswer[], Upgrade[]]> =>
  Promise.all([
    getAll<WindowAnswer>('/windows'),
    getAll<FreezeAnswer>('/freezes'),
    getOpen<Upgrade>('/upgrades', ({ id }) => id),
  ]);

export function CalendarScreen(): ReactNode {
  const live = useLive('calendar', readCalendar, 5000);
  return (
    <>
      <Heading title="Calendar" about={`Times are in your zone, ${viewerZone()}.`}>
        <EmergencyStop onChange={live.refresh} />
      </Heading>
      <Loaded live={live}>
        {([windows, freezes, upgrades]) => (
          <div className="stack calendar">
            <FreezeNotices freezes={freezes} />
            <Week windows={windows} freezes={freezes} upgrades={upgrades} />
            <Card title="Windows">
              <Windows windows={windows} />
            </Card>
            <Card title="Freezes">
              <Freezes freezes={freezes.filter(({ status }) => status !== 'over')} onChange={live.refresh} />
            </Card>
            <Card title="Forecast rollouts">
              <Forecasts upgrades={upgrades} />
            </Card>
          </div>
        )}
      </Loaded>
    </>
  );
}
