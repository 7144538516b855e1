import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Schedule } from '../../contract/campaign.js';
import { getAll, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { Icon } from '../ui/icon.js';
import { Card, Empty, Heading } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Table } from '../ui/table.js';
import { inViewerZone, When } from '../ui/time.js';
import { countDrift, describeSchedule, useDrift } from './read-schedule.js';

function DriftCount({ name }: { name: string }): ReactNode {
  const { data, error } = useDrift(name);
  if (error || !data) return <span className="muted">{error?.message ?? 'Reading…'}</span>;
  const isGood = data.problems.length === 0 && data.items.length > 0 && data.items.every(({ matches }) => matches);
  return (
    <p className={isGood ? 'remark good' : 'remark warn'}>
      <Icon name={isGood ? 'check' : 'alert'} />
      {countDrift(data)}
      {data.problems.length > 0 && ' · some clusters may be missing'}
    </p>
  );
}

function LastRun({ schedule: { runs } }: { schedule: Schedule }): ReactNode {
  const [last] = runs;
  if (!last) return <span className="muted">None yet</span>;
  const when = <When at={last.opening} />;
  if (last.campaign) return <Link to={itemPath('campaigns', last.campaign)}>{when}</Link>;
  return (
    <>
      {when}
      <small>{inViewerZone(last.problem?.message ?? 'It started no campaign.')}</small>
    </>
  );
}

const COLUMNS: Record<string, (schedule: Schedule) => ReactNode> = {
  Schedule: (schedule) => (
    <>
      <Link className="strong" to={itemPath('schedules', schedule.name)}>
        {schedule.name}
      </Link>
      <small>{describeSchedule(schedule)}</small>
    </>
  ),
  Drift: ({ name }) => <DriftCount name={name} />,
  'Next run': ({ nextRun, window, problem }) => (
    <>
      {nextRun ? <When at={nextRun} /> : 'None in sight'}
      <small>{problem ? inViewerZone(problem.message) : `Window ${window}`}</small>
    </>
  ),
  'Last run': (schedule) => <LastRun schedule={schedule} />,
};

export function SchedulesScreen(): ReactNode {
  const live = useLive('schedules', () => getAll<Schedule>('/schedules'), 10_000);
  return (
    <>
      <Heading title="Schedules" about="What the fleet should run, and which clusters fall short of it." />
      <Card title="All schedules">
        <Loaded live={live}>
          {(schedules) =>
            schedules.length > 0 ? (
              <Table rows={schedules} keyOf={({ name }) => name} columns={COLUMNS} />
            ) : (
              <Empty title="No schedules yet">
                Make one with <code>drover apply -f schedule.yaml</code>.
              </Empty>
            )
          }
        </Loaded>
      </Card>
    </>
  );
}
