import { succeeded } from '../platform/transport.js';
import { type KubernetesClient, KubernetesError, reasonOf } from './client.js';
import type { KubeNode, Pod } from './objects.js';

/** Set and removed together with the cordon, so a Node itself tells whose cordon it bears. */
export const CORDONED_BY = 'drover.io/cordoned-by';
const EVICTIONS_AT_ONCE = 10;

export const isCordoned = (node: KubeNode): boolean => node.spec?.unschedulable === true;
export const cordonOwner = (node: KubeNode): string | undefined => node.metadata.annotations?.[CORDONED_BY];

/** Places or lifts a cordon, which is Drover's only with an `owner`. False when the Node has changed since it was read. */
export async function setCordon(
  client: KubernetesClient,
  node: KubeNode,
  cordoned: boolean,
  owner: string | null = null,
): Promise<boolean> {
  const { name, resourceVersion } = node.metadata;
  const answer = await client.request(
    'PATCH',
    `/api/v1/nodes/${encodeURIComponent(name)}?fieldManager=drover`,
    {
      metadata: { resourceVersion, annotations: { [CORDONED_BY]: owner } },
      spec: { unschedulable: cordoned || null },
    },
    { 'content-type': 'application/merge-patch+json' },
  );
  if (succeeded(answer) || answer.status === 404 || answer.status === 409) return succeeded(answer);
  throw new KubernetesError(reasonOf(answer), answer.status);
}

export interface Refusal {
  pod: Pod;
  reason: string;
}

async function evictOne(client: KubernetesClient, pod: Pod, dryRun: boolean): Promise<Refusal[]> {
  const { name, namespace = 'default', uid } = pod.metadata;
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/eviction`;
  const answer = await client.request('POST', path + (dryRun ? '?dryRun=All' : ''), {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    // A StatefulSet reuses the name, and its new pod runs on another node.
    deleteOptions: { preconditions: { uid } },
  });
  return succeeded(answer) || answer.status === 404 || answer.status === 409 ? [] : [{ pod, reason: reasonOf(answer) }];
}

/** Asks once for each pod, through the eviction API alone, and returns the refusals. */
export async function evict(client: KubernetesClient, pods: Pod[], { dryRun = false } = {}): Promise<Refusal[]> {
  const refusals: Refusal[] = [];
  for (let start = 0; start < pods.length; start += EVICTIONS_AT_ONCE) {
    const batch = pods.slice(start, start + EVICTIONS_AT_ONCE);
    refusals.push(...(await Promise.all(batch.map((pod) => evictOne(client, pod, dryRun)))).flat());
  }
  return refusals;
}
