import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { type KubernetesClient, KubernetesError } from '../../../kubernetes/client.js';
import { RIGHTS_HINT } from '../../../kubernetes/rights.js';
import type { NodeView } from '../../../providers/port/index.js';
import { skipped } from './skipped.js';
import { describeLocalVolumes } from '../../../kubernetes/local-volumes.js';

const CODE = 'LOCAL_VOLUMES_LOST';
/** For the plan: `nodes` are all those that lose their disks. */
export async function reviewLocalVolumes(kubernetes: KubernetesClient, nodes: NodeView[]): Promise<Finding[]> {
  try {
    const loss = await describeLocalVolumes(
      kubernetes,
      nodes.flatMap(({ kube }) => kube ?? []),
    );
    const hint = `Move the data or leave those pools out. If it can be rebuilt from elsewhere, accept ${CODE}.`;
    return loss ? [blocker(CODE, loss, hint)] : [];
  } catch (error) {
    if (!(error instanceof KubernetesError && error.status === 403)) return skipped('Local volumes', error);
    const message = 'Local volumes would be lost unnoticed, as Drover lacks these rights: list persistentvolumes.';
    return [warning('CHECK_SKIPPED', message, RIGHTS_HINT)];
  }
}
