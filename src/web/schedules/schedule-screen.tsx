import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Schedule } from '../../contract/campaign.js';
import { get, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { CampaignList } from '../campaigns/campaign-list.js';
import { Card, Facts, Heading, Missing } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Situation } from '../ui/notice.js';
import { Table } from '../ui/table.js';
import { inViewerZone, When } from '../ui/time.js';
import { DriftCard } from './drift-card.js';
import { describeSchedule } from './read-schedule.js';

function ScheduleView({ schedule }: { schedule: Schedule }): ReactNode {
  const { name, window, waves, nextRun, problem, runs, set, submittedAt, submittedBy } = schedule;
  const idle = runs.filter(({ campaign }) => !campaign);
  return (
    <>
      <Heading title={name} about={`Schedule · ${describeSchedule(schedule)}`} />
      <Situation status="waiting" problem={problem} waitingOn={null} />
      <div className="card">
        <Facts
          facts={{
            'Next run': nextRun ? <When at={nextRun} /> : 'None in sight',
            Window: <Link to="/calendar">{window}</Link>,
            Waves: waves.map((wave) => wave.name).join(' → '),
            Set: set,
            Submitted: (
              <>
                <When at={submittedAt} /> by {submittedBy.name}
              </>
            ),
          }}
        />
      </div>
      <DriftCard name={name} />
      <CampaignList schedule={name} howToStart={`One starts at each opening of window ${window}.`} />
      {idle.length > 0 && (
        <Card title="Openings that started no campaign">
          <Table
            rows={idle}
            keyOf={({ opening }) => opening}
            columns={{
              Opening: ({ opening }) => <When at={opening} />,
              Why: (run) => inViewerZone(run.problem?.message ?? ''),
            }}
          />
        </Card>
      )}
    </>
  );
}

export function ScheduleScreen(): ReactNode {
  const path = itemPath('schedules', useParams().name ?? '');
  const live = useLive(path, () => get<Schedule>(path), 10_000);
  if (live.error?.status === 404) return <Missing noun="schedule" to="/schedules" link="See all schedules" />;
  return (
    <>
      {!live.data && live.error && <Heading title="Schedule" about={<Link to="/schedules">See all schedules</Link>} />}
      <Loaded live={live}>{(schedule) => <ScheduleView schedule={schedule} />}</Loaded>
    </>
  );
}
