import { z } from 'zod';
import type { Hold } from '../../../port/index.js';
import type { WirePool } from '../../client/wire.js';
import type { IbmSnapshot } from '../../snapshot/snapshot.js';

/** It is stored with the hold, so it must go on accepting whatever any release has written. */
const sparesSchema = z.object({
  poolId: z.string(),
  /** The pool's own size for each zone. */
  size: z.int(),
  /** How many workers each zone has on top of that. */
  count: z.int(),
  /** The workers that the pool had before. Taking the spares back never removes one of these. */
  workers: z.array(z.string()),
});
export type Spares = z.infer<typeof sparesSchema>;

export const holdIdOf = ({ poolId }: Spares): string => `spares ${poolId}`;

export const heldSpares = (holds: Hold[]): Spares[] => holds.map(({ data }) => sparesSchema.parse(data));

export const holdOf = (spares: Spares, { poolName }: WirePool): Hold => ({
  id: holdIdOf(spares),
  description: `Pool ${poolName} has ${spares.size + spares.count} workers in each zone in place of ${spares.size}. IBM bills the spares until they are drained and removed.`,
  brake: false,
  data: spares,
});

/** Gives the pool while it has the size that Drover set. Once somebody else has sized it, their size stands. */
export const grownPool = ({ poolId, size, count }: Spares, { pools }: IbmSnapshot): WirePool | undefined =>
  pools.find(
    ({ id, workerCount, autoscaleEnabled }) => id === poolId && workerCount === size + count && !autoscaleEnabled,
  );
