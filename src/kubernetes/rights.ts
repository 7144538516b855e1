import { messageOf } from '../contract/errors.js';
import { parseJson } from '../platform/json.js';
import { succeeded } from '../platform/transport.js';
import { type KubernetesClient, KubernetesError, reasonOf } from './client.js';

export const RIGHTS_HINT = "Grant them to the connection's user for the whole cluster, with a ClusterRoleBinding.";

interface Right {
  verb: string;
  group?: string;
  resource: string;
  subresource?: string;
}

const TO_DRAIN: Right[] = [
  { verb: 'patch', resource: 'nodes' },
  { verb: 'list', resource: 'pods' },
  { verb: 'create', resource: 'pods', subresource: 'eviction' },
];

/** Although a review is a POST, the API server stores nothing. */
export async function isDenied(client: KubernetesClient, right: Right): Promise<boolean> {
  const answer = await client
    .request('POST', '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
      apiVersion: 'authorization.k8s.io/v1',
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { group: '', ...right } },
    })
    .catch((error: unknown) => Promise.reject(new KubernetesError(messageOf(error))));
  if (!succeeded(answer)) throw new KubernetesError(reasonOf(answer), answer.status);
  return (parseJson(answer.body) as { status?: { allowed?: boolean } } | undefined)?.status?.allowed === false;
}

/** Lists the rights that a drain needs and this client lacks, such as `patch nodes`. Throws `KubernetesError`. */
export async function missingRights(client: KubernetesClient): Promise<string[]> {
  const denied = await Promise.all(TO_DRAIN.map((right) => isDenied(client, right)));
  return TO_DRAIN.filter((_, index) => denied[index]).map(
    ({ verb, resource, subresource }) => `${verb} ${resource}${subresource ? `/${subresource}` : ''}`,
  );
}
