import { formatDuration } from '../../contract/duration.js';
import { listSome } from '../../contract/nearest.js';
import type { Problem } from '../../contract/problem.js';
import type { Rollout } from '../../contract/rollout.js';
import { cordonOwner, isCordoned } from '../../kubernetes/drain.js';
import { isReady, type KubeNode, type Pod, qualifiedName } from '../../kubernetes/objects.js';
import { isTerminating, isUnmanaged, mustLeave } from '../../kubernetes/pods.js';
import type { NodeView } from '../../providers/port.js';
import { type Draft, waitFor } from './draft.js';
import { isCommitted } from './state.js';

/** A drain that takes longer than this says which pods it is waiting for. */
const NAME_PODS_AFTER_MS = 20_000;

export const drainProblem = (message: string): Problem => ({
  code: 'DRAIN_BLOCKED',
  message,
  hint: 'Add replicas, loosen the budget or move the pod, then retry. Or skip the node.',
});

async function podsLeft({ sight }: Draft, node: KubeNode): Promise<Pod[]> {
  // No kubelet will ever confirm that a pod on a dead node has stopped.
  return (await sight.podsOn(node.metadata.name)).filter(
    (pod) => mustLeave(pod) && (isReady(node) || !isTerminating(pod)),
  );
}

const isProtected = ({ state }: Draft, pod: Pod): boolean =>
  isUnmanaged(pod) && !state.intent.accept?.includes('UNMANAGED_PODS');
const evictable = (draft: Draft, pods: Pod[]): Pod[] =>
  pods.filter((pod) => !isTerminating(pod) && !isProtected(draft, pod));

async function obstacles(draft: Draft, pods: Pod[]): Promise<string[]> {
  const kept = pods.filter((pod) => !isTerminating(pod) && isProtected(draft, pod));
  return [
    ...kept.map(
      (pod) => `pod ${qualifiedName(pod)} (no controller would bring it back, and UNMANAGED_PODS was not accepted)`,
    ),
    ...(await draft.sight.obstacles(evictable(draft, pods))),
  ];
}

/** The node moves to the back, unless the provider has already committed to it. */
function giveUp(draft: Draft, key: string, node: NodeView, causes: string[]): void {
  const detail = `${node.name} was not drained within ${formatDuration(draft.rollout.drainTimeoutMs)}: ${listSome(causes)}.`;
  draft.record('DrainBlocked', { step: key, detail });
  if (isCommitted(draft.active(key))) draft.record('StepFailed', { step: key, problem: drainProblem(detail) });
  else draft.record('StepAbandoned', { step: key, reason: 'Its drain is blocked.' });
}

/** True when every eviction would be allowed now. */
export async function rehearseDrain(draft: Draft, key: string, node: NodeView): Promise<boolean> {
  const causes =
    node.kube && draft.rollout.drain === 'evict' ? await obstacles(draft, await podsLeft(draft, node.kube)) : [];
  if (causes.length === 0) return true;
  const deadline = draft.active(key).clockFrom + draft.rollout.drainTimeoutMs;
  if (draft.now >= deadline) giveUp(draft, key, node, causes);
  else draft.wait(waitFor('DRAINING', `${node.name} cannot be drained yet: ${listSome(causes)}.`, deadline), 'later');
  return false;
}

function waiver(mode: Rollout['drain'], node: NodeView, kubernetesProblem: string | undefined): string | undefined {
  if (mode === 'none') return 'rollout.drain is none.';
  if (kubernetesProblem)
    return `The intent accepts CANNOT_DRAIN, and the Kubernetes API is out of reach: ${kubernetesProblem}.`;
  return !node.kube && node.health === 'down' ? 'It has no Node, and so no pods.' : undefined;
}

/** Takes the drain one look further. True only when this very look shows the node cordoned and empty. */
export async function drain(
  draft: Draft,
  key: string,
  node: NodeView,
  mode: Rollout['drain'],
  kubernetesProblem: string | undefined,
): Promise<boolean> {
  const current = (): { since: number; done: boolean } | undefined => {
    const known = draft.active(key).drain;
    return known?.node === node.id ? known : undefined;
  };
  const reason = waiver(mode, node, kubernetesProblem);
  if (reason) {
    if (!current()?.done) draft.record('DrainWaived', { step: key, node: node.id, reason });
    return true;
  }
  const { kube } = node;
  const pods = kube ? await podsLeft(draft, kube) : [];
  const empty = kube !== undefined && isCordoned(kube) && pods.length === 0;
  if (!current() || (current()?.done && !empty)) {
    const cordonedByOthers = kube !== undefined && isCordoned(kube) && !cordonOwner(kube);
    draft.record('DrainStarted', { step: key, node: node.id, cordonedByOthers });
  }
  if (empty) {
    if (!current()?.done) draft.record('NodeDrained', { step: key, node: node.id });
    return true;
  }

  const since = current()?.since ?? draft.now;
  const deadline = since + draft.rollout.drainTimeoutMs;
  if (draft.now >= deadline) {
    const causes = !kube
      ? ['its Node was not found']
      : isCordoned(kube)
        ? await obstacles(draft, pods)
        : ['it could not be cordoned'];
    giveUp(
      draft,
      key,
      node,
      causes.length > 0 ? causes : pods.map((pod) => `pod ${qualifiedName(pod)} has not stopped`),
    );
    return false;
  }
  if (kube && !isCordoned(kube)) draft.act({ do: 'cordon', node: kube, thenEvict: evictable(draft, pods) });
  else if (evictable(draft, pods).length > 0) draft.act({ do: 'evict', pods: evictable(draft, pods) });
  const slow = draft.now - since > NAME_PODS_AFTER_MS && pods.length > 0;
  draft.wait(
    waitFor(
      'DRAINING',
      `Draining ${node.name}${slow ? `; still there: ${listSome(pods.map(qualifiedName), 3)}` : ''}.`,
      deadline,
    ),
    'soon',
  );
  draft.poll('drain', since);
  return false;
}
