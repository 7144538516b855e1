import { type ReactNode, useMemo } from 'react';
import { Link, useParams } from 'react-router';
import type { StoredEvent } from '../../contract/event.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { shortId } from '../../contract/short-id.js';
import { get, getAll, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { Card, Facts, Heading, Missing } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Findings, Notice, Situation } from '../ui/notice.js';
import { SourceChanges } from '../ui/source-changes.js';
import { Progress, Status } from '../ui/status.js';
import { formatSpan, When } from '../ui/time.js';
import { providerName, sentence } from '../ui/words.js';
import { EventLog } from './event-log.js';
import { HealthCards } from './health-cards.js';
import { NodeMap } from './node-map.js';
import { stepsOf } from './steps.js';
import { Timeline } from './timeline.js';
import { UpgradeCommands } from './upgrade-commands.js';

interface Story {
  upgrade: Upgrade;
  events: StoredEvent[];
}

/** Asks only for the events that are new. */
async function readStory(path: string, known: StoredEvent[] = []): Promise<Story> {
  const [upgrade, added] = await Promise.all([
    get<Upgrade>(path),
    getAll<StoredEvent>(`${path}/events`, { cursor: String(known.at(-1)?.sequence ?? 0) }),
  ]);
  return { upgrade, events: added.length > 0 ? [...known, ...added] : known };
}

function factsOf({
  progress,
  status,
  estimate,
  intent,
  campaign,
  campaignRefusal,
  reverts,
  revertedBy,
  submittedAt,
  submittedBy,
  endedAt,
  summary,
  terms,
  approvedBy,
}: Upgrade): Record<string, ReactNode> {
  // The heading may already say all of the change, and the window is a link.
  const others = terms.filter(({ name, value }) => name !== 'Window' && !(name === 'Change' && value === summary));
  return {
    Progress: <Progress {...progress} unit="step" status={status} />,
    'Forecast end':
      !endedAt &&
      estimate &&
      (estimate.end ? <When at={estimate.end} /> : `after ${formatSpan(estimate.seconds * 1000)} more work`),
    Submitted: (
      <>
        <When at={submittedAt} /> by {submittedBy.name}
      </>
    ),
    'Approved by': approvedBy?.name,
    Ended: endedAt && <When at={endedAt} />,
    Window: intent.window && <Link to="/calendar">{intent.window}</Link>,
    Campaign:
      campaign &&
      (campaignRefusal ? (
        <>
          {campaign} <small className="refusal">{campaignRefusal}</small>
        </>
      ) : (
        <Link to={itemPath('campaigns', campaign)}>{campaign}</Link>
      )),
    Reverts: reverts && <Link to={itemPath('upgrades', reverts)}>{shortId(reverts)}</Link>,
    'Reverted by': revertedBy && <Link to={itemPath('upgrades', revertedBy)}>{shortId(revertedBy)}</Link>,
    ...Object.fromEntries(others.map(({ name, value }) => [name, value])),
  };
}

function UpgradeView({ upgrade, events, onChange }: Story & { onChange: () => void }): ReactNode {
  const { id, cluster, summary, status, holds, findings, sourceChanges, endedAt } = upgrade;
  const steps = useMemo(() => stepsOf(events), [events]);
  const visible = [...steps.values()].filter(({ kind }) => ['control-plane', 'node', 'group'].includes(kind));
  const about = `${sentence(summary)} · ${providerName(cluster.provider)} on ${cluster.connection} · ${shortId(id)}`;
  return (
    <>
      <Heading title={cluster.name} badge={<Status status={status} />} about={about}>
        <UpgradeCommands upgrade={upgrade} onChange={onChange} />
      </Heading>
      {upgrade.pending === 'abort' && (
        <Notice tone="warn" icon="clock" title="An abort is pending.">
          Nothing new starts. It ends once the step in flight is over and the holds that are safe to lift are lifted.
        </Notice>
      )}
      <Situation {...upgrade} />
      {holds.length > 0 && (
        <Notice
          tone={endedAt ? 'warn' : 'plain'}
          icon="lock"
          title={
            endedAt
              ? 'It left holds on the cluster.'
              : 'Drover has holds on the cluster: temporary settings for this roll.'
          }
        >
          {holds.map((hold) => (
            <p key={hold.id}>{hold.description}</p>
          ))}
          {endedAt && (
            <p>
              Submit the change again, revert it, or have an admin hand the cluster back on{' '}
              <Link to="/">the fleet</Link>.
            </p>
          )}
        </Notice>
      )}
      <div className="card">
        <Facts facts={factsOf(upgrade)} />
      </div>
      {!endedAt && <HealthCards upgrade={upgrade} />}
      <NodeMap upgrade={upgrade} controlPlane={visible.filter(({ kind }) => kind === 'control-plane')} />
      <Timeline upgrade={upgrade} steps={visible} />
      <EventLog events={events} steps={steps} />
      {findings.length > 0 && (
        <Card title="Findings of the plan">
          <div className="stack tight">
            <Findings findings={findings} />
          </div>
        </Card>
      )}
      {sourceChanges.length > 0 && (
        <Card title="To change in your Terraform">
          <SourceChanges changes={sourceChanges} />
        </Card>
      )}
    </>
  );
}

export function UpgradeScreen(): ReactNode {
  const path = itemPath('upgrades', useParams().id ?? '');
  const live = useLive<Story>(path, (last) => readStory(path, last?.events), 1000);
  if (live.error?.status === 404) return <Missing noun="upgrade" to="/upgrades" link="See all upgrades" />;
  return (
    <>
      {!live.data && live.error && <Heading title="Upgrade" about={<Link to="/upgrades">See all upgrades</Link>} />}
      <Loaded live={live}>{(story) => <UpgradeView {...story} onChange={live.refresh} />}</Loaded>
    </>
  );
}
