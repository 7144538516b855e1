import type { Campaign, CampaignPlan } from '../contract/campaign.js';
import { groupBy } from './finding-groups.js';
import { indent } from './output.js';
import { renderSourceChanges } from './render-parts.js';

type Edits = Campaign['sourceChanges'];

export const plannedEdits = ({ waves }: CampaignPlan): Edits =>
  waves
    .flatMap(({ clusters }) => clusters)
    .flatMap(({ cluster, sourceChanges }) => sourceChanges.map((change) => ({ cluster: cluster.name, ...change })));

/** Clusters that need the same edits share them, since they often come from one module. */
export function renderTerraformEdits(edits: Edits): string[] {
  if (edits.length === 0) return [];
  const perCluster = groupBy(edits, ({ cluster }) => cluster).map(([name, own]) => ({
    name,
    changes: own.map(({ cluster: _cluster, ...change }) => change),
  }));
  const lines = groupBy(perCluster, ({ changes }) => JSON.stringify(changes)).flatMap(([, alike]) =>
    renderSourceChanges(`${alike.map(({ name }) => name).join(', ')}:`, alike[0]?.changes ?? []),
  );
  return ['Once a cluster is upgraded, make its Terraform match:', ...indent(lines)];
}
