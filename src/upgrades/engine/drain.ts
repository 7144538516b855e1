import { formatDuration } from '../../contract/duration.js';
import { listSome } from '../../contract/nearest.js';
import type { KnownProblem } from '../../contract/problem.js';
import type { Rollout } from '../../contract/rollout.js';
import { type LingeringVolume, lingeringVolumes } from '../../kubernetes/attachments.js';
import { cordonOwner, isCordoned } from '../../kubernetes/drain.js';
import { isReady, type KubeNode, type Pod, qualifiedName } from '../../kubernetes/objects.js';
import { ignoresCordon, isTerminating, isUnmanaged, mustLeave } from '../../kubernetes/pods.js';
import type { NodeView } from '../../providers/port/index.js';
import { waitFor } from '../gates/gate.js';
import type { DecisionBuilder } from './decision-builder.js';
import type { Blockage } from '../domain/events.js';
import {
  attachedVolume,
  keptPod,
  MISSING_NODE,
  type Obstacle,
  stayingPod,
  surgingPod,
  terminatingPod,
  uncordonedNode,
  unmanagedPod,
} from './drain-obstacles.js';
import { type ActiveStep, isCommitted, isHousekeeping } from '../domain/state.js';
import { workloadsProblem } from '../domain/workloads.js';
import { type EvictionPace, paceEvictions } from './pace-evictions.js';
import { ifAllowed, recordWorkloads, workloadClient } from './record-workloads.js';
import { surgeSingletons } from './surge-singletons.js';
import { mayLeaveLoadBalancers } from './release-nodes.js';

/** A drain that takes longer than this says which pods it is waiting for. */
const NAME_PODS_AFTER_MS = 20_000;

export function drainProblem(blockages: Blockage[]): KnownProblem {
  const hints = new Set(blockages.flatMap(({ hints = ['Fix what the message names.'] }) => hints));
  return {
    code: 'DRAIN_BLOCKED',
    message: blockages.map(({ detail }) => detail).join(' '),
    hint: [...hints, 'Then retry, or skip the node.'].join(' '),
  };
}

async function podsLeft({ inputs }: DecisionBuilder, node: KubeNode): Promise<Pod[]> {
  // No kubelet will ever confirm that a pod on a dead node has stopped.
  return (await inputs.podsOn(node.metadata.name)).filter(
    (pod) => mustLeave(pod) && (isReady(node) || !isTerminating(pod)),
  );
}

/** A node that is down detaches nothing, so its volumes are not waited for. */
async function volumesLeft(decision: DecisionBuilder, node: KubeNode): Promise<LingeringVolume[]> {
  const client = await workloadClient(decision);
  if (!client || !isReady(node)) return [];
  const { name } = node.metadata;
  return ifAllowed(decision, lingeringVolumes(client, name, await decision.inputs.podsOn(name)));
}

const isProtected = ({ state }: DecisionBuilder, pod: Pod): boolean =>
  isUnmanaged(pod) && !state.intent.accept?.includes('UNMANAGED_PODS');
const evictable = (decision: DecisionBuilder, pods: Pod[]): Pod[] =>
  pods.filter((pod) => !isTerminating(pod) && !isProtected(decision, pod));

/** Only a cordoned node is asked about its pods, since an operator may make way on that signal alone. */
async function obstacles(
  decision: DecisionBuilder,
  node: KubeNode | undefined,
  pods: Pod[],
  kept: EvictionPace['kept'],
): Promise<Obstacle[]> {
  const { inputs } = decision;
  if (!node) return [MISSING_NODE];
  if (!isCordoned(node)) return [uncordonedNode(await inputs.cordonRefusal(node))];
  const asked = evictable(decision, pods);
  const refusals = await inputs.evictionRefusals(asked);
  const budgets = refusals.size > 0 ? await inputs.budgets() : [];
  const held = [
    ...pods.filter((pod) => !isTerminating(pod) && isProtected(decision, pod)).map(unmanagedPod),
    ...asked.filter((pod) => refusals.has(pod)).map((pod) => stayingPod(pod, refusals.get(pod), budgets)),
    ...[...kept].filter(([pod]) => !refusals.has(pod)).map(([pod, workload]) => keptPod(pod, workload)),
    ...pods.filter(isTerminating).map(terminatingPod),
  ];
  return held.length > 0 ? held : asked.map((pod) => stayingPod(pod, undefined, budgets));
}

/** The node goes to the back of the plan. A step that has committed to it, or is in no plan, fails instead. */
function giveUp(decision: DecisionBuilder, key: string, node: NodeView, found: Obstacle[]): void {
  const causes = listSome(found.map(({ description }) => description));
  const detail = `${node.name} was not drained within ${formatDuration(decision.rollout.drainTimeoutMs)}: ${causes}.`;
  const blockage = { detail, hints: [...new Set(found.map(({ hint }) => hint))] };
  decision.record('DrainBlocked', { step: key, ...blockage });
  const active = decision.active(key);
  if (isCommitted(active) || isHousekeeping(active.step))
    decision.record('StepFailed', { step: key, problem: drainProblem([blockage]) });
  else decision.record('StepAbandoned', { step: key, reason: 'Its drain is blocked.' });
}

const uidOf = ({ metadata }: Pod): string => metadata.uid ?? metadata.name;

/**
 * A pod that came in spite of the cordon would come again however often it is evicted, so it does not hold the drain up.
 * `residents` are the pods of that kind which were there before. One can slip in between their listing and the cordon, so
 * until a resident has left, a newcomer is taken for a resident too, if a controller owns it.
 */
function cameDespiteCordon(present: Pod[], { residents, done }: Partial<ActiveStep['drain']> = {}): Pod[] {
  if (!residents) return [];
  const staying = present.filter((pod) => !isTerminating(pod)).map(uidOf);
  const isSettled = done === true || residents.some((uid) => !staying.includes(uid));
  return present.filter(
    (pod) => ignoresCordon(pod) && !residents.includes(uidOf(pod)) && (isSettled || isUnmanaged(pod)),
  );
}

function waiver(mode: Rollout['drain'], node: NodeView, kubernetesProblem: string | undefined): string | undefined {
  if (mode === 'none') return 'rollout.drain is none.';
  if (kubernetesProblem)
    return `The intent accepts CANNOT_DRAIN, and the Kubernetes API is out of reach: ${kubernetesProblem}.`;
  return !node.kube && node.health === 'down' ? 'It has no Node, and so no pods.' : undefined;
}

/** Advances the drain. True only when this very reconcile has read the node as cordoned and empty. */
export async function drain(
  decision: DecisionBuilder,
  key: string,
  node: NodeView,
  mode: Rollout['drain'],
  kubernetesProblem: string | undefined,
): Promise<boolean> {
  const current = (): ActiveStep['drain'] => {
    const known = decision.active(key).drain;
    return known?.node === node.id ? known : undefined;
  };
  const reason = waiver(mode, node, kubernetesProblem);
  if (node.kube) await recordWorkloads(decision, key, [node.kube]);
  if (reason) {
    if (!current()?.done) decision.record('DrainWaived', { step: key, node: node.id, reason });
    return true;
  }
  const { kube } = node;
  const cordoned = kube !== undefined && isCordoned(kube);
  const present = kube ? await podsLeft(decision, kube) : [];
  const late = cordoned ? cameDespiteCordon(present, current()) : [];
  const pods = present.filter((pod) => !late.includes(pod));
  const volumes = cordoned && pods.length === 0 && !current()?.done ? await volumesLeft(decision, kube) : [];
  const empty = cordoned && pods.length === 0 && volumes.length === 0;
  const residents = pods.filter(ignoresCordon).map(uidOf);
  const hasNewResident = residents.some((uid) => !current()?.residents?.includes(uid));
  if (!current() || (current()?.done && !empty) || hasNewResident) {
    const cordonedByOthers = cordoned && !cordonOwner(kube);
    decision.record('DrainStarted', { step: key, node: node.id, cordonedByOthers, residents });
  }
  if (empty) {
    const left = late.length > 0 ? late.map(qualifiedName) : undefined;
    if (!current()?.done) decision.record('NodeDrained', { step: key, node: node.id, left });
    return true;
  }

  const since = current()?.since ?? decision.now;
  const deadline = since + decision.rollout.drainTimeoutMs;
  const { kept, stuck } = await paceEvictions(decision, key, node, evictable(decision, pods));
  if (stuck.length > 0) {
    decision.failStep(key, workloadsProblem(stuck, decision.rollout.workloadTimeoutMs));
    return false;
  }
  const surging = await surgeSingletons(decision, key, node, evictable(decision, pods));
  if (decision.now >= deadline) {
    giveUp(decision, key, node, [
      ...[...surging].map(([pod, why]) => surgingPod(pod, why)),
      ...(await obstacles(
        decision,
        kube,
        pods.filter((pod) => !surging.has(pod)),
        new Map([...kept].filter(([pod]) => !surging.has(pod))),
      )),
      ...volumes.map(attachedVolume),
    ]);
    return false;
  }
  const due = evictable(decision, pods).filter((pod) => !kept.has(pod) && !surging.has(pod));
  if (kube && !cordoned)
    decision.act({
      do: 'cordon',
      node: kube,
      leavesLoadBalancers: await mayLeaveLoadBalancers(decision),
      // The residents are only known under the cordon, and none may leave before that.
      thenEvict: due.filter((pod) => !ignoresCordon(pod)),
    });
  else if (due.length > 0) decision.act({ do: 'evict', pods: due });
  const staying = [...pods.map(qualifiedName), ...volumes.map(({ claim }) => `the volume of claim ${claim}`)];
  const slow = decision.now - since > NAME_PODS_AFTER_MS && staying.length > 0;
  decision.wait(
    waitFor('DRAINING', `Draining ${node.name}${slow ? `; still there: ${listSome(staying, 3)}` : ''}.`, deadline),
    'soon',
  );
  decision.poll('drain', since);
  return false;
}
