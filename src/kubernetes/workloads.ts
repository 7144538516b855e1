import type { z } from 'zod';
import { count, text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError } from './client.js';
import {
  type LabelSelector,
  labelSelectorSchema,
  type Metadata,
  named,
  type Pod,
  podSchema,
  podSpecSchema,
  selects,
} from './objects.js';
import { hasFinished } from './pods.js';

/** The controllers whose wishes can be read. Any other kind is an operator's resource, known only by its pods. */
const RESOURCES = new Map([
  ['apps/v1 Deployment', 'deployments'],
  ['apps/v1 ReplicaSet', 'replicasets'],
  ['apps/v1 StatefulSet', 'statefulsets'],
  ['apps/v1 DaemonSet', 'daemonsets'],
]);
const READS_AT_ONCE = 10;

export interface WorkloadRef {
  apiVersion: string;
  kind: string;
  namespace: string;
  name: string;
  /** An operator's resource has none. */
  selector?: LabelSelector;
}

const workloadSchema = wire(
  {
    spec: wire({
      replicas: count,
      selector: labelSelectorSchema,
      strategy: wire({ type: text }),
      template: wire({ spec: podSpecSchema }),
    }),
  },
  named,
);
type WorkloadObject = z.infer<typeof workloadSchema>;

/** A pod's top controller. */
export interface Workload extends WorkloadRef {
  /** An operator's resource is not read. */
  object?: WorkloadObject;
}

/** The credentials lack a right, such as `get deployments.apps`. */
export class MissingRight extends KubernetesError {
  constructor(readonly right: string) {
    super(`the connection's user may not ${right}`, 403);
  }
}

/** Turns a refusal of this read into `MissingRight`. */
export const needing = <Answer>(right: string, read: Promise<Answer>): Promise<Answer> =>
  read.catch((error: unknown) => {
    throw error instanceof KubernetesError && error.status === 403 ? new MissingRight(right) : error;
  });

/** Reads for many items, a few at a time, to spare the API server. */
export async function readEach<Item, Answer>(items: Item[], read: (item: Item) => Promise<Answer>): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (let start = 0; start < items.length; start += READS_AT_ONCE) {
    const batch = items.slice(start, start + READS_AT_ONCE).map(read);
    // When one fails, the others must not go on to act behind the back of a caller that has moved on.
    await Promise.allSettled(batch);
    answers.push(...(await Promise.all(batch)));
  }
  return answers;
}

/** Names a workload for people, as in `Deployment shop/web`, and tells it from the others of its cluster. */
export const workloadName = ({ kind, namespace, name }: WorkloadRef): string => `${kind} ${namespace}/${name}`;

function controllerRef({ namespace = 'default', ownerReferences }: Metadata): WorkloadRef | undefined {
  const owner = ownerReferences?.find(({ controller }) => controller);
  return owner && { apiVersion: owner.apiVersion ?? 'v1', kind: owner.kind, namespace, name: owner.name };
}

/** The pod's direct controller. Bare and static pods have none, and nor do those that run to an end, as a Job's do. */
export function ownerOf(pod: Pod): WorkloadRef | undefined {
  const owner = controllerRef(pod.metadata);
  const runsToAnEnd = owner?.kind === 'Job' || (pod.spec?.restartPolicy ?? 'Always') !== 'Always';
  return runsToAnEnd || hasFinished(pod) || owner?.kind === 'Node' ? undefined : owner;
}

export function belongsTo(pod: Pod, workload: WorkloadRef): boolean {
  const owner = ownerOf(pod);
  if (owner?.namespace !== workload.namespace) return false;
  if (workload.kind !== 'Deployment') return owner.kind === workload.kind && owner.name === workload.name;
  // A Deployment names each ReplicaSet after itself, and adds a hash.
  const namedAfter = owner.name.replace(/-[^-]*$/, '');
  return (
    owner.kind === 'ReplicaSet' &&
    workload.name.startsWith(namedAfter) &&
    selects(workload.selector ?? {}, pod.metadata.labels)
  );
}

function selectorQuery({ matchLabels = {}, matchExpressions = [] }: LabelSelector): string {
  const terms = matchExpressions.map(({ key, operator, values = [] }) => {
    if (operator === 'Exists') return key;
    return operator === 'DoesNotExist' ? `!${key}` : `${key} ${operator.toLowerCase()} (${values.join(',')})`;
  });
  return [...Object.entries(matchLabels).map(([key, value]) => `${key}=${value}`), ...terms].join(',');
}

/**
 * Reads single workloads and their pods, never a whole cluster's. It remembers each answer, so one serves one reconcile
 * or one plan. Its methods throw `MissingRight`, or another `KubernetesError`.
 */
export class WorkloadReader {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(private readonly client: KubernetesClient) {}

  /** Undefined if the pod has no workload, or the workload has been deleted. */
  async workloadOf(pod: Pod): Promise<Workload | undefined> {
    const owner = ownerOf(pod);
    const direct = owner && (await this.read(owner));
    const above = direct?.object && controllerRef(direct.object.metadata);
    // Above a Deployment or a StatefulSet there may be an operator, but the count of replicas is kept below it.
    return direct?.kind === 'ReplicaSet' && above?.kind === 'Deployment' ? this.read(above) : direct;
  }

  /** Undefined if it has been deleted. */
  read({ apiVersion, kind, namespace, name }: WorkloadRef): Promise<Workload | undefined> {
    const ref = { apiVersion, kind, namespace, name };
    const resource = RESOURCES.get(`${apiVersion} ${kind}`);
    if (!resource) return Promise.resolve(ref);
    const path = `/apis/apps/v1/namespaces/${encodeURIComponent(namespace)}/${resource}/${encodeURIComponent(name)}`;
    return this.once(path, async () => {
      try {
        const object = await needing(`get ${resource}.apps`, this.client.get(path, workloadSchema));
        return object.metadata.deletionTimestamp ? undefined : { ...ref, selector: object.spec?.selector, object };
      } catch (error) {
        if (error instanceof KubernetesError && error.status === 404) return undefined;
        throw error;
      }
    });
  }

  /** Includes those that are terminating. */
  async podsOf(workload: WorkloadRef, onNode?: string): Promise<Pod[]> {
    const path = `/api/v1/namespaces/${encodeURIComponent(workload.namespace)}/pods`;
    const query = {
      ...(workload.selector && { labelSelector: selectorQuery(workload.selector) }),
      ...(onNode !== undefined && { fieldSelector: `spec.nodeName=${onNode}` }),
    };
    const pods = await this.once(path + JSON.stringify(query), () =>
      needing('list pods', this.client.list(path, podSchema, query)),
    );
    return pods.filter((pod) => belongsTo(pod, workload));
  }

  private once<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.answers.has(question)) this.answers.set(question, ask());
    return this.answers.get(question) as Promise<Answer>;
  }
}
