// Rancher generates the RKEControlPlane and the MachineDeployments from the Cluster and its machine configs.
import { canonicalJson, sha256 } from '../../platform/json.js';
import type { ClusterState } from './cluster-state.js';
import { copiedEntry } from './in-place/selector.js';
import {
  CAPI,
  CLUSTER_LABEL,
  type ConfigObject,
  type ControlPlaneSpec,
  DEPLOYMENT_LABEL,
  type DeploymentObject,
  MACHINE_API,
  type MachineSpec,
  type MachineTemplate,
  NO_DRAIN,
  POOL_LABEL,
  type PoolObject,
  type TemplateObject,
} from './objects.js';
import { resourceOf } from './store.js';

export function controlPlaneSpec({ object }: ClusterState): ControlPlaneSpec {
  const { machinePools: _pools, ...settings } = object.spec.rkeConfig;
  if (settings.machineSelectorConfig) settings.machineSelectorConfig = settings.machineSelectorConfig.map(copiedEntry);
  return structuredClone({ ...settings, kubernetesVersion: object.spec.kubernetesVersion });
}

export function machineTemplate(
  { name }: ClusterState,
  pool: PoolObject,
  infrastructureRef: MachineSpec['infrastructureRef'],
): MachineTemplate {
  const labels = pool.labels ?? {};
  return {
    metadata: {
      labels: {
        ...labels,
        [CLUSTER_LABEL]: name,
        [POOL_LABEL]: pool.name,
        'rke.cattle.io/cluster-name': name,
        'cattle.io/os': pool.machineOS || 'linux',
        ...(pool.etcdRole && { 'rke.cattle.io/etcd-role': 'true' }),
        ...(pool.controlPlaneRole && { 'rke.cattle.io/control-plane-role': 'true' }),
        ...(pool.workerRole && { 'rke.cattle.io/worker-role': 'true' }),
      },
      annotations: {
        ...(!pool.drainBeforeDelete && { [NO_DRAIN]: 'true' }),
        ...(Object.keys(labels).length > 0 && { 'rke.cattle.io/labels': canonicalJson(labels) }),
        ...(!!pool.taints?.length && { 'rke.cattle.io/taints': JSON.stringify(pool.taints) }),
      },
    },
    spec: {
      clusterName: name,
      bootstrap: { configRef: { apiGroup: 'rke.cattle.io', kind: 'RKEBootstrapTemplate', name: `${name}-bootstrap` } },
      infrastructureRef,
    },
  };
}

/** The name is a hash of the fields that are not empty, so the same values give the same template. */
function templateFor(
  { store, namespace, name }: ClusterState,
  deployment: string,
  config: ConfigObject,
): TemplateObject {
  const { apiVersion: _api, kind: configKind, metadata: _metadata, ...fields } = config;
  const hash = sha256(
    deployment + canonicalJson(Object.fromEntries(Object.entries(fields).filter(([, value]) => value))),
  );
  const template: TemplateObject = {
    apiVersion: MACHINE_API,
    kind: configKind.replace(/Config$/, 'MachineTemplate'),
    metadata: { name: `${deployment}-${hash.slice(0, 8)}`, namespace, labels: { [CLUSTER_LABEL]: name } },
    spec: { template: { spec: structuredClone(fields) } },
  };
  return store.get(resourceOf(template), namespace, template.metadata.name) ?? store.create(template);
}

function generateDeployment(cluster: ClusterState, pool: PoolObject, config: ConfigObject): void {
  const { store, namespace } = cluster;
  const name = `${cluster.name}-${pool.name}`;
  const { kind, metadata } = templateFor(cluster, name, config);
  const template = machineTemplate(cluster, pool, { apiGroup: 'rke-machine.cattle.io', kind, name: metadata.name });
  const own = { [CLUSTER_LABEL]: cluster.name, [DEPLOYMENT_LABEL]: name };
  Object.assign(template.metadata.labels, own);
  const rollingUpdate = {
    maxSurge: pool.rollingUpdate?.maxSurge ?? 1,
    maxUnavailable: pool.rollingUpdate?.maxUnavailable ?? 0,
  };
  const spec: DeploymentObject['spec'] = {
    clusterName: cluster.name,
    replicas: pool.quantity ?? 1,
    paused: pool.paused ?? false,
    selector: { matchLabels: own },
    rollout: { strategy: { type: 'RollingUpdate', rollingUpdate } },
    template,
  };
  const annotations = { ...pool.machineDeploymentAnnotations };
  const old = cluster.deployment(pool.name);
  if (!old) {
    const fresh = { name, namespace, labels: { [CLUSTER_LABEL]: cluster.name }, annotations };
    store.create<DeploymentObject>({ apiVersion: CAPI, kind: 'MachineDeployment', metadata: fresh, spec, status: {} });
  } else if (canonicalJson(old.spec) !== canonicalJson(spec)) {
    const kept = cluster.keepsForeignAnnotations ? old.metadata.annotations : {};
    store.update(old, () =>
      Object.assign(old, { spec, metadata: { ...old.metadata, annotations: { ...kept, ...annotations } } }),
    );
  }
}

export function generate(cluster: ClusterState): void {
  const { store, object, controlPlane } = cluster;
  // These two are set before any work is done, so they can be current beside an old Ready.
  store.update(object, ({ status, metadata }) => (status.observedGeneration = metadata.generation ?? 0));
  store.update(controlPlane, () => (controlPlane.spec = controlPlaneSpec(cluster)));
  store.update(controlPlane, ({ status, metadata }) => (status.observedGeneration = metadata.generation ?? 0));

  for (const pool of cluster.pools) {
    const config = cluster.config(pool.name);
    if (!config) continue;
    const owner = {
      apiVersion: object.apiVersion,
      kind: 'Cluster',
      name: cluster.name,
      uid: object.metadata.uid,
      controller: true,
    };
    store.update(config, ({ metadata }) => (metadata.ownerReferences ??= [owner]));
    generateDeployment(cluster, pool, config);
  }
  for (const deployment of cluster.deployments()) {
    if (!cluster.pools.some(({ name }) => name === deployment.spec.template.metadata.labels[POOL_LABEL]))
      store.update(deployment, ({ metadata }) => (metadata.deletionTimestamp ??= store.timestamp()));
  }
}
