import { cordonOwner } from '../kubernetes/drain.js';
import { hasOutdatedTaint } from '../kubernetes/outdated-taint.js';
import { iso } from '../platform/clock.js';
import type { Observation } from '../providers/port/index.js';
import type { DataOf } from './domain/events.js';
import { inheritedSurges, type UpgradeState } from './domain/state.js';

/**
 * How a hand-back takes a cluster that has no recorded holds: with whatever bears Drover's mark there all the same,
 * as after a restore. Undefined when there is no such thing.
 */
export function takingOfLeftovers(
  { view, leftovers }: Observation,
  lockHolder: UpgradeState | undefined,
  now: number,
): DataOf<'ClusterTaken'> | undefined {
  const { slots = [], cordons = [], tenure = 0 } = lockHolder ?? {};
  const hold = leftovers?.();
  const strays = view.nodes.filter(({ id, kube }) => kube && cordonOwner(kube) && !cordons.includes(id));
  const tainted = view.nodes.some(({ kube }) => kube && hasOutdatedTaint(kube));
  if (!hold && strays.length === 0 && !tainted) return undefined;
  return {
    tenure: tenure + 1,
    from: lockHolder?.id,
    holds: hold ? [{ ...hold, since: iso(now) }] : [],
    slots,
    cordons: [...cordons, ...strays.map(({ id }) => id)],
    ...(tainted && { tainted }),
    surges: inheritedSurges(lockHolder),
  };
}
