import { text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError } from './client.js';
import { named, type Pod, volumeSchema } from './objects.js';
import { hasFinished } from './pods.js';
import { needing, readEach } from './workloads.js';

export const ATTACHMENTS = {
  path: '/apis/storage.k8s.io/v1/volumeattachments',
  right: 'list volumeattachments.storage.k8s.io',
};

const attachmentSchema = wire(
  {
    spec: wire({ nodeName: text, source: wire({ persistentVolumeName: text }) }),
    status: wire({ detachError: wire({ message: text }) }),
  },
  named,
);

export interface LingeringVolume {
  attachment: string;
  /** The claim, as `namespace/name`. */
  claim: string;
  detachError?: string;
}

const claimsOf = ({ metadata, spec }: Pod): string[] =>
  (spec?.volumes ?? []).flatMap(({ name, ephemeral, persistentVolumeClaim }) => {
    const claim = ephemeral ? `${metadata.name}-${name}` : persistentVolumeClaim?.claimName;
    return claim ? `${metadata.namespace}/${claim}` : [];
  });

/** The claims that are still attached to the node although none of its pods uses them. Throws `KubernetesError`. */
export async function lingeringVolumes(
  client: KubernetesClient,
  node: string,
  pods: Pod[],
): Promise<LingeringVolume[]> {
  // The API server cannot select attachments by their node.
  const all = await needing(ATTACHMENTS.right, client.list(ATTACHMENTS.path, attachmentSchema)).catch(
    (error: unknown) => {
      if (error instanceof KubernetesError && error.status === 404) return [];
      throw error;
    },
  );
  const inUse = new Set(pods.filter((pod) => !hasFinished(pod)).flatMap(claimsOf));
  const own = all.filter(({ spec }) => spec?.nodeName === node && spec.source?.persistentVolumeName);
  const found = await readEach(own, async ({ metadata, spec, status }) => {
    const fieldSelector = `metadata.name=${spec?.source?.persistentVolumeName}`;
    const [volume] = await needing(
      'list persistentvolumes',
      client.list('/api/v1/persistentvolumes', volumeSchema, { fieldSelector }),
    );
    const { claimRef } = volume?.spec ?? {};
    const claim = `${claimRef?.namespace}/${claimRef?.name}`;
    // No pod can be stranded by a volume that has no claim.
    if (!claimRef || volume?.status?.phase === 'Released' || inUse.has(claim)) return [];
    return { attachment: metadata.name, claim, detachError: status?.detachError?.message };
  });
  return found.flat();
}
