import { z } from 'zod';
import { listSome } from './nearest.js';

export const shortfallSchema = z
  .array(
    z.object({
      code: z.string(),
      message: z.string().describe('As it reads for the first of the clusters.'),
      clusters: z.array(z.string()),
    }),
  )
  .describe('The clusters that it goes without, by cause, the commonest first. Any of them makes it end as partial.');
export type Shortfall = z.infer<typeof shortfallSchema>;

export const sizeOfShortfall = (shortfall: Shortfall): number => shortfall.flatMap(({ clusters }) => clusters).length;

/** Gives, for example, `3 clusters not upgraded: 2 TICKET_REQUIRED (a, b), 1 SKIPPED (c)`. */
export function describeShortfall(shortfall: Shortfall): string {
  const count = sizeOfShortfall(shortfall);
  const causes = shortfall.map(({ code, clusters }) => `${clusters.length} ${code} (${listSome(clusters, 3)})`);
  return `${count} cluster${count === 1 ? '' : 's'} not upgraded: ${causes.join(', ')}`;
}
