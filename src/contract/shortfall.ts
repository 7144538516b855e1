import type { Campaign } from './campaign.js';
import { listSome } from './list-some.js';

export type Shortfall = Campaign['shortfall'];

export const sizeOfShortfall = (shortfall: Shortfall): number => shortfall.flatMap(({ clusters }) => clusters).length;

/** Gives, for example, `3 clusters not upgraded: 2 TICKET_REQUIRED (a, b), 1 SKIPPED (c)`. */
export function describeShortfall(shortfall: Shortfall): string {
  const count = sizeOfShortfall(shortfall);
  const causes = shortfall.map(({ code, clusters }) => `${clusters.length} ${code} (${listSome(clusters, 3)})`);
  return `${count} cluster${count === 1 ? '' : 's'} not upgraded: ${causes.join(', ')}`;
}
