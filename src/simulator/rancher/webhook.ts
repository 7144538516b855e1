import { failure } from '../kubernetes/api.js';
import type { ClusterObject } from './objects.js';
import type { Admission } from './store.js';

const SETTINGS =
  'additionalManifest chartValues dataDirectories etcd etcdSnapshotCreate etcdSnapshotRestore infrastructureRef machineGlobalConfig machinePoolDefaults machinePools machineSelectorConfig machineSelectorFiles networking provisionGeneration registries rotateCertificates rotateEncryptionKeys upgradeStrategy';
const POOL_FIELDS =
  'autoscalingMaxSize autoscalingMinSize cloudCredentialSecretName controlPlaneRole displayName drainBeforeDelete drainBeforeDeleteTimeout dynamicSchemaSpec etcdRole hostnameLengthLimit labels machineConfigRef machineDeploymentAnnotations machineDeploymentLabels machineOS maxUnhealthy name nodeStartupTimeout paused quantity rollingUpdate taints unhealthyNodeTimeout unhealthyRange userdata workerRole';

/**
 * Drops the status and the fields that the schema lacks. A field that is already stored is kept, as if the schema were
 * newer.
 */
function prune(next: ClusterObject, old: ClusterObject): void {
  const keep = (object: object, known: string, stored: object = {}): void => {
    for (const key of Object.keys(object))
      if (!known.split(' ').includes(key) && !(key in stored)) Reflect.deleteProperty(object, key);
  };
  next.status = old.status;
  keep(next.spec.rkeConfig, SETTINGS, old.spec.rkeConfig);
  for (const pool of next.spec.rkeConfig.machinePools ?? [])
    keep(
      pool,
      POOL_FIELDS,
      old.spec.rkeConfig.machinePools?.find(({ name }) => name === pool.name),
    );
}

/** Refuses what the schema and Rancher's webhook refuse. Neither checks an image or a version. */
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
  if (old) prune(next, old);
  return undefined;
};
