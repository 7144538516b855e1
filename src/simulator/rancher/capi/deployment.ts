// Cluster API's MachineDeployment controller only sizes the MachineSets.
import { hex } from '../../world.js';
import type { ClusterState } from '../cluster-state.js';
import {
  CAPI,
  DEPLOYMENT_LABEL,
  type DeploymentObject,
  isDeleting,
  isPaused,
  SET_LABEL,
  type SetObject,
  withCondition,
} from '../objects.js';
import { machinesOf } from './set.js';

const sum = (sets: SetObject[], count: (set: SetObject) => number): number =>
  sets.reduce((total, set) => total + count(set), 0);
const replicasOf = ({ spec }: SetObject): number => spec.replicas;

function limitsOf({ spec }: DeploymentObject): { surge: number; unavailable: number } {
  const { maxSurge, maxUnavailable } = spec.rollout.strategy.rollingUpdate;
  const count = (value: number | string, round: (share: number) => number): number =>
    typeof value === 'number' ? value : round((parseInt(value) * spec.replicas) / 100);
  const [surge, unavailable] = [count(maxSurge, Math.ceil), count(maxUnavailable, Math.floor)];
  return { surge, unavailable: surge === 0 && unavailable === 0 ? 1 : unavailable };
}

const resize = ({ store }: ClusterState, set: SetObject, replicas: number): void =>
  store.update(set, ({ spec }) => (spec.replicas = replicas));

const availableIn = (cluster: ClusterState, set: SetObject): number =>
  Math.min(set.spec.replicas, machinesOf(cluster, set).filter((one) => cluster.lifecycle.isAvailable(one)).length);

function setSpec({ spec }: DeploymentObject, name: string, replicas: number): SetObject['spec'] {
  const template = structuredClone(spec.template);
  template.metadata.labels[SET_LABEL] = name;
  return { clusterName: spec.clusterName, replicas, selector: { matchLabels: { [SET_LABEL]: name } }, template };
}

function createSet(cluster: ClusterState, deployment: DeploymentObject): SetObject {
  const name = `${deployment.metadata.name}-${hex(cluster.world, 5)}`;
  return cluster.store.create<SetObject>({
    apiVersion: CAPI,
    kind: 'MachineSet',
    metadata: { name, namespace: cluster.namespace, labels: { ...deployment.spec.selector.matchLabels } },
    spec: setSpec(deployment, name, 0),
    status: { replicas: 0, availableReplicas: 0 },
  });
}

function roll(cluster: ClusterState, deployment: DeploymentObject, current: SetObject, old: SetObject[]): void {
  const wanted = deployment.spec.replicas;
  const { surge, unavailable } = limitsOf(deployment);
  const all = [...old, current];
  const available = (set: SetObject): number => availableIn(cluster, set);
  // A Machine that is being deleted still counts, so a held one keeps the next from being built.
  const total = sum(all, (set) => Math.max(set.spec.replicas, machinesOf(cluster, set).length));
  resize(cluster, current, Math.min(wanted, current.spec.replicas + Math.max(0, wanted + surge - total)));

  const least = wanted - unavailable;
  let spare = sum(all, replicasOf) - least - (current.spec.replicas - available(current));
  const shrink = (set: SetObject, most: number): void => {
    const count = Math.max(0, Math.min(spare, most, set.spec.replicas));
    spare -= count;
    resize(cluster, set, set.spec.replicas - count);
  };
  for (const set of old) shrink(set, set.spec.replicas - available(set));
  for (const set of old) shrink(set, sum(all, available) - least);
}

/** A pool's own `paused` stops the rollout, but still scales. */
function scale(cluster: ClusterState, deployment: DeploymentObject, sets: SetObject[], current?: SetObject): void {
  const wanted = deployment.spec.replicas;
  const active = sets.filter(({ spec }) => spec.replicas > 0);
  const [largest = current] = active.toReversed().sort((a, b) => b.spec.replicas - a.spec.replicas);
  if (!largest) return;
  if (active.length <= 1) return resize(cluster, largest, wanted);
  if (current && availableIn(cluster, current) >= wanted) {
    for (const set of active) if (set !== current) resize(cluster, set, 0);
  } else {
    const missing = wanted + limitsOf(deployment).surge - sum(active, replicasOf);
    resize(cluster, largest, Math.max(0, largest.spec.replicas + missing));
  }
}

export function reconcileDeployment(cluster: ClusterState, deployment: DeploymentObject): void {
  const { store } = cluster;
  if (cluster.reportsPaused) {
    const paused = { type: 'Paused', status: isPaused(deployment) ? 'True' : 'False' };
    store.update(
      deployment,
      ({ status }) => (status.conditions = withCondition(status.conditions, paused, store.timestamp())),
    );
  }
  if (isPaused(deployment)) return;
  const sets = cluster
    .sets()
    .filter(({ metadata }) => metadata.labels?.[DEPLOYMENT_LABEL] === deployment.metadata.name);
  const isEmpty = (set: SetObject): boolean => set.spec.replicas === 0 && machinesOf(cluster, set).length === 0;
  if (isDeleting(deployment)) {
    for (const set of sets) resize(cluster, set, 0);
    if (sets.every(isEmpty)) for (const object of [...sets, deployment]) store.remove(object);
    return;
  }

  const template = deployment.spec.template.spec.infrastructureRef.name;
  const found = sets.find(({ spec }) => spec.template.spec.infrastructureRef.name === template);
  if (deployment.spec.paused) return scale(cluster, deployment, sets, found);
  const current = found ?? createSet(cluster, deployment);
  const old = sets.filter((set) => set !== current);
  store.update(current, () => (current.spec = setSpec(deployment, current.metadata.name, current.spec.replicas)));
  roll(cluster, deployment, current, old);

  const all = [...old, current];
  store.update(deployment, ({ status, metadata }) =>
    Object.assign(status, {
      observedGeneration: metadata.generation,
      replicas: sum(all, (set) => machinesOf(cluster, set).length),
      upToDateReplicas: machinesOf(cluster, current).length,
      availableReplicas: sum(all, (set) => availableIn(cluster, set)),
    }),
  );
  if (!cluster.keepsEmptySets && old.every(isEmpty) && availableIn(cluster, current) === deployment.spec.replicas)
    for (const set of old) store.remove(set);
}
