import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Campaign } from '../../contract/campaign.js';
import { sizeOfShortfall } from '../../contract/shortfall.js';
import { itemPath } from '../api/client.js';
import { WorkList } from '../ui/work-list.js';
import { plural, sentence } from '../ui/words.js';

/** Lists every campaign, or those of one schedule. */
export function CampaignList({ schedule, howToStart }: { schedule?: string; howToStart: ReactNode }): ReactNode {
  return (
    <WorkList<Campaign>
      noun="campaign"
      unit="cluster"
      filters={schedule ? [] : ['schedule']}
      only={schedule ? { schedule } : undefined}
      keyOf={({ name }) => name}
      name={({ name, summary, waves, shortfall }) => (
        <>
          <Link className="strong" to={itemPath('campaigns', name)}>
            {name}
          </Link>
          <small>
            {sentence(summary)} · {plural(waves.length, 'wave')}
            {shortfall.length > 0 && ` · without ${plural(sizeOfShortfall(shortfall), 'cluster')}`}
          </small>
        </>
      )}
      howToStart={howToStart}
    />
  );
}
