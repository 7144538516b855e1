import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import type { WirePool } from '../../client/wire.js';
import type { IbmSnapshot } from '../../snapshot/snapshot.js';
import type { WorkerStep } from '../stored.js';
import { isInPlace } from '../worker-steps.js';
import { zonesOf } from './surplus.js';

/** Says why spares cannot stand in for these workers of a pool while the master is on `minor`, if they cannot. */
export function cannotSurge(
  pool: WirePool,
  due: WorkerStep[],
  minor: string,
  snapshot: IbmSnapshot,
): Finding | undefined {
  const refuse = (cause: string, cure: string): Finding =>
    blocker(
      'CANNOT_SURGE',
      `Pool "${pool.poolName}" can have no spare workers: ${cause}.`,
      `${cure}, or accept CANNOT_SURGE to roll it without spares.`,
    );
  if (due.some((step) => isInPlace(step, snapshot)))
    return refuse('its workers are reimaged in place', 'Leave rollout.maxSurge out');
  if (pool.autoscaleEnabled)
    return refuse('an autoscaled pool cannot be resized', 'Disable it in ConfigMap kube-system/iks-ca-configmap');
  if (!pool.workerCount || zonesOf(pool).length === 0)
    return refuse('IBM Cloud reports no size for it', 'Resize the pool');
  if (due.every(({ data }) => data.minor === minor)) return undefined;
  const cause = `a new worker gets the master's minor, ${minor}, and some of its workers are to keep an older one`;
  return refuse(cause, `Ask for version ${minor}`);
}

export function costOf(pool: WirePool, size: number, count: number): Finding {
  const total = count * zonesOf(pool).length;
  const workers = [total, 'spare', pool.flavor, total === 1 ? 'worker' : 'workers'].filter(Boolean).join(' ');
  return warning(
    'SPARE_WORKERS',
    `Pool "${pool.poolName}" grows from ${size} to ${size + count} workers in each zone while it rolls. IBM bills the ${workers}, also during a pause, a halt or a closed window.`,
    "Check that the account's VPC quota has room, and keep Terraform from resizing the pool meanwhile.",
  );
}
