import type { ClusterRef } from '../contract/cluster.js';
import type { KnownProblem } from '../contract/problem.js';
import type { Provider } from '../providers/port/index.js';

/** Every connection that sees a cluster gives it the same key, so that they share its lock. */
export const clusterKey = ({ provider, id }: ClusterRef): string => `${provider}:${id}`;

export const refOf = ({ id, name, provider, connection }: ClusterRef): ClusterRef => ({
  id,
  name,
  provider,
  connection,
});

export function readOnlyProblem({ connection, readOnly }: Provider): KnownProblem | undefined {
  if (!readOnly) return undefined;
  const hint = 'Remove "access: read-only" from it to let Drover upgrade its clusters.';
  return { code: 'READ_ONLY_CONNECTION', message: `Connection "${connection}" is read-only.`, hint };
}
