import type { KubernetesClient } from '../../kubernetes/client.js';
import type { KubeNode, Pod } from '../../kubernetes/objects.js';
import { budgetsOf, isTerminating } from '../../kubernetes/pods.js';
import { isServing, isUnschedulable, type RecordedWorkload, revisionOf } from '../../kubernetes/workload-health.js';
import {
  belongsTo,
  MissingRight,
  needing,
  ownerOf,
  readEach,
  type Workload,
  workloadName,
  WorkloadReader,
} from '../../kubernetes/workloads.js';
import { missingWorkloadRights } from '../domain/workloads.js';
import type { DecisionBuilder } from './decision-builder.js';

/** Undefined if the intent leaves workloads out, or the cluster's API is out of reach. */
export async function workloadClient({ inputs, rollout }: DecisionBuilder): Promise<KubernetesClient | undefined> {
  const { kubernetes, view } = await inputs.cluster();
  return rollout.workloadTimeoutMs > 0 && !view.kubernetesProblem ? kubernetes : undefined;
}

/** A read that the credentials may not make gives nothing, and the upgrade gets one warning for that right. */
export async function ifAllowed<Item>(decision: DecisionBuilder, read: Promise<Item[]>): Promise<Item[]> {
  try {
    return await read;
  } catch (error) {
    if (!(error instanceof MissingRight)) throw error;
    const finding = missingWorkloadRights([error.right]);
    if (!decision.state.findings.some(({ code, message }) => code === finding.code && message.includes(error.right)))
      decision.record('WarningRaised', { finding });
    return [];
  }
}

async function count(
  { inputs }: DecisionBuilder,
  reader: WorkloadReader,
  workload: Workload,
  hosted: Pod[],
): Promise<RecordedWorkload> {
  const { object: _object, ...ref } = workload;
  const known = { ...ref, revision: revisionOf(workload) };
  const own = hosted.filter((pod) => belongsTo(pod, workload));
  if (workload.kind === 'DaemonSet') return { ...known, ready: own.every(isServing) ? 1 : 0 };
  const [pods, budgets] = await Promise.all([reader.podsOf(workload), inputs.budgets()]);
  return {
    ...known,
    ready: pods.filter(isServing).length,
    unschedulable: pods.filter(isUnschedulable).length || undefined,
    hasBudget: own.every((pod) => budgetsOf(pod, budgets).length > 0) || undefined,
  };
}

/** Records how the workloads on these nodes are, before the step moves them. Each controller is looked up once. */
export async function recordWorkloads(decision: DecisionBuilder, key: string, nodes: KubeNode[]): Promise<void> {
  const client = await workloadClient(decision);
  if (!client) return;
  const podsOn = ({ metadata }: KubeNode): Promise<Pod[]> =>
    ifAllowed(decision, needing('list pods', decision.inputs.podsOn(metadata.name)));
  const hosted = (await readEach(nodes, podsOn)).flat().filter((pod) => !isTerminating(pod));
  const unknown = new Map<string, Pod>();
  for (const pod of hosted) {
    const owner = ownerOf(pod);
    if (owner) unknown.set(workloadName(owner), pod);
  }
  for (const owner of decision.state.moved?.[key]?.owners ?? []) unknown.delete(owner);
  if (unknown.size === 0) return;

  const reader = new WorkloadReader(client);
  const countOf = async (pod: Pod): Promise<RecordedWorkload[]> => {
    const workload = await reader.workloadOf(pod);
    return workload ? [await count(decision, reader, workload, hosted)] : [];
  };
  const counted = await readEach([...unknown.values()], (pod) => ifAllowed(decision, countOf(pod)));
  const workloads = [...new Map(counted.flat().map((workload) => [workloadName(workload), workload])).values()];
  decision.record('WorkloadsRecorded', { step: key, owners: [...unknown.keys()], workloads });
}
