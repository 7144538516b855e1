// A Deployment of one replica can be given a second pod for as long as its node is drained.
import { z } from 'zod';
import { succeeded } from '../platform/transport.js';
import { text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError, reasonOf } from './client.js';
import type { Pod } from './objects.js';
import { ignoresCordon } from './pods.js';
import { MissingRight, needing, type Workload } from './workloads.js';

/**
 * This label is set and removed together with the second replica, so that the Deployment itself says whose that is. An
 * annotation would be copied to its ReplicaSet, and stay there.
 */
const SURGED = 'drover.io/surged';

export const SURGE_RIGHT = 'patch deployments.apps';

const claimSchema = wire({ spec: wire({ accessModes: z.array(text) }) });
const autoscalerSchema = wire({ spec: wire({ scaleTargetRef: wire({ kind: text, name: text }) }) });

export const replicasOf = ({ object }: Workload): number | undefined => object && (object.spec?.replicas ?? 1);
export const isSurged = ({ object }: Workload): boolean => object?.metadata.labels?.[SURGED] !== undefined;

async function singleWriterClaim(client: KubernetesClient, { metadata, spec }: Pod): Promise<string | undefined> {
  const path = `/api/v1/namespaces/${encodeURIComponent(metadata.namespace ?? 'default')}/persistentvolumeclaims`;
  for (const name of spec?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []) ??
    []) {
    const claim = await needing(
      'get persistentvolumeclaims',
      client.get(`${path}/${encodeURIComponent(name)}`, claimSchema),
    );
    if (!claim.spec?.accessModes?.some((mode) => mode.endsWith('Many'))) return name;
  }
  return undefined;
}

async function isAutoscaled(client: KubernetesClient, { kind, namespace, name }: Workload): Promise<boolean> {
  const path = `/apis/autoscaling/v2/namespaces/${encodeURIComponent(namespace)}/horizontalpodautoscalers`;
  const autoscalers = await needing('list horizontalpodautoscalers.autoscaling', client.list(path, autoscalerSchema));
  return autoscalers.some(({ spec }) => spec?.scaleTargetRef?.kind === kind && spec.scaleTargetRef.name === name);
}

/** Why a second pod would be unsafe for this workload, if it would. Throws `MissingRight`. */
export async function surgeHazard(client: KubernetesClient, workload: Workload, pod: Pod): Promise<string | undefined> {
  const { kind, object } = workload;
  if (kind !== 'Deployment') return 'it is not a Deployment';
  if (object?.spec?.strategy?.type === 'Recreate') return 'its strategy is Recreate';
  if (object?.metadata.ownerReferences?.some(({ controller }) => controller))
    return 'an operator sets its number of replicas';
  if (ignoresCordon(pod)) return 'a second pod could land on the cordoned node';
  const claim = await singleWriterClaim(client, pod);
  if (claim) return `its volume ${claim} takes a single writer`;
  return (await isAutoscaled(client, workload)) ? 'an autoscaler sets its number of replicas' : undefined;
}

/**
 * Adds the second replica or takes it back. A count that somebody else has set since is kept. The patch holds only for
 * the version that was read; after a conflict the next reconcile decides again. Throws `MissingRight`.
 */
export async function setSurge(
  client: KubernetesClient,
  workload: Workload,
  surged: boolean,
  { dryRun = false } = {},
): Promise<void> {
  const { namespace, name, object } = workload;
  const path = `/apis/apps/v1/namespaces/${encodeURIComponent(namespace)}/deployments/${encodeURIComponent(name)}`;
  const [from, to] = surged ? [1, 2] : [2, 1];
  const answer = await client.request(
    'PATCH',
    `${path}?fieldManager=drover${dryRun ? '&dryRun=All' : ''}`,
    {
      metadata: { resourceVersion: object?.metadata.resourceVersion, labels: { [SURGED]: surged ? 'true' : null } },
      ...(replicasOf(workload) === from && { spec: { replicas: to } }),
    },
    { 'content-type': 'application/merge-patch+json' },
  );
  if (succeeded(answer) || answer.status === 404 || answer.status === 409) return;
  const reason = reasonOf(answer);
  throw answer.status === 403 && /\bcannot patch /.test(reason)
    ? new MissingRight(SURGE_RIGHT)
    : new KubernetesError(reason, answer.status);
}
