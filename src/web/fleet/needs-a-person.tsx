import type { ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import type { Campaign } from '../../contract/campaign.js';
import type { Cluster } from '../../contract/cluster.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { itemPath, send } from '../api/client.js';
import { useMay } from '../api/me.js';
import { type Command, Commands } from '../ui/confirm.js';
import { Icon } from '../ui/icon.js';
import { Card } from '../ui/layout.js';
import { Notice } from '../ui/notice.js';
import { Status } from '../ui/status.js';
import { inViewerZone } from '../ui/time.js';
import { clusterAddress } from './cluster-address.js';

interface Need {
  kind: 'halted' | 'approval' | 'held';
  name: string;
  about: string;
  why: string;
  to: string;
  commands?: Command[];
}

const BADGES: Record<Need['kind'], ReactNode> = {
  halted: <Status status="halted" />,
  approval: (
    <span className="status warn">
      <Icon name="person" />
      Needs approval
    </span>
  ),
  held: (
    <span className="status warn">
      <Icon name="lock" />
      Holds left
    </span>
  ),
};
const ORDER = Object.keys(BADGES);

function needOf({ status, problem, waitingOn, summary }: Upgrade | Campaign, name: string, to: string): Need[] {
  if (status === 'halted') return [{ kind: 'halted', name, about: summary, why: problem?.message ?? '', to }];
  return waitingOn?.reason === 'APPROVAL'
    ? [{ kind: 'approval', name, about: summary, why: waitingOn.message, to }]
    : [];
}

interface NeedsProps {
  upgrades: Upgrade[];
  campaigns: Campaign[];
  /** This is undefined until the first answer arrives. */
  clusters?: Cluster[];
}

export function NeedsAPerson({ upgrades, campaigns, clusters }: NeedsProps): ReactNode {
  const isAdmin = useMay('admin');
  const navigate = useNavigate();
  const handBack = (cluster: Cluster): Command => ({
    label: 'Hand back',
    question: `Hand ${cluster.name} back to its provider?`,
    consequence:
      'Removes Drover’s holds, such as pauses and hooks. The provider then finishes the roll by itself, with none of Drover’s checks, windows or freezes.',
    look: 'danger',
    reason: 'optional',
    run: async (body) => {
      const { id } = await send<Upgrade>('POST', `${itemPath('clusters', clusterAddress(cluster))}/hand-back`, body);
      await navigate(itemPath('upgrades', id));
    },
  });
  const needs = [
    ...upgrades.flatMap((upgrade) => needOf(upgrade, upgrade.cluster.name, itemPath('upgrades', upgrade.id))),
    ...campaigns.flatMap((campaign) =>
      needOf(campaign, `Campaign ${campaign.name}`, itemPath('campaigns', campaign.name)),
    ),
    ...(clusters ?? [])
      .filter(({ holds, upgrade }) => holds.length > 0 && !upgrade)
      .map((cluster): Need => ({
        kind: 'held',
        name: cluster.name,
        about: 'its upgrade has ended',
        why: cluster.holds.map(({ description }) => description).join(' '),
        to: itemPath('upgrades', cluster.holds[0]?.upgrade ?? ''),
        commands: isAdmin ? [handBack(cluster)] : [],
      })),
  ].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  if (needs.length === 0) return clusters && <Notice tone="good" icon="check" title="Nothing needs a person." />;
  return (
    <Card title="Needs a person" aside={<span className="tag">{needs.length}</span>}>
      <ul className="needs">
        {needs.map(({ kind, name, about, why, to, commands = [] }) => (
          <li key={`${kind}${to}`}>
            <div>{BADGES[kind]}</div>
            <div>
              <Link className="strong" to={to}>
                {name}
              </Link>{' '}
              <span className="muted">· {about}</span>
              <p>{inViewerZone(why)}</p>
            </div>
            <div className="row">
              <Commands commands={commands} />
              <Link className="button" to={to} aria-label={`Open ${name}`}>
                Open
              </Link>
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
