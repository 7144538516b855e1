import type { ReactNode } from 'react';
import type { Campaign } from '../../contract/campaign.js';
import { sizeOfShortfall } from '../../contract/shortfall.js';
import { Card } from '../ui/layout.js';
import { Notice } from '../ui/notice.js';
import { inViewerZone } from '../ui/time.js';
import { plural } from '../ui/words.js';

/** Says which clusters a campaign goes without, and why. */
export function ShortfallCard({ campaign: { shortfall, endedAt } }: { campaign: Campaign }): ReactNode {
  if (shortfall.length === 0) return null;
  return (
    <Card
      title={`${plural(sizeOfShortfall(shortfall), 'cluster')} not upgraded`}
      aside={!endedAt && <span className="muted">As things stand, it ends as partial.</span>}
    >
      <div className="stack tight">
        {shortfall.map(({ code, message, clusters }) => (
          <Notice key={code} tone="warn" icon="minus" title={clusters.join(', ')} code={code}>
            {clusters.length > 1 && `For ${clusters[0]}: `}
            {inViewerZone(message)}
          </Notice>
        ))}
      </div>
    </Card>
  );
}
