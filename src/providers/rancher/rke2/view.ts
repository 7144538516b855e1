import type { Pool } from '../../../contract/cluster.js';
import { isReady } from '../../../kubernetes/objects.js';
import { whyNotReady } from '../../../kubernetes/readiness.js';
import type { ClusterView, NodeView } from '../../port/index.js';
import { driverOf, imageOf } from './drivers.js';
import { type Machine, type MachinePool, type Rke2Snapshot, versionOf } from './snapshot.js';
import { annotationOf, conditionOf, OURS, PAUSED, PRE_DRAIN_HOOK, type WireCluster } from '../client/wire.js';

const AUTOSCALER_MAX = 'cluster.provisioning.cattle.io/autoscaler-max-size';

const isAutoscaled = ({ spec }: Pick<MachinePool, 'spec'>): boolean =>
  typeof spec.autoscalingMaxSize === 'number' || spec.machineDeploymentAnnotations?.[AUTOSCALER_MAX] !== undefined;

export const quantityOf = ({ spec }: Pick<MachinePool, 'spec'>): number => spec.quantity ?? 1;

export const zoneOf = ({ node }: Machine): string | null =>
  node?.metadata.labels?.['topology.kubernetes.io/zone'] ?? null;

export function configuredImage({ config }: MachinePool): string | undefined {
  const driver = driverOf(config?.kind);
  return config && driver && imageOf(driver, config.fields);
}

export function stateOf({ metadata, status }: WireCluster): string {
  if (metadata.deletionTimestamp) return 'removing';
  if (!status?.ready) return 'provisioning';
  return { True: 'active', False: 'error' }[conditionOf(status.conditions, 'Ready')?.status ?? ''] ?? 'updating';
}

export function healthOf(
  { object, node, deleting, roles }: Machine,
  { kubernetesProblem }: Rke2Snapshot,
): Pick<NodeView, 'health' | 'detail'> {
  const phase = object.status?.phase ?? 'Pending';
  if (!object.status?.nodeRef) return { health: 'down', detail: `its Machine is ${phase}, with no Node` };
  if (!kubernetesProblem && !node) return { health: 'down', detail: 'its Node is gone' };
  if (node && !isReady(node)) return { health: 'down', detail: whyNotReady(node) };
  // A Machine that Drover's hook holds goes on serving, but an etcd member is removed as soon as its Machine is marked.
  if (deleting && annotationOf(object, PRE_DRAIN_HOOK) !== undefined && !roles.includes('etcd'))
    return { health: 'ready', detail: 'its Machine is marked for deletion, and waits at a pre-drain hook' };
  if (deleting) return { health: 'unsure', detail: 'its Machine is being deleted' };
  return { health: phase === 'Running' ? 'ready' : 'unsure', detail: `its Machine is ${phase}` };
}

/**
 * Whether Rancher's planner got through every tier and found no plan to deliver. While a Machine is not ready, the
 * planner reports a message that names it in place of `Ready=True`, and does not update `appliedSpec`.
 */
export function isPlannerIdle({ controlPlane }: Pick<Rke2Snapshot, 'controlPlane'>): boolean {
  const { status, message = '' } = conditionOf(controlPlane?.status?.conditions, 'Ready') ?? {};
  if (status !== 'Unknown') return status === 'True';
  // A message with this ending means that the planner stopped after the first tier.
  return /^(non-ready|failing) /.test(message) && !message.endsWith('join url to be available on bootstrap node');
}

export const isDown = (machine: Machine, snapshot: Rke2Snapshot): boolean =>
  healthOf(machine, snapshot).health === 'down';

function controlPlaneOf({ controlPlane, pools }: Rke2Snapshot): ClusterView['controlPlane'] {
  const ready = conditionOf(controlPlane?.status?.conditions, 'Ready');
  if (isPlannerIdle({ controlPlane })) return { state: 'ready', detail: ready?.message || 'Ready' };
  // Rancher stays busy while a machine fails to join. If Drover had it built, the upgrade must go on to replace it.
  const isStuck = ({ deployment, machines }: MachinePool): boolean =>
    deployment?.metadata.annotations?.[PAUSED] === OURS && machines.some(({ object }) => !object.status?.nodeRef);
  if (pools.some(isStuck)) return { state: 'ready', detail: 'A new machine has not joined' };
  return { state: 'busy', detail: ready?.message ?? 'Rancher has not reported on it' };
}

function vacanciesOf(pool: MachinePool): ClusterView['vacancies'] {
  // A parked pool does not scale, so it lacks only what its MachineSets lack.
  const ordered = pool.sets.reduce((sum, { spec }) => sum + (spec.replicas ?? 0), 0);
  const wanted = pool.parked ? Math.min(quantityOf(pool), ordered) : quantityOf(pool);
  return Array.from({ length: Math.max(0, wanted - pool.machines.length) }, () => ({ pool: pool.name, zone: null }));
}

const NO_IMAGE: Pool['takes'] = ['version'];

function poolsOf({ pools, machines }: Rke2Snapshot): Pool[] {
  const loose = machines.filter(({ pool }) => !pools.some(({ name }) => name === pool));
  return [
    ...pools.map((pool) => ({
      name: pool.name,
      size: pool.machines.length,
      kind: driverOf(pool.spec.machineConfigRef?.kind)?.title ?? pool.spec.machineConfigRef?.kind,
      image: configuredImage(pool) || undefined,
      labels: pool.spec.labels ?? {},
      taints: pool.spec.taints ?? [],
      roles: pool.roles,
      autoscaled: isAutoscaled(pool),
      takes: driverOf(pool.spec.machineConfigRef?.kind) ? undefined : NO_IMAGE,
    })),
    ...[...new Map(loose.map(({ pool, roles }) => [pool, roles]))].map(([name, roles]) => ({
      name,
      size: loose.filter(({ pool }) => pool === name).length,
      kind: 'custom',
      roles,
      autoscaled: false,
      takes: NO_IMAGE,
    })),
  ];
}

export function toView(snapshot: Rke2Snapshot): ClusterView {
  const { cluster, pools, machines, kubernetesProblem } = snapshot;
  return {
    version: cluster.spec.kubernetesVersion ?? '',
    state: stateOf(cluster),
    controlPlane: controlPlaneOf(snapshot),
    kubernetesProblem,
    availableVersions: [],
    changes: pools.some(({ spec }) => driverOf(spec.machineConfigRef?.kind)) ? ['image'] : [],
    pools: poolsOf(snapshot),
    nodes: machines.map((machine) => ({
      id: machine.id,
      name: machine.name,
      pool: machine.pool,
      zone: zoneOf(machine),
      ...healthOf(machine, snapshot),
      version: versionOf(machine),
      image: machine.image || undefined,
      incarnation: machine.object.metadata.uid ?? '',
      createdAt: machine.object.metadata.creationTimestamp,
      kube: machine.node,
    })),
    vacancies: pools.flatMap(vacanciesOf),
  };
}
