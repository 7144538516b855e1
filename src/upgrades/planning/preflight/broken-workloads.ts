import { listSome } from '../../../contract/nearest.js';
import { type Finding, warning } from '../../../contract/problem.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import { isReady, type Pod } from '../../../kubernetes/objects.js';
import { isTerminating } from '../../../kubernetes/pods.js';
import { isServing, whyNotReady } from '../../../kubernetes/workload-health.js';
import {
  belongsTo,
  MissingRight,
  ownerOf,
  readEach,
  type Workload,
  workloadName,
  WorkloadReader,
} from '../../../kubernetes/workloads.js';
import { skipped } from './skipped.js';

const MOST_LISTED = 20;

/** The workloads that have a pod which is not Ready, each with such a pod. Only those are looked up. */
async function ailing(kubernetes: KubernetesClient, pods: Pod[]): Promise<{ workload: Workload; pod: Pod }[]> {
  const reader = new WorkloadReader(kubernetes);
  const found = await readEach(
    pods.filter((pod) => !isReady(pod) && !isTerminating(pod)),
    async (pod) => {
      const workload = await reader.workloadOf(pod);
      return workload ? [{ workload, pod }] : [];
    },
  );
  return [...new Map(found.flat().map((one) => [workloadName(one.workload), one])).values()];
}

/** Warns of the workloads of the `hosted` pods that are not healthy before the roll has begun. */
export async function reviewBrokenWorkloads(
  kubernetes: KubernetesClient,
  hosted: Pod[],
  all: Pod[],
): Promise<Finding[]> {
  const namespaces = new Set(hosted.map(({ metadata }) => metadata.namespace));
  // A DaemonSet's pods on other nodes have nothing to do with this roll.
  const others = all.filter((pod) => namespaces.has(pod.metadata.namespace) && ownerOf(pod)?.kind !== 'DaemonSet');
  const related = [...new Set([...hosted, ...others])];
  let found: Awaited<ReturnType<typeof ailing>>;
  try {
    found = await ailing(kubernetes, related);
  } catch (error) {
    // The review of rights has a warning of its own for that.
    return error instanceof MissingRight ? [] : skipped('The workloads', error);
  }
  const broken = found
    .filter(({ workload }) => hosted.some((pod) => belongsTo(pod, workload)))
    .map(({ workload, pod }) => {
      const own = related.filter((one) => belongsTo(one, workload) && !isTerminating(one));
      const counts = `${own.filter(isServing).length} of ${own.length} pods Ready`;
      return `${workloadName(workload)} (${counts}; ${whyNotReady(pod)})`;
    });
  const message = `These workloads are not healthy now: ${listSome(broken, MOST_LISTED)}.`;
  const hint =
    'The upgrade does not wait for the pods that are not Ready now. Fix a workload that has just one Ready pod of several, since Drover does not evict its last Ready pod.';
  return broken.length > 0 ? [warning('WORKLOADS_ALREADY_UNHEALTHY', message, hint)] : [];
}
