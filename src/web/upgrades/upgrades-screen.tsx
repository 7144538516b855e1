import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Upgrade } from '../../contract/upgrade.js';
import { shortId } from '../../contract/short-id.js';
import { itemPath } from '../api/client.js';
import { Heading, NewUpgradeLink } from '../ui/layout.js';
import { WorkList } from '../ui/work-list.js';
import { sentence } from '../ui/words.js';

export function UpgradesScreen(): ReactNode {
  return (
    <>
      <Heading title="Upgrades" about="Every upgrade, the newest first.">
        <NewUpgradeLink />
      </Heading>
      <WorkList<Upgrade>
        noun="upgrade"
        unit="step"
        filters={['cluster', 'ticket']}
        keyOf={({ id }) => id}
        name={({ id, cluster, summary, intent }) => (
          <>
            <Link className="strong" to={itemPath('upgrades', id)}>
              {cluster.name}
            </Link>
            <small>{[sentence(summary), intent.ticket, shortId(id)].filter(Boolean).join(' · ')}</small>
          </>
        )}
        howToStart={<Link to="/upgrades/new">Plan one</Link>}
      />
    </>
  );
}
