import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import type { Campaign, CampaignWave } from '../../contract/campaign.js';
import { get, itemPath, send } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { type Command, commandOf, Commands } from '../ui/confirm.js';
import { Card, Facts, Heading, Missing } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Findings, Situation } from '../ui/notice.js';
import { SourceChanges } from '../ui/source-changes.js';
import { Status, WorkProgress } from '../ui/status.js';
import { When } from '../ui/time.js';
import { sentence } from '../ui/words.js';
import { ShortfallCard } from './shortfall-card.js';
import { Wave } from './wave.js';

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

/** The wave whose turn it is has the campaign's own command. */
function approvalAhead({ name, waves }: Campaign, wave: CampaignWave, onChange: () => void): Command[] {
  if (!wave.approvable || wave === waves.find(({ status }) => status !== 'done')) return [];
  return [
    {
      label: 'Approve ahead',
      question: `Approve wave ${wave.name} ahead of its turn?`,
      consequence: 'It then starts by itself, once the waves before it are done.',
      terms: wave.terms,
      refusal: wave.approvalRefusal,
      reason: 'optional',
      run: (body) =>
        send('POST', `${itemPath('campaigns', name)}/approve`, { ...body, wave: wave.name }).finally(onChange),
    },
  ];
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
                  Progress: <WorkProgress work={campaign} unit="cluster" />,
                  Submitted: (
                    <>
                      <When at={campaign.submittedAt} /> by {campaign.submittedBy.name}
                    </>
                  ),
                  Ended: campaign.endedAt && <When at={campaign.endedAt} />,
                  Schedule: campaign.schedule && (
                    <Link to={itemPath('schedules', campaign.schedule)}>{campaign.schedule}</Link>
                  ),
                  After: campaign.after && <Link to={itemPath('campaigns', campaign.after)}>{campaign.after}</Link>,
                  Window: campaign.intent.window,
                  Ticket: campaign.intent.ticket,
                  Reason: campaign.intent.reason,
                }}
              />
            </div>
            <ShortfallCard campaign={campaign} />
            <ol className="waves" aria-label="Waves">
              {campaign.waves.map((wave, index) => (
                <Wave
                  key={wave.name}
                  wave={wave}
                  number={index + 1}
                  commands={approvalAhead(campaign, wave, live.refresh)}
                />
              ))}
            </ol>
            <Findings findings={campaign.findings} />
            {campaign.sourceChanges.length > 0 && (
              <Card title="To change in your Terraform">
                <SourceChanges changes={campaign.sourceChanges} />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
