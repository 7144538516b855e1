import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Campaign } from '../../contract/campaign.js';
import { itemPath } from '../api/client.js';
import { Heading } from '../ui/layout.js';
import { WorkList } from '../ui/work-list.js';
import { plural, sentence } from '../ui/words.js';

export function CampaignsScreen(): ReactNode {
  return (
    <>
      <Heading title="Campaigns" about="One change across many clusters, wave by wave." />
      <WorkList<Campaign>
        noun="campaign"
        unit="cluster"
        filters={['schedule']}
        keyOf={({ name }) => name}
        name={({ name, summary, waves }) => (
          <>
            <Link className="strong" to={itemPath('campaigns', name)}>
              {name}
            </Link>
            <small>
              {sentence(summary)} · {plural(waves.length, 'wave')}
            </small>
          </>
        )}
        howToStart={
          <>
            Start one with <code>drover apply -f campaign.yaml</code>.
          </>
        }
      />
    </>
  );
}
