import { type Metadata, named } from '../../../../../kubernetes/objects.js';
import { wire } from '../../../../../platform/wire.js';
import { METADATA_LIST, type RancherApi } from '../../../client/api.js';
import { pathOf, type Rke2Snapshot } from '../../snapshot.js';
import { type ApiWrite, mergePatch } from '../../../client/writes.js';

export const PRE_DRAIN_HOOK = 'drover.io/pre-drain';
export const POST_DRAIN_HOOK = 'drover.io/post-drain';
const MACHINE_NAME = 'rke.cattle.io/machine-name';

const secretSchema = wire({}, named);

/** The exchange between Rancher and Drover's drain hooks about one node, kept in the annotations of its plan secret. */
export interface Handshake {
  machine: string;
  /** `asks` and `restarted` wait for Drover's answer, and the other phases wait for Rancher. */
  phase: 'opening' | 'asks' | 'restarting' | 'restarted' | 'closing';
  /** Rancher has both of Drover's answers. */
  isAnswered: boolean;
  drainError: string | undefined;
  answer(...hooks: string[]): ApiWrite;
}

function handshakeIn({ name, namespace = '', resourceVersion, labels, annotations = {} }: Metadata): Handshake[] {
  const options = annotations['rke.cattle.io/drain-options'];
  if (!options?.includes(PRE_DRAIN_HOOK)) return [];
  const has = (key: string): boolean => annotations[key] === options;
  const before = has(PRE_DRAIN_HOOK) ? 'restarting' : has('rke.cattle.io/pre-drain') ? 'asks' : 'opening';
  const after = has(POST_DRAIN_HOOK) ? 'closing' : 'restarted';
  return [
    {
      machine: labels?.[MACHINE_NAME] ?? '',
      phase: has('rke.cattle.io/post-drain') ? after : before,
      isAnswered: has(PRE_DRAIN_HOOK) && has(POST_DRAIN_HOOK),
      drainError: annotations['rke.cattle.io/drain-error'] || undefined,
      // The resourceVersion keeps a late answer from being taken as the answer to the next handshake.
      answer: (...hooks) =>
        mergePatch(pathOf('v1', namespace, 'secrets', name), {
          metadata: { resourceVersion, annotations: Object.fromEntries(hooks.map((hook) => [hook, options])) },
        }),
    },
  ];
}

export interface PlanSecrets {
  handshakes: Handshake[];
  /** The Machine that Rancher takes first. */
  initNode: string | undefined;
}

/** Reads only metadata, since a plan secret holds the join token. Gives undefined if Secrets may not be listed. */
export async function readPlanSecrets(
  api: RancherApi,
  { name, namespace }: Rke2Snapshot,
): Promise<PlanSecrets | undefined> {
  const query = { labelSelector: `rke.cattle.io/cluster-name=${name}` };
  const listing = api.management.list(pathOf('v1', namespace, 'secrets'), secretSchema, query, METADATA_LIST);
  const secrets = (await api.read(api.unless([403], listing)))?.map(({ metadata }) => metadata);
  const init = secrets?.find(({ labels }) => labels?.['rke.cattle.io/init-node'] === 'true');
  return secrets && { handshakes: secrets.flatMap(handshakeIn), initNode: init?.labels?.[MACHINE_NAME] };
}
