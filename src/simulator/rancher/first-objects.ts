// These functions build the objects that a cluster starts with.
import { hex } from '../world.js';
import type { ClusterState } from './cluster-state.js';
import { controlPlaneSpec, machineTemplate } from './generate.js';
import {
  type ClusterObject,
  CONFIG_API,
  type ConfigObject,
  type ControlPlaneObject,
  type MachineTemplate,
  POOL_LABEL,
  type PoolObject,
} from './objects.js';
import { DEFAULT_VERSION, DRIVERS, type RancherPoolSpec, type RancherSpec } from './spec.js';

const ready = (...types: string[]): ClusterObject['status']['conditions'] =>
  types.map((type) => ({ type, status: 'True' }));

/** The result is keyed by pool name. */
export function createConfigs(spec: RancherSpec, cluster: ClusterState): Map<string, ConfigObject> {
  const { driver = 'Vmwarevsphere' } = spec;
  if (driver === 'custom') return new Map();
  const shared = new Map<string, ConfigObject>();
  return new Map(
    spec.pools.map(({ name, config = name, image, configFields }) => {
      const object =
        shared.get(config) ??
        cluster.store.create<ConfigObject>({
          apiVersion: CONFIG_API,
          kind: `${driver}Config`,
          metadata: { name: `nc-${spec.name}-${config}-${hex(cluster.world, 5)}`, namespace: cluster.namespace },
          ...DRIVERS[driver](image),
          ...configFields,
        });
      shared.set(config, object);
      return [name, object];
    }),
  );
}

function poolObject(
  { name, size = 1, roles = ['worker'], labels, fields }: RancherPoolSpec,
  config?: ConfigObject,
): PoolObject {
  return {
    name,
    quantity: size,
    ...(roles.includes('etcd') && { etcdRole: true }),
    ...(roles.includes('control-plane') && { controlPlaneRole: true }),
    ...(roles.includes('worker') && { workerRole: true }),
    machineConfigRef: { kind: config?.kind ?? '', name: config?.metadata.name ?? '' },
    ...(labels && { labels }),
    ...structuredClone(fields),
  };
}

export function clusterObject(
  spec: RancherSpec,
  { id, namespace }: ClusterState,
  configs: Map<string, ConfigObject>,
): ClusterObject {
  const machinePools = spec.pools.map((pool) => poolObject(pool, configs.get(pool.name)));
  return {
    apiVersion: 'provisioning.cattle.io/v1',
    kind: 'Cluster',
    metadata: { name: spec.name, namespace, annotations: { 'field.cattle.io/creatorId': 'user-owner' } },
    spec: {
      kubernetesVersion: spec.version ?? DEFAULT_VERSION,
      rkeConfig: {
        machineGlobalConfig: { cni: 'calico' },
        upgradeStrategy: {
          controlPlaneConcurrency: '1',
          workerConcurrency: '1',
          controlPlaneDrainOptions: { enabled: false },
          workerDrainOptions: { enabled: false },
        },
        ...structuredClone(spec.rkeConfig),
        ...(spec.driver !== 'custom' && { machinePools }),
      },
    },
    status: {
      clusterName: id,
      ready: true,
      observedGeneration: 1,
      conditions: ready('Ready', 'Updated', 'Provisioned'),
    },
  };
}

export const controlPlaneObject = (cluster: ClusterState): ControlPlaneObject => ({
  apiVersion: 'rke.cattle.io/v1',
  kind: 'RKEControlPlane',
  metadata: { name: cluster.name, namespace: cluster.namespace },
  spec: controlPlaneSpec(cluster),
  status: { observedGeneration: 1, conditions: ready('Ready'), appliedSpec: controlPlaneSpec(cluster) },
});

/** Registered machines belong to no pool and no MachineSet. */
export function customMachines(spec: RancherSpec, cluster: ClusterState): MachineTemplate[] {
  return (spec.driver === 'custom' ? spec.pools : []).flatMap((pool) =>
    Array.from({ length: pool.size ?? 1 }, () => {
      const template = machineTemplate(cluster, poolObject(pool), {
        apiGroup: 'rke.cattle.io',
        kind: 'CustomMachine',
        name: '',
      });
      delete template.metadata.labels[POOL_LABEL];
      return template;
    }),
  );
}
