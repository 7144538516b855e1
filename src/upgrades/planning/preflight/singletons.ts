import { listSome } from '../../../contract/nearest.js';
import { type Finding, warning } from '../../../contract/problem.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import type { Pod } from '../../../kubernetes/objects.js';
import { isTerminating } from '../../../kubernetes/pods.js';
import { isDenied } from '../../../kubernetes/rights.js';
import { replicasOf, SURGE_RIGHT, surgeHazard } from '../../../kubernetes/singletons.js';
import { isServing } from '../../../kubernetes/workload-health.js';
import { MissingRight, ownerOf, readEach, workloadName, WorkloadReader } from '../../../kubernetes/workloads.js';
import { missingSurgeRight } from '../../domain/singletons.js';
import { skipped } from './skipped.js';

const MOST_LISTED = 20;

/** The leaving pods that are their controller's only one. No other controller has to be read. */
function onlyPods(leaving: Pod[], all: Pod[]): Pod[] {
  const nameOf = (pod: Pod): string | undefined => {
    const owner = ownerOf(pod);
    return owner?.apiVersion === 'apps/v1' && !isTerminating(pod) ? workloadName(owner) : undefined;
  };
  const counts = new Map<string | undefined, number>();
  for (const name of all.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return leaving.filter((pod) => isServing(pod) && nameOf(pod) && counts.get(nameOf(pod)) === 1);
}

interface Singleton {
  pod: Pod;
  name: string;
  /** Why it cannot have a second pod. It is looked for only with `surge`. */
  hazard?: string;
}

async function readSingletons(client: KubernetesClient, pods: Pod[], surges: boolean): Promise<Singleton[]> {
  const reader = new WorkloadReader(client);
  const found = await readEach(pods, async (pod) => {
    const workload = await reader.workloadOf(pod);
    if (!workload || replicasOf(workload) !== 1) return [];
    return [
      { pod, name: workloadName(workload), hazard: surges ? await surgeHazard(client, workload, pod) : undefined },
    ];
  });
  return found.flat();
}

function gaps(singletons: Singleton[]): Finding[] {
  const names = singletons.map(({ name }) => name);
  const message = `These workloads have one replica, so they are down while their pod moves: ${listSome(names, MOST_LISTED)}.`;
  const hint =
    'Add a replica. Where Drover drains the node, rollout.singletons: surge gives a Deployment a second pod first.';
  return names.length > 0 ? [warning('SINGLETON_GAP', message, hint)] : [];
}

function hazards(singletons: Singleton[]): Finding[] {
  const names = singletons.flatMap(({ name, hazard }) => (hazard ? `${name} (${hazard})` : []));
  const message = `These workloads of one replica cannot safely have a second pod, so they are down while their pod moves: ${listSome(names, MOST_LISTED)}.`;
  return names.length > 0
    ? [warning('SURGE_UNSAFE', message, 'Roll their nodes at a time when that downtime does no harm.')]
    : [];
}

/** What becomes of the workloads of one replica among the `leaving` pods, and which of those pods get a second. */
export async function reviewSingletons(
  client: KubernetesClient,
  leaving: Pod[],
  all: Pod[],
  surges: boolean,
): Promise<{ findings: Finding[]; surged: Pod[] }> {
  const pods = onlyPods(leaving, all);
  try {
    const singletons = await readSingletons(client, pods, surges);
    if (!surges) return { findings: gaps(singletons), surged: [] };
    const surged = singletons.flatMap(({ pod, hazard }) => (hazard ? [] : pod));
    if (surged.length > 0 && (await isDenied(client, { verb: 'patch', group: 'apps', resource: 'deployments' })))
      return { findings: [missingSurgeRight(SURGE_RIGHT), ...gaps(singletons)], surged: [] };
    return { findings: hazards(singletons), surged };
  } catch (error) {
    const lacksRight = surges && error instanceof MissingRight;
    return {
      findings: lacksRight ? [missingSurgeRight(error.right)] : skipped('The workloads of one replica', error),
      surged: [],
    };
  }
}
