import { messageOf } from '../../contract/errors.js';
import { warning } from '../../contract/problem.js';
import { type KubernetesClient, KubernetesError } from '../../kubernetes/client.js';
import { isCordoned } from '../../kubernetes/drain.js';
import { isReady, type KubeNode, type Pod } from '../../kubernetes/objects.js';
import { isTerminating } from '../../kubernetes/pods.js';
import { isSurged, replicasOf, setSurge, surgeHazard } from '../../kubernetes/singletons.js';
import { isServing, isUnschedulable, whyNotReady } from '../../kubernetes/workload-health.js';
import {
  belongsTo,
  MissingRight,
  readEach,
  type Workload,
  workloadName,
  WorkloadReader,
} from '../../kubernetes/workloads.js';
import { TransportError } from '../../platform/transport.js';
import type { NodeView } from '../../providers/port/index.js';
import type { Surge } from '../domain/events.js';
import { missingSurgeRight } from '../domain/singletons.js';
import { liveSteps } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';

/** One reconcile of one node's drain. */
interface Drain {
  decision: DecisionBuilder;
  client: KubernetesClient;
  reader: WorkloadReader;
  step: string;
  node: KubeNode;
  /** It is the only node of its pool. */
  isAlone: boolean;
}

const NOT_RAISED = 'its second replica has not been added yet';

/** A refusal is a warning, and the pod is then evicted. Anything else is an outage. */
function warnOfRefusal(decision: DecisionBuilder, error: unknown): undefined {
  if (error instanceof TransportError) throw new KubernetesError(messageOf(error));
  if (!(error instanceof KubernetesError) || ![400, 403, 404, 422].includes(error.status ?? 0)) throw error;
  const finding =
    error instanceof MissingRight
      ? missingSurgeRight(error.right)
      : warning(
          'SURGE_NOT_ALLOWED',
          `A workload of one replica got no second pod, and is down while its pod moves. The API server says: ${error.message}`,
          'Fix what the API server names.',
        );
  if (!decision.state.findings.some(({ message }) => message === finding.message))
    decision.record('WarningRaised', { finding });
  return undefined;
}

/** The second pod is asked for only under the cordon, so that it cannot land on the same node. */
async function raise(
  { decision, client, step, node }: Drain,
  workload: Workload,
  pod: Pod,
): Promise<string | undefined> {
  if (replicasOf(workload) !== 1 || (await surgeHazard(client, workload, pod))) return undefined;
  if (!isCordoned(node)) return NOT_RAISED;
  await setSurge(client, workload, true, { dryRun: true });
  const { object: _object, ...ref } = workload;
  // Two pods of one Deployment may both have come this far, as in the middle of its own rollout.
  if (surgeOf(decision, workload)) return NOT_RAISED;
  decision.record('ReplicaAdded', { workload: ref, step, node: node.metadata.name });
  decision.act({ do: 'surge', workload, surged: true });
  return NOT_RAISED;
}

const surgeOf = ({ state }: DecisionBuilder, workload: Workload): Surge | undefined =>
  state.surges?.find((surge) => workloadName(surge.workload) === workloadName(workload));

/** Why the pod has to stay for now, if it has. */
async function reasonToKeep(drain: Drain, pod: Pod): Promise<string | undefined> {
  const { decision, reader, step, node, isAlone } = drain;
  const workload = await reader.workloadOf(pod);
  if (!workload) return undefined;
  const surge = surgeOf(decision, workload);
  if (!surge) return raise(drain, workload, pod);
  if (surge.step !== step) return 'the second replica from an earlier drain has not been removed yet';
  if (!isSurged(workload) && replicasOf(workload) === 1) {
    decision.act({ do: 'surge', workload, surged: true });
    return NOT_RAISED;
  }
  // Somebody else has scaled it since, and Drover does not fight that.
  if (!isSurged(workload) || replicasOf(workload) !== 2) return undefined;
  const others = (await reader.podsOf(workload)).filter((other) => other.spec?.nodeName !== node.metadata.name);
  // What can run only on a pool's one node has to be down while that node is.
  if (others.some(isServing) || (isAlone && others.some(isUnschedulable))) return undefined;
  const second = others.find((other) => !isTerminating(other));
  return second
    ? `its second pod ${second.metadata.name} is not Ready: ${whyNotReady(second)}`
    : 'it has no second pod';
}

/** Gives each Deployment of one replica a second pod. Returns the pods that must wait for theirs, each with the reason. */
export async function surgeSingletons(
  decision: DecisionBuilder,
  step: string,
  { id, pool, kube: node }: NodeView,
  leaving: Pod[],
): Promise<Map<Pod, string>> {
  const { kubernetes: client, view } = await decision.inputs.cluster();
  if (decision.rollout.singletons !== 'surge' || !client || !node || !isReady(node)) return new Map();
  const isAlone = view.nodes.every((other) => other.id === id || other.pool !== pool);
  const drain = { decision, client, reader: new WorkloadReader(client), step, node, isAlone };
  const kept = await readEach(leaving.filter(isServing), async (pod) => {
    const reason = await reasonToKeep(drain, pod).catch((error: unknown) => warnOfRefusal(decision, error));
    return reason ? [[pod, reason] as const] : [];
  });
  return new Map(kept.flat());
}

async function isNeeded({ state, inputs }: DecisionBuilder, { workload, step, node }: Surge): Promise<boolean> {
  if (!liveSteps(state).some((active) => active.step.key === step && active.drain && !active.drain.done)) return false;
  return (await inputs.podsOn(node)).some((pod) => belongsTo(pod, workload) && !isTerminating(pod));
}

/** Takes back each second replica whose first pod has gone, or whose drain is over. Returns those workloads' names. */
export async function releaseSurges(decision: DecisionBuilder): Promise<string[]> {
  const { surges = [] } = decision.state;
  const client = surges.length > 0 ? (await decision.inputs.cluster()).kubernetes : undefined;
  if (!client) return [];
  const reader = new WorkloadReader(client);
  const names = await readEach(surges, async (surge) => {
    if (await isNeeded(decision, surge)) return [];
    const name = workloadName(surge.workload);
    // The replica that this decision adds cannot be seen yet, so it stays on record for the next reconcile.
    if (decision.surges(name)) return [name];
    try {
      const workload = await reader.read(surge.workload);
      if (!workload || !isSurged(workload)) {
        decision.record('ReplicaRemoved', { workload: name });
        return [];
      }
      decision.act({ do: 'surge', workload, surged: false });
    } catch (error) {
      // The replica stays on record until the right is back.
      if (!(error instanceof MissingRight)) throw error;
    }
    return [name];
  });
  return names.flat();
}
