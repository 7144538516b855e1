import { setTimeout } from 'node:timers/promises';
import { nodeObject } from '../../src/simulator/kubernetes/api.js';
import { addBudget, startScheduler } from './real-kubernetes.js';
import { World } from './world.js';

const REAL_PATHS = /\/(api\/v1\/(pods|namespaces\/default\/)|apis\/(policy|apps|autoscaling|storage\.k8s\.io)\/).*$/;
const EVICTION = /\/pods\/([^/]+)\/eviction/;
/** The virtual clock would otherwise reach a drain's deadline before the real controllers have acted. */
const PAUSE_PER_LOOK_MS = 25;

/**
 * Builds a simulated RKE2 cluster, `shop`, on a virtual clock. Its pods, budgets and evictions are those of the real
 * API server, where the real scheduler places them on copies of the workers' Nodes.
 */
export async function onRealPods(scope, real) {
  startScheduler(scope, real);
  const world = new World({ fleet: false, lagMs: 1000 });
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 2 },
  ];
  const cluster = world.sim.rancher.add({ name: 'shop', pools });
  const workers = cluster
    .machines('work')
    .map(({ metadata }) => metadata.name)
    .toSorted();
  for (const name of workers) {
    const { metadata, status } = nodeObject(cluster.kube.nodes.get(name));
    await real.send('POST', '/api/v1/nodes', { metadata: { name, labels: metadata.labels }, status });
  }

  const cordoned = new Set();
  async function copyCordons() {
    for (const name of workers) {
      const unschedulable = cluster.kube.nodes.get(name).spec.unschedulable === true;
      if (unschedulable === cordoned.has(name)) continue;
      await real.send('PATCH', `/api/v1/nodes/${name}`, { spec: { unschedulable } });
      if (!cordoned.delete(name)) cordoned.add(name);
    }
  }

  const evictions = [];
  const simulate = world.sim.handle.bind(world.sim);
  world.sim.handle = async (request, now) => {
    const [path] = REAL_PATHS.exec(request.url) ?? [];
    const [, pod] = EVICTION.exec(request.url) ?? [];
    await copyCordons();
    if (!path) return simulate(request, now);
    if (path.startsWith('/api/v1/pods')) await setTimeout(PAUSE_PER_LOOK_MS);
    const answer = await real.client.request(request.method, path, request.body && JSON.parse(request.body));
    if (pod) evictions.push({ pod, status: answer.status });
    return answer;
  };
  return { world, workers, evictions };
}

/** Plays Longhorn once: a node's budget goes once it is cordoned and no pod of `app` has a volume attached there. */
export async function playLonghorn(real, app) {
  const { client, send } = real;
  const [nodes, pods, budgets] = await Promise.all([client.nodes(), client.pods(), client.budgets()]);
  for (const node of nodes) {
    const nodeName = node.metadata.name;
    const name = `instance-manager-${nodeName}`;
    const has = (objects) => objects.some(({ metadata }) => metadata.name === name);
    if (node.spec.unschedulable) {
      const isAttached = pods.some(({ metadata, spec }) => metadata.labels.app === app && spec.nodeName === nodeName);
      if (has(budgets) && !isAttached)
        await send('DELETE', `/apis/policy/v1/namespaces/default/poddisruptionbudgets/${name}`);
      continue;
    }
    if (!has(budgets)) await addBudget(real, name, name, { minAvailable: 1 });
    const owner = { apiVersion: 'longhorn.io/v1beta2', kind: 'InstanceManager', name, uid: name, controller: true };
    if (!has(pods))
      await send('POST', '/api/v1/namespaces/default/pods', {
        metadata: { name, labels: { app: name }, ownerReferences: [owner] },
        spec: { nodeName, containers: [{ name: 'main', image: 'instance-manager' }] },
      });
  }
}
