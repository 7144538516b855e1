import type { KubeNode, Metadata } from '../../../kubernetes/objects.js';
import type { Downstream } from '../client/api.js';
import { driverOf, type ImageFields, imageOf } from './drivers.js';
import {
  annotationOf,
  DEPLOYMENT_LABEL,
  PAUSED,
  POOL_LABEL,
  type WireCluster,
  type WireControlPlane,
  type WireDeployment,
  type WireMachine,
  type WirePool,
  type WireSet,
} from '../client/wire.js';

export type Role = 'etcd' | 'control-plane' | 'worker';

/** A machine config without its content, which may hold passwords. */
export interface MachineConfig {
  kind: string;
  metadata: Metadata;
  fields: ImageFields;
}

/** These are read only for an inventory or a change of image. Each map's key is `kind/name`. */
export interface ImageRecords {
  configs: Map<string, MachineConfig>;
  /** Holds the image fields of infrastructure machines and machine templates. */
  built: Map<string, ImageFields>;
}

export interface Records extends ImageRecords {
  /** The group and version of Cluster API, such as `cluster.x-k8s.io/v1beta2`. */
  capi: string;
  cluster: WireCluster;
  controlPlane: WireControlPlane | undefined;
  deployments: WireDeployment[];
  sets: WireSet[];
  machines: WireMachine[];
}

export interface Machine {
  /** The Machine's name, which is the `NodeId`. */
  id: string;
  /** Its Node's name, once it has one. */
  name: string;
  /** A custom machine has no pool, and gets its roles as one, such as `etcd+control-plane`. */
  pool: string;
  roles: Role[];
  windows: boolean;
  deleting: boolean;
  path: string;
  object: WireMachine;
  node: KubeNode | undefined;
  /** The image that its driver was asked to boot. */
  image: string | undefined;
}

export interface MachinePool {
  name: string;
  /** Its index in `machinePools` in this snapshot. A patch must `test` the name there. */
  index: number;
  spec: WirePool;
  roles: Role[];
  deployment: WireDeployment | undefined;
  parked: boolean;
  sets: WireSet[];
  machines: Machine[];
  config: MachineConfig | undefined;
}

/** The state of an RKE2 or K3s cluster that Rancher provisioned, as one reconcile read it. */
export interface Rke2Snapshot extends ImageRecords {
  /** The management cluster's id, which names the downstream API. */
  id: string;
  name: string;
  namespace: string;
  distribution: 'rke2' | 'k3s';
  capi: string;
  cluster: WireCluster;
  clusterPath: string;
  controlPlane: WireControlPlane | undefined;
  controlPlanePath: string;
  /** A custom cluster has no pools. */
  pools: MachinePool[];
  /** These include the MachineDeployments of removed pools, until they are deleted. */
  deployments: WireDeployment[];
  sets: WireSet[];
  /** The Machines are sorted by name. */
  machines: Machine[];
  kubernetesProblem: string | undefined;
}

export const pathOf = (api: string, namespace: string, plural: string, name?: string): string =>
  `${api === 'v1' ? '/api' : '/apis'}/${api}/namespaces/${encodeURIComponent(namespace)}/${plural}` +
  (name === undefined ? '' : `/${encodeURIComponent(name)}`);

export const pluralOf = (kind: string): string => `${kind.toLowerCase()}s`;

export const refKey = (ref: { kind?: string; name?: string } | null | undefined): string => `${ref?.kind}/${ref?.name}`;

export const distributionOf = ({ spec }: WireCluster): Rke2Snapshot['distribution'] =>
  spec.kubernetesVersion?.includes('k3s') ? 'k3s' : 'rke2';

export const poolsOf = ({ spec }: WireCluster): WirePool[] => spec.rkeConfig?.machinePools ?? [];

export const isServer = ({ roles }: { roles: Role[] }): boolean => roles.some((role) => role !== 'worker');

export const versionOf = ({ node, object }: Machine): string => (node ?? object).status?.nodeInfo?.kubeletVersion ?? '';

/** A Node bears the uid of its Machine. */
export const MACHINE_LABEL = 'rke.cattle.io/machine';

const ROLES: Role[] = ['etcd', 'control-plane', 'worker'];

/** The image that an infrastructure machine or a machine template asks for, if it was read. */
export function builtImage(
  { built }: ImageRecords,
  ref: { kind?: string; name?: string } | undefined,
): string | undefined {
  const [driver, fields] = [driverOf(ref?.kind), built.get(refKey(ref))];
  return driver && fields && imageOf(driver, fields);
}

function toMachine(object: WireMachine, records: Records, nodes: Map<string, KubeNode>): Machine {
  const { name, namespace = '', uid, labels = {}, deletionTimestamp } = object.metadata;
  const roles = ROLES.filter((role) => labels[`rke.cattle.io/${role}-role`] === 'true');
  const nodeName = object.status?.nodeRef?.name;
  const node = nodes.get(nodeName ?? '');
  // A new machine can reuse a host name, so a Node of that name may belong to another Machine.
  const isOwn = (node?.metadata.labels?.[MACHINE_LABEL] ?? uid) === uid;
  return {
    id: name,
    name: nodeName ?? name,
    pool: labels[POOL_LABEL] ?? (roles.join('+') || 'custom'),
    roles,
    windows: labels['cattle.io/os'] === 'windows',
    deleting: deletionTimestamp !== undefined,
    path: pathOf(records.capi, namespace, 'machines', name),
    object,
    node: isOwn ? node : undefined,
    image: builtImage(records, object.spec.infrastructureRef),
  };
}

function toPool(spec: WirePool, index: number, records: Records, machines: Machine[]): MachinePool {
  const deployment = records.deployments.find((one) => one.spec.template?.metadata?.labels?.[POOL_LABEL] === spec.name);
  const flags = { etcd: spec.etcdRole, 'control-plane': spec.controlPlaneRole, worker: spec.workerRole };
  return {
    name: spec.name,
    index,
    spec,
    roles: ROLES.filter((role) => flags[role]),
    deployment,
    parked: deployment !== undefined && annotationOf(deployment, PAUSED) !== undefined,
    sets: records.sets.filter(
      ({ metadata }) => deployment && metadata.labels?.[DEPLOYMENT_LABEL] === deployment.metadata.name,
    ),
    machines: machines.filter(({ pool }) => pool === spec.name),
    config: records.configs.get(refKey(spec.machineConfigRef)),
  };
}

export function toSnapshot(records: Records, { nodes, problem }: Downstream): Rke2Snapshot {
  const { capi, cluster, controlPlane, configs, built } = records;
  const { name, namespace = '' } = cluster.metadata;
  const byName = new Map(nodes.map((node) => [node.metadata.name, node]));
  const machines = records.machines
    .map((one) => toMachine(one, records, byName))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    id: cluster.status?.clusterName ?? '',
    name,
    namespace,
    distribution: distributionOf(cluster),
    capi,
    cluster,
    clusterPath: pathOf('provisioning.cattle.io/v1', namespace, 'clusters', name),
    controlPlane,
    controlPlanePath: pathOf('rke.cattle.io/v1', namespace, 'rkecontrolplanes', name),
    pools: poolsOf(cluster).map((spec, index) => toPool(spec, index, records, machines)),
    deployments: records.deployments,
    sets: records.sets,
    machines,
    configs,
    built,
    kubernetesProblem: problem,
  };
}
