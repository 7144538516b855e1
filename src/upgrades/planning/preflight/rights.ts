import { blocker, type Finding } from '../../../contract/problem.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import { missingRights, RIGHTS_HINT } from '../../../kubernetes/rights.js';
import { missingReadRights } from '../../../kubernetes/workload-rights.js';
import { missingWorkloadRights } from '../../domain/workloads.js';
import { skipped } from './skipped.js';

export async function reviewRights(kubernetes: KubernetesClient): Promise<Finding[]> {
  try {
    const missing = await missingRights(kubernetes);
    const message = `A drain needs rights that Drover lacks in this cluster: ${missing.join(', ')}.`;
    return missing.length > 0 ? [blocker('MISSING_RIGHTS', message, RIGHTS_HINT)] : [];
  } catch (error) {
    return skipped("Drover's rights", error);
  }
}

/** Attachments matter only where Drover drains. */
export async function reviewReadRights(kubernetes: KubernetesClient, drains: boolean): Promise<Finding[]> {
  try {
    const missing = await missingReadRights(kubernetes, { attachments: drains });
    return missing.length > 0 ? [missingWorkloadRights(missing)] : [];
  } catch (error) {
    return skipped("Drover's rights to read workloads", error);
  }
}
