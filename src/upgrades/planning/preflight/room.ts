import { listSome } from '../../../contract/nearest.js';
import { type Finding, warning } from '../../../contract/problem.js';
import { isCordoned } from '../../../kubernetes/drain.js';
import { isReady, type KubeNode, type Pod, qualifiedName, selects } from '../../../kubernetes/objects.js';
import { hasFinished, isPinned, isTerminating, isUnmanaged, mustLeave, tolerates } from '../../../kubernetes/pods.js';
import { parseQuantity } from '../../../kubernetes/quantity.js';
import type { NodeView } from '../../../providers/port/index.js';

const RESOURCES = ['cpu', 'memory', 'pods'] as const;
type Amounts = Record<(typeof RESOURCES)[number], number>;

const amounts = (of: (resource: keyof Amounts) => number): Amounts => ({
  cpu: of('cpu'),
  memory: of('memory'),
  pods: of('pods'),
});
const minus = (from: Amounts, taken: Amounts): Amounts => amounts((resource) => from[resource] - taken[resource]);

function needsOf({ spec }: Pod): Amounts {
  const requested = (resource: string): number =>
    (spec?.containers ?? []).reduce(
      (sum, { resources }) => sum + (parseQuantity(resources?.requests?.[resource]) ?? 0),
      0,
    );
  return amounts((resource) => (resource === 'pods' ? 1 : requested(resource)));
}

const admits = (node: KubeNode, pod: Pod): boolean =>
  selects({ matchLabels: pod.spec?.nodeSelector }, node.metadata.labels) &&
  (node.spec?.taints ?? []).every((taint) => taint.effect === 'PreferNoSchedule' || tolerates(pod, taint));

/** Places the largest pod first, each on the first node that fits, and returns one that finds no place. */
function homeless(pods: Pod[], free: Map<KubeNode, Amounts>): Pod | undefined {
  const largestFirst = pods
    .map((pod) => ({ pod, needs: needsOf(pod) }))
    .sort((a, b) => b.needs.memory - a.needs.memory || b.needs.cpu - a.needs.cpu);
  const place = (pod: Pod, needs: Amounts): boolean => {
    for (const [node, room] of free) {
      if (RESOURCES.some((resource) => needs[resource] > Math.max(0, room[resource])) || !admits(node, pod)) continue;
      free.set(node, minus(room, needs));
      return true;
    }
    return false;
  };
  return largestFirst.find(({ pod, needs }) => !place(pod, needs))?.pod;
}

/** An estimate from requests, node selectors and taints. It knows nothing of affinity or of volumes' zones. */
export function reviewRoom(drained: NodeView[], all: NodeView[], pods: Pod[]): Finding[] {
  const byNode = new Map<string | undefined, Pod[]>(all.map(({ kube }) => [kube?.metadata.name, []]));
  for (const pod of pods) if (!hasFinished(pod) && !isTerminating(pod)) byNode.get(pod.spec?.nodeName)?.push(pod);
  const podsOn = (node: KubeNode): Pod[] => byNode.get(node.metadata.name) ?? [];
  const roomOn = (node: KubeNode): Amounts =>
    podsOn(node)
      .map(needsOf)
      .reduce(
        minus,
        amounts((resource) => parseQuantity(node.status?.allocatable?.[resource]) ?? Infinity),
      );
  const hosts = all.flatMap(({ kube }) =>
    kube && isReady(kube) && !isCordoned(kube) ? [[kube, roomOn(kube)] as const] : [],
  );

  const cramped = drained.flatMap(({ name, kube }) => {
    if (!kube) return [];
    const moving = podsOn(kube).filter((pod) => mustLeave(pod) && !isUnmanaged(pod) && !isPinned(pod));
    const pod = homeless(moving, new Map(hosts.filter(([host]) => host !== kube)));
    return pod ? `${name} (such as ${qualifiedName(pod)})` : [];
  });
  const message = `The other nodes have too little room for the pods of ${listSome(cramped, 3)}.`;
  const hint = 'Add a node first, or those pods stay Pending until their node is back.';
  return cramped.length > 0 ? [warning('NOT_ENOUGH_ROOM', message, hint)] : [];
}
