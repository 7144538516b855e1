import { ADMIN, World } from './world.js';

export const OLD = '/dc1/vm/ubuntu-22.04';
export const NEW = '/dc1/vm/ubuntu-24.04';
export const SERVER = ['etcd', 'control-plane'];

/** Most clusters have three machines that hold every role. */
export const ALL_ROLES = { pools: [{ name: 'all', size: 3, roles: [...SERVER, 'worker'] }] };

export const image = (name = NEW) => ({ type: 'image', image: name });

export const WORK = { cluster: 'shop', change: image(), pools: ['work'] };
export const WORK_AND_BATCH = { ...WORK, pools: ['work', 'batch'], accept: ['SPLITS_SHARED_CONFIG'] };

/** Builds a world with one RKE2 cluster, `shop`: by default one server and two workers, on vSphere. */
export function shop(spec = {}, options = {}) {
  const world = new World({ fleet: false, ...options });
  world.lagMs = 20_000;
  const pools = [
    { name: 'control', roles: SERVER },
    { name: 'work', size: 2 },
  ];
  const cluster = world.sim.rancher.add({ name: 'shop', pools, ...spec });
  return { world, cluster, record: world.record, site: world.sim.rancher };
}

/** Lists the annotations and cordons of Drover's that any object still bears. */
export function leftovers(cluster) {
  const objects = [
    cluster.object,
    cluster.controlPlane,
    ...cluster.deployments(),
    ...cluster.sets(),
    ...cluster.machines(),
    ...cluster.kube.nodes.values(),
  ];
  return objects.flatMap(({ metadata, spec }) => [
    ...Object.entries({ ...metadata.labels, ...metadata.annotations })
      .filter((entry) => /drover/.test(entry.join()))
      .map(([key]) => `${metadata.name} ${key}`),
    ...(spec.unschedulable ? [`${metadata.name} cordon`] : []),
  ]);
}

export const isParked = (cluster, pool) => 'cluster.x-k8s.io/paused' in cluster.deployment(pool).metadata.annotations;

export const namesIn = (cluster, pool) => cluster.machines(pool).map(({ metadata }) => metadata.name);

export const cordoned = ({ kube }) => [...kube.nodes.values()].filter(({ spec }) => spec.unschedulable);

/** Pauses as soon as the first node is under way, and returns once that node is done. */
export async function pauseAfterFirst(world, intent) {
  const id = await world.submit(intent);
  await world.runUntil(async () => (await world.eventTypes(id)).includes('GatePassed'));
  await world.command(id, 'pause');
  await world.settle(id);
  return id;
}

export const revert = async (world, id) => (await world.core.submissions.revert(id, ADMIN)).state.id;

export const handBack = async (world, name) => (await world.core.submissions.handBack(name, ADMIN)).state.id;

export const holdsOf = async (world, id) => (await world.store.load(id)).state.holds.map((hold) => hold.id);

export const AUTOSCALER_PAUSE = 'provisioning.cattle.io/cluster-autoscaler-paused';

/** The fields that put a pool under each autoscaler. */
export const AUTOSCALERS = {
  upstream: {
    machineDeploymentAnnotations: {
      'cluster.provisioning.cattle.io/autoscaler-min-size': '1',
      'cluster.provisioning.cattle.io/autoscaler-max-size': '5',
      'cluster.provisioning.cattle.io/autoscaler-resource-cpu': '4',
    },
  },
  'built-in': { autoscalingMinSize: 1, autoscalingMaxSize: 5 },
};

export const autoscalerSettings = ({ object, pools }) =>
  structuredClone({
    pause: object.metadata.annotations?.[AUTOSCALER_PAUSE],
    pools: Object.fromEntries(
      pools.map(({ name, autoscalingMinSize, autoscalingMaxSize, machineDeploymentAnnotations }) => [
        name,
        { autoscalingMinSize, autoscalingMaxSize, machineDeploymentAnnotations },
      ]),
    ),
  });
