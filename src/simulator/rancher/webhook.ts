import { failure } from '../kubernetes/api.js';
import type { ClusterObject } from './objects.js';
import type { Admission } from './store.js';

/** What the schema and Rancher's webhook refuse. Nothing checks an image or a version. */
export const admitCluster: Admission<ClusterObject> = (next, old) => {
  const invalid = (message: string): ReturnType<Admission> =>
    failure(422, 'Invalid', `Cluster.provisioning.cattle.io "${next.metadata.name}" is invalid: ${message}`);
  const creatorOf = (cluster: ClusterObject): unknown => cluster.metadata.annotations?.['field.cattle.io/creatorId'];
  if (old && creatorOf(old) !== creatorOf(next)) return invalid('the creatorId annotation cannot be changed');
  if (!next.spec.rkeConfig) return invalid('spec.rkeConfig cannot be added or removed');
  const { machinePools, upgradeStrategy } = next.spec.rkeConfig;
  const names = (machinePools ?? []).map(({ name }) => name);
  if (new Set(names).size < names.length) return invalid('spec.rkeConfig.machinePools: Duplicate value');
  const concurrencies: unknown[] = [upgradeStrategy?.controlPlaneConcurrency, upgradeStrategy?.workerConcurrency];
  if (concurrencies.some((value) => typeof (value ?? '') !== 'string'))
    return invalid('spec.rkeConfig.upgradeStrategy: a concurrency must be of type string');
  if (old) next.status = old.status;
  return undefined;
};
