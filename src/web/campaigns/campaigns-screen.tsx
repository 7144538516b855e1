import type { ReactNode } from 'react';
import { Heading } from '../ui/layout.js';
import { CampaignList } from './campaign-list.js';

export function CampaignsScreen(): ReactNode {
  return (
    <>
      <Heading title="Campaigns" about="One change across many clusters, wave by wave." />
      <CampaignList
        howToStart={
          <>
            Start one with <code>drover apply -f campaign.yaml</code>.
          </>
        }
      />
    </>
  );
}
