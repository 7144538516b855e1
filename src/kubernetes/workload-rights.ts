import { ATTACHMENTS } from './attachments.js';
import { type KubernetesClient, KubernetesError } from './client.js';
import { MissingRight, needing, WorkloadReader } from './workloads.js';

const KINDS = ['Deployment', 'ReplicaSet', 'StatefulSet', 'DaemonSet'];

/** Lists the rights to read workloads and attachments that this client lacks. Throws `KubernetesError`. */
export async function missingReadRights(client: KubernetesClient, { attachments = true } = {}): Promise<string[]> {
  const reader = new WorkloadReader(client);
  // The API server refuses a read before it looks for the object, so any name will do.
  const reads: Promise<unknown>[] = [
    ...KINDS.map((kind) => reader.read({ apiVersion: 'apps/v1', kind, namespace: 'default', name: 'drover' })),
    ...(attachments ? [needing(ATTACHMENTS.right, client.get(`${ATTACHMENTS.path}?limit=1`))] : []),
  ];
  const refusal = (error: unknown): string[] => {
    if (error instanceof MissingRight) return [error.right];
    if (error instanceof KubernetesError && error.status === 404) return [];
    throw error;
  };
  return (await Promise.all(reads.map((read) => read.then(() => [], refusal)))).flat();
}
