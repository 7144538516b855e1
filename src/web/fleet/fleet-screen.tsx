import type { ReactNode } from 'react';
import type { FreezeAnswer } from '../../contract/calendar.js';
import type { Campaign } from '../../contract/campaign.js';
import type { FleetPage } from '../../contract/cluster.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { getAll, getOpen, getPages } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { FreezeNotices } from '../calendar/freezes.js';
import { Heading, NewUpgradeLink } from '../ui/layout.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { plural } from '../ui/words.js';
import { ClusterTable, isBehind } from './cluster-table.js';
import { NeedsAPerson } from './needs-a-person.js';

const readWork = (): Promise<[Upgrade[], Campaign[], FreezeAnswer[]]> =>
  Promise.all([
    getOpen<Upgrade>('/upgrades', ({ id }) => id),
    getOpen<Campaign>('/campaigns', ({ name }) => name),
    getAll<FreezeAnswer>('/freezes'),
  ]);

export function FleetScreen(): ReactNode {
  // These are read separately, so that a provider that is down does not hide a halted upgrade.
  const work = useLive('work', readWork, 3000);
  const fleet = useLive('fleet', () => getPages<FleetPage>('/clusters'), 10_000);
  const clusters = fleet.data?.flatMap(({ items }) => items);
  const upgrades = work.data?.[0] ?? [];
  const about =
    clusters &&
    [
      plural(clusters.length, 'cluster'),
      plural(
        clusters.reduce((sum, { nodeCount }) => sum + nodeCount, 0),
        'node',
      ),
      `${clusters.filter(isBehind).length.toLocaleString()} behind`,
      `${upgrades.filter(({ status }) => status === 'running').length} rolling`,
    ].join(' · ');
  return (
    <>
      <Heading title="Fleet" about={about ?? 'Reading the clusters…'}>
        <NewUpgradeLink />
      </Heading>
      <Loaded live={work}>
        {([, campaigns, freezes]) => (
          <>
            <FreezeNotices freezes={freezes} />
            <NeedsAPerson upgrades={upgrades} campaigns={campaigns} clusters={clusters} />
          </>
        )}
      </Loaded>
      <Loaded live={work.error && fleet.error?.status === 0 ? { ...fleet, error: undefined } : fleet}>
        {([first]) => (
          <>
            {first?.problems.map(({ connection, code, message }) => (
              <Notice key={connection} tone="warn" title={message} code={code}>
                The clusters of {connection} are as last read, or missing.
              </Notice>
            ))}
            <ClusterTable clusters={clusters ?? []} upgrades={upgrades} />
          </>
        )}
      </Loaded>
    </>
  );
}
