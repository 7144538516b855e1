// Compares workloads with how they were before their pods were moved.
import { listSome } from '../contract/nearest.js';
import { canonicalJson, sha256 } from '../platform/json.js';
import { redact } from '../platform/secrets.js';
import { isReady, type KubeNode, type Pod, selects } from './objects.js';
import { isTerminating, tolerates } from './pods.js';
import {
  MissingRight,
  readEach,
  type Workload,
  workloadName,
  type WorkloadReader,
  type WorkloadRef,
} from './workloads.js';

/** A workload as it was before a drain. */
export interface RecordedWorkload extends WorkloadRef {
  /** This changes when the workload is redeployed, or deleted and made anew. */
  revision?: string;
  /** Its Ready pods. For a DaemonSet this is 1 if it was Ready on the nodes in question, and otherwise 0. */
  ready: number;
  /** Its pods for which there was no node. */
  unschedulable?: number;
  hasBudget?: boolean;
}

export interface WorkloadSnapshot {
  before: RecordedWorkload;
  /** Undefined if it has been deleted. */
  current: Workload | undefined;
  pods: Pod[];
}

export interface UnhealthyWorkload {
  /** An example is `Deployment shop/web`. */
  name: string;
  /** Names the workload, one of its pods, that pod's node and Kubernetes' reason. */
  description: string;
}

/** Kubernetes lifts these taints by itself once a node has started, or has a DaemonSet's pods tolerate them. */
const PASSING_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\//;

export const isServing = (pod: Pod): boolean => isReady(pod) && !isTerminating(pod);

export const isUnschedulable = (pod: Pod): boolean =>
  !isTerminating(pod) &&
  (pod.status?.conditions?.some(({ type, reason }) => type === 'PodScheduled' && reason === 'Unschedulable') ?? false);

/** The pod is on its way to being Ready, or has failed on that way. */
export const isStarting = (pod: Pod): boolean => !isReady(pod) && !isTerminating(pod) && !isUnschedulable(pod);

export const revisionOf = ({ object }: Workload): string | undefined =>
  object && sha256(canonicalJson({ uid: object.metadata.uid, template: object.spec?.template })).slice(0, 12);

/** A workload that was deleted or redeployed is in its owner's hands, so its earlier counts say nothing. */
export const isAsRecorded = ({ before, current }: WorkloadSnapshot): boolean =>
  current !== undefined && revisionOf(current) === before.revision;

/** What an operator wants shows only in the pods that it keeps. */
export const wantedBy = ({ current, pods }: WorkloadSnapshot): number =>
  current?.object ? (current.object.spec?.replicas ?? 1) : pods.length;

/** Kubernetes' own words for why a pod is not Ready. */
export function whyNotReady({ status = {} }: Pod): string {
  const { phase = 'Pending', conditions = [], initContainerStatuses = [], containerStatuses = [] } = status;
  const waiting = [...initContainerStatuses, ...containerStatuses].flatMap(({ state }) => state?.waiting ?? []);
  const unmet = ['PodScheduled', 'Initialized', 'Ready'].flatMap((wanted) =>
    conditions.filter(({ type, status }) => type === wanted && status !== 'True'),
  );
  const cause = [...waiting, ...unmet].find(({ reason }) => reason && reason !== 'PodInitializing');
  const words = [cause?.reason ?? phase, cause?.message].filter(Boolean).join(': ');
  return redact(words).slice(0, 300).replace(/\.$/, '');
}

function describePod(pod: Pod): string {
  const place = pod.spec?.nodeName ? `on ${pod.spec.nodeName} is not Ready` : 'has no node';
  return `pod ${pod.metadata.name} ${place} (${whyNotReady(pod)})`;
}

/** Names the newest of the pods that are not Ready, since an older one may have been broken before. */
export function describeShortfall(workload: WorkloadRef, pods: Pod[], needed: number): string {
  const age = ({ metadata }: Pod): string => metadata.creationTimestamp ?? '';
  const newestFirst = pods.toSorted((a, b) => age(b).localeCompare(age(a)));
  const pod = newestFirst.find(isStarting) ?? newestFirst.find(isUnschedulable);
  const cause = pod ? describePod(pod) : 'its controller has made no pod in place of the missing one';
  return `${workloadName(workload)} has ${pods.filter(isServing).length} of ${needed} pods Ready: ${cause}`;
}

/** Whether the DaemonSet's controller will put a pod on this node. A changed label or taint may keep it away. */
function runsOn(template: Pick<Pod, 'spec'>, { metadata, spec }: KubeNode): boolean {
  const { nodeSelector, affinity } = template.spec ?? {};
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const hasAffinity = terms?.some(
    ({ matchExpressions, matchFields }) =>
      selects({ matchExpressions }, metadata.labels) &&
      selects({ matchExpressions: matchFields }, { 'metadata.name': metadata.name }),
  );
  const bars = (spec?.taints ?? []).filter(
    ({ key, effect }) => effect !== 'PreferNoSchedule' && !PASSING_TAINT.test(key),
  );
  return (
    selects({ matchLabels: nodeSelector }, metadata.labels) &&
    (hasAffinity ?? true) &&
    bars.every((taint) => tolerates(template, taint))
  );
}

function judgeDaemonSet({ before, current, pods }: WorkloadSnapshot, nodes: KubeNode[]): UnhealthyWorkload[] {
  const name = workloadName(before);
  const template = current?.object?.spec?.template;
  const faults = nodes.flatMap((node) => {
    const own = pods.filter((pod) => pod.spec?.nodeName === node.metadata.name && !isTerminating(pod));
    if (own.some(isReady) || !template || !runsOn(template, node)) return [];
    return own[0] ? describePod(own[0]) : `it has no pod on ${node.metadata.name}`;
  });
  return faults.length > 0 ? [{ name, description: `${name}: ${listSome(faults, 1)}` }] : [];
}

/** Those that have fewer Ready pods than before and than they want. DaemonSets are judged on `nodes` alone. */
export function unhealthyWorkloads(snapshots: WorkloadSnapshot[], nodes: KubeNode[]): UnhealthyWorkload[] {
  return snapshots.flatMap((snapshot) => {
    const { before, pods } = snapshot;
    if (before.ready === 0 || !isAsRecorded(snapshot)) return [];
    if (before.kind === 'DaemonSet') return judgeDaemonSet(snapshot, nodes);
    const needed = Math.min(before.ready, wantedBy(snapshot));
    if (pods.filter(isServing).length >= needed) return [];
    return { name: workloadName(before), description: describeShortfall(before, pods, needed) };
  });
}

/** Reads how these workloads are. One that the credentials may not read is left out. Throws `KubernetesError`. */
export async function snapshotWorkloads(
  reader: WorkloadReader,
  recorded: RecordedWorkload[],
  nodes: KubeNode[],
): Promise<WorkloadSnapshot[]> {
  const onlyNode = nodes.length === 1 ? nodes[0]?.metadata.name : undefined;
  const relevant = recorded.filter(({ kind }) => kind !== 'DaemonSet' || nodes.length > 0);
  const snapshots = await readEach(relevant, async (before) => {
    try {
      const [current, pods] = await Promise.all([
        reader.read(before),
        reader.podsOf(before, before.kind === 'DaemonSet' ? onlyNode : undefined),
      ]);
      return [{ before, current, pods }];
    } catch (error) {
      if (error instanceof MissingRight) return [];
      throw error;
    }
  });
  return snapshots.flat();
}
