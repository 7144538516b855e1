import { cordonOwner } from '../../../../kubernetes/drain.js';
import { isReady } from '../../../../kubernetes/objects.js';
import type { Request } from '../../../port/index.js';
import type { WirePool } from '../../client/wire.js';
import type { IbmSnapshot, Worker } from '../../snapshot/snapshot.js';
import { healthOf } from '../../snapshot/view.js';
import type { IbmPlanInputs } from '../stored.js';
import type { Spares } from './hold.js';

export const zonesOf = ({ zones = [] }: WirePool): string[] => zones.flatMap(({ id }) => id ?? []);

/** Lists the workers of a pool, or of one of its zones, that IBM is not removing. */
export const membersOf = ({ workers }: IbmSnapshot, poolId: string, zone?: string | null): Worker[] =>
  workers.filter((one) => one.poolId === poolId && (!zone || one.zone === zone) && one.phase !== 'leaving');

/** Counts the workers that a zone has above the pool's own size. */
export const surplusIn = (zone: string | null | undefined, { poolId, size }: Spares, snapshot: IbmSnapshot): number =>
  Math.max(0, membersOf(snapshot, poolId, zone).length - size);

const hasNeverServed = ({ actual, node }: Worker): boolean => !actual && !(node && isReady(node));

/** A worker that never came up runs no pod, and may have no Node to drain. */
export const effectOfLosing = (worker: Worker): Request['effect'] =>
  hasNeverServed(worker) ? 'harmless' : { disrupts: worker.id };

/** Puts first the workers that the cluster would miss least, and then one whose drain has begun. */
export function leastMissedFirst(workers: Worker[], snapshot: IbmSnapshot): Worker[] {
  const rank = (worker: Worker): number => {
    if (hasNeverServed(worker)) return 0;
    if (healthOf(worker, snapshot).health !== 'ready') return 1;
    return worker.node && cordonOwner(worker.node) ? 2 : 3;
  };
  return workers.toSorted((a, b) => rank(a) - rank(b));
}

/** Lists the workers that a zone has gained since the pool grew, in the order in which they would be taken back. */
export function expendableIn(zone: string, spares: Spares, { snapshot, skipped }: IbmPlanInputs): Worker[] {
  const gained = membersOf(snapshot, spares.poolId, zone).filter(
    (worker) => !spares.workers.includes(worker.id) && (!skipped.includes(worker.id) || hasNeverServed(worker)),
  );
  return leastMissedFirst(gained, snapshot);
}
