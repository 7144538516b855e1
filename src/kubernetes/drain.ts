import { z } from 'zod';
import { parseJson } from '../platform/json.js';
import { redact } from '../platform/secrets.js';
import { type HttpAnswer, succeeded } from '../platform/transport.js';
import { text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError, reasonOf } from './client.js';
import type { KubeNode, Pod } from './objects.js';
import { hasOutdatedTaint, taintsOf } from './outdated-taint.js';

/** This annotation is set and removed together with the cordon, so that the Node itself says who cordoned it. */
const CORDONED_BY = 'drover.io/cordoned-by';
/** Service controllers take a node with this label out of their load balancers. Its value says that we placed it. */
const EXCLUDED = 'node.kubernetes.io/exclude-from-external-load-balancers';
const EXCLUDED_BY_US = 'drover';
const REQUESTS_AT_ONCE = 10;

export const isCordoned = (node: KubeNode): boolean => node.spec?.unschedulable === true;
export const cordonOwner = (node: KubeNode): string | undefined => node.metadata.annotations?.[CORDONED_BY];
export const isExcludedFromLoadBalancers = (node: KubeNode): boolean => node.metadata.labels?.[EXCLUDED] !== undefined;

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

interface NodePatch {
  metadata?: object;
  spec: object;
}

/** The patch holds only for the version that was read, since others write a Node's taints and cordon too. */
function patchNode(client: KubernetesClient, node: KubeNode, patch: NodePatch, query = ''): Promise<HttpAnswer> {
  const { name, resourceVersion } = node.metadata;
  return client.request(
    'PATCH',
    `/api/v1/nodes/${encodeURIComponent(name)}?fieldManager=drover${query}`,
    { ...patch, metadata: { ...patch.metadata, resourceVersion } },
    { 'content-type': 'application/merge-patch+json' },
  );
}

/** Gives false if the Node has changed since it was read. */
async function changeNode(client: KubernetesClient, node: KubeNode, patch: NodePatch): Promise<boolean> {
  const answer = await patchNode(client, node, patch);
  if (succeeded(answer) || isOutdated(answer)) return succeeded(answer);
  throw new KubernetesError(reasonOf(answer), answer.status);
}

/** What makes a cordon Drover's own. */
interface Ownership {
  owner: string;
  leavesLoadBalancers?: boolean;
}

/** A node whose turn has come loses its taint in the same patch. */
function cordonPatch(node: KubeNode, cordoned: boolean, ours?: Ownership): NodePatch {
  const label = node.metadata.labels?.[EXCLUDED];
  const excludes = ours?.leavesLoadBalancers && label === undefined;
  const includes = !ours && label === EXCLUDED_BY_US;
  return {
    metadata: {
      annotations: { [CORDONED_BY]: ours?.owner ?? null },
      ...((excludes === true || includes) && { labels: { [EXCLUDED]: excludes ? EXCLUDED_BY_US : null } }),
    },
    spec: { unschedulable: cordoned || null, ...(hasOutdatedTaint(node) && { taints: taintsOf(node, false) }) },
  };
}

/** Places or lifts a cordon, which counts as Drover's only with `ours`. Gives false if the Node has changed since it was read. */
export const setCordon = (
  client: KubernetesClient,
  node: KubeNode,
  cordoned: boolean,
  ours?: Ownership,
): Promise<boolean> => changeNode(client, node, cordonPatch(node, cordoned, ours));

/** Tries the cordon as a dry run. */
export async function cordonRefusal(
  client: KubernetesClient,
  node: KubeNode,
  owner: string,
): Promise<Refusal | undefined> {
  const answer = await patchNode(client, node, cordonPatch(node, true, { owner }), '&dryRun=All');
  return succeeded(answer) ? undefined : refusalIn(answer);
}

export interface TaintChange {
  node: KubeNode;
  outdated: boolean;
}

/** Places or lifts the taint of outdated nodes. A Node that has changed since it was read is left for the next time. */
export async function setTaints(client: KubernetesClient, changes: TaintChange[]): Promise<void> {
  for (let start = 0; start < changes.length; start += REQUESTS_AT_ONCE) {
    await Promise.all(
      changes
        .slice(start, start + REQUESTS_AT_ONCE)
        .map(({ node, outdated }) => changeNode(client, node, { spec: { taints: taintsOf(node, outdated) } })),
    );
  }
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
  for (let start = 0; start < pods.length; start += REQUESTS_AT_ONCE) {
    const batch = pods.slice(start, start + REQUESTS_AT_ONCE);
    const answers = await Promise.all(
      batch.map(async (pod) => ({ pod, refusal: await evictOne(client, pod, dryRun) })),
    );
    for (const { pod, refusal } of answers) if (refusal) refusals.set(pod, refusal);
  }
  return refusals;
}
