import { z } from 'zod';
import { parseJson } from '../platform/json.js';
import { redact } from '../platform/secrets.js';
import { type HttpAnswer, succeeded } from '../platform/transport.js';
import { text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError, reasonOf } from './client.js';
import type { KubeNode, Pod } from './objects.js';

/** This annotation is set and removed together with the cordon, so that the Node itself says who cordoned it. */
const CORDONED_BY = 'drover.io/cordoned-by';
const EVICTIONS_AT_ONCE = 10;

export const isCordoned = (node: KubeNode): boolean => node.spec?.unschedulable === true;
export const cordonOwner = (node: KubeNode): string | undefined => node.metadata.annotations?.[CORDONED_BY];

export interface Refusal {
  status: number;
  reason: string;
}

const statusSchema = wire({ details: wire({ causes: z.array(wire({ message: text })) }) });

/** A Status object gives a budget's figures among its causes. */
function refusalIn(answer: HttpAnswer): Refusal {
  const { details } = statusSchema.safeParse(parseJson(answer.body)).data ?? {};
  const cause = redact(details?.causes?.[0]?.message ?? '').slice(0, 300);
  const reason = reasonOf(answer);
  return { status: answer.status, reason: reason.includes(cause) ? reason : `${reason} ${cause}` };
}

/** The object has changed or gone since it was read, so the next reconcile decides again. */
const isOutdated = ({ status }: HttpAnswer): boolean => status === 404 || status === 409;

function patchCordon(
  client: KubernetesClient,
  node: KubeNode,
  cordoned: boolean,
  owner: string | null,
  query = '',
): Promise<HttpAnswer> {
  const { name, resourceVersion } = node.metadata;
  return client.request(
    'PATCH',
    `/api/v1/nodes/${encodeURIComponent(name)}?fieldManager=drover${query}`,
    {
      metadata: { resourceVersion, annotations: { [CORDONED_BY]: owner } },
      spec: { unschedulable: cordoned || null },
    },
    { 'content-type': 'application/merge-patch+json' },
  );
}

/**
 * Places or lifts a cordon, which counts as Drover's only with an `owner`. Gives false if the Node has changed since it
 * was read.
 */
export async function setCordon(
  client: KubernetesClient,
  node: KubeNode,
  cordoned: boolean,
  owner: string | null = null,
): Promise<boolean> {
  const answer = await patchCordon(client, node, cordoned, owner);
  if (succeeded(answer) || isOutdated(answer)) return succeeded(answer);
  throw new KubernetesError(reasonOf(answer), answer.status);
}

/** Tries the cordon as a dry run. */
export async function cordonRefusal(
  client: KubernetesClient,
  node: KubeNode,
  owner: string,
): Promise<Refusal | undefined> {
  const answer = await patchCordon(client, node, true, owner, '&dryRun=All');
  return succeeded(answer) ? undefined : refusalIn(answer);
}

async function evictOne(client: KubernetesClient, pod: Pod, dryRun: boolean): Promise<Refusal | undefined> {
  const { name, namespace = 'default', uid } = pod.metadata;
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/pods/${encodeURIComponent(name)}/eviction`;
  const answer = await client.request('POST', path + (dryRun ? '?dryRun=All' : ''), {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name, namespace },
    // A StatefulSet reuses the name, and its new pod runs on another node.
    deleteOptions: { preconditions: { uid } },
  });
  return succeeded(answer) || isOutdated(answer) ? undefined : refusalIn(answer);
}

/** Asks once for each pod, through the eviction API alone, and returns the refusals. */
export async function evict(
  client: KubernetesClient,
  pods: Pod[],
  { dryRun = false } = {},
): Promise<Map<Pod, Refusal>> {
  const refusals = new Map<Pod, Refusal>();
  for (let start = 0; start < pods.length; start += EVICTIONS_AT_ONCE) {
    const batch = pods.slice(start, start + EVICTIONS_AT_ONCE);
    const answers = await Promise.all(
      batch.map(async (pod) => ({ pod, refusal: await evictOne(client, pod, dryRun) })),
    );
    for (const { pod, refusal } of answers) if (refusal) refusals.set(pod, refusal);
  }
  return refusals;
}
