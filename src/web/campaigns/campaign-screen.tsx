import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Campaign, CampaignWave } from '../../contract/campaign.js';
import { get, itemPath, send } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { clusterAddress } from '../fleet/cluster-address.js';
import { type Command, commandOf, Commands } from '../ui/confirm.js';
import { Card, Facts, Heading, Missing } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Findings, Situation } from '../ui/notice.js';
import { lookOf, Progress, Status } from '../ui/status.js';
import { Terms } from '../ui/terms.js';
import { When } from '../ui/time.js';
import { plural, providerName, sentence } from '../ui/words.js';

function rulesOf({ summary, concurrency, soak, approval, approvedBy }: CampaignWave): string {
  const approving = approvedBy ? `approved by ${approvedBy.name}` : approval === 'required' && 'needs approval';
  return [sentence(summary), `${concurrency} at a time`, soak !== '0s' && `soaks ${soak}`, approving]
    .filter(Boolean)
    .join(' · ');
}

function Wave({ wave, number }: { wave: CampaignWave; number: number }): ReactNode {
  return (
    <li className={lookOf(wave.status)[0]}>
      <span className="number">{number}</span>
      <Card
        title={wave.name}
        aside={
          <>
            <span className="muted">{rulesOf(wave)}</span>
            <Status status={wave.status} />
          </>
        }
      >
        <div className="stack tight">
          {wave.approvable && <Terms terms={wave.terms.filter(({ name }) => name !== 'Clusters')} />}
          <ul className="tiles">
            {wave.clusters.map(({ cluster, status, upgrade, progress }) => (
              <li key={clusterAddress(cluster)} className={`tile ${lookOf(status)[0]}`}>
                <div className="row spread">
                  {upgrade ? (
                    <Link className="strong" to={itemPath('upgrades', upgrade)}>
                      {cluster.name}
                    </Link>
                  ) : (
                    <strong>{cluster.name}</strong>
                  )}
                  <Status status={status} />
                </div>
                {progress ? (
                  <Progress {...progress} unit="step" status={status} />
                ) : (
                  <small>{providerName(cluster.provider)} · not started</small>
                )}
              </li>
            ))}
          </ul>
        </div>
        {wave.clusters.length === 0 && <p className="muted">No cluster is in this wave.</p>}
        {wave.leftOut.length > 0 && (
          <details>
            <summary>{plural(wave.leftOut.length, 'cluster')} left out</summary>
            {wave.leftOut.map(({ cluster, reason }) => (
              <p key={clusterAddress(cluster)}>
                <strong>{cluster.name}</strong> {reason.message} <span className="muted">{reason.hint}</span>
              </p>
            ))}
          </details>
        )}
      </Card>
    </li>
  );
}

/** An approval names its wave, so that it cannot fall on another than the one that was shown. */
function commandsOf({ name, actions, waves }: Campaign, onChange: () => void): Command[] {
  const current = waves.find(({ status }) => status !== 'done');
  return actions.map((action) => {
    const wave = action.name === 'approve' ? current : undefined;
    const run: Command['run'] = (body) =>
      send('POST', `${itemPath('campaigns', name)}/${action.name}`, { ...body, wave: wave?.name }).finally(onChange);
    return { ...commandOf(action, `campaign ${name}`, run), terms: wave?.terms };
  });
}

export function CampaignScreen(): ReactNode {
  const path = itemPath('campaigns', useParams().name ?? '');
  const live = useLive(path, () => get<Campaign>(path), 2000);
  if (live.error?.status === 404) return <Missing noun="campaign" to="/campaigns" link="See all campaigns" />;
  return (
    <>
      {!live.data && live.error && <Heading title="Campaign" about={<Link to="/campaigns">See all campaigns</Link>} />}
      <Loaded live={live}>
        {(campaign) => (
          <>
            <Heading
              title={campaign.name}
              badge={<Status status={campaign.status} />}
              about={`Campaign · ${sentence(campaign.summary)}`}
            >
              <Commands commands={commandsOf(campaign, live.refresh)} />
            </Heading>
            <Situation {...campaign} />
            <div className="card">
              <Facts
                facts={{
                  Progress: <Progress {...campaign.progress} unit="cluster" status={campaign.status} />,
                  Submitted: (
                    <>
                      <When at={campaign.submittedAt} /> by {campaign.submittedBy.name}
                    </>
                  ),
                  Ended: campaign.endedAt && <When at={campaign.endedAt} />,
                  Schedule: campaign.schedule,
                  Window: campaign.intent.window,
                  Ticket: campaign.intent.ticket,
                  Reason: campaign.intent.reason,
                }}
              />
            </div>
            <ol className="waves" aria-label="Waves">
              {campaign.waves.map((wave, index) => (
                <Wave key={wave.name} wave={wave} number={index + 1} />
              ))}
            </ol>
            <Findings findings={campaign.findings} />
          </>
        )}
      </Loaded>
    </>
  );
}
