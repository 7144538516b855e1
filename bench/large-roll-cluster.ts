import { randomUUID } from 'node:crypto';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { nodeObject } from '../src/simulator/kubernetes/api.js';
import { inLanes } from './support.js';

const [DAEMON_SETS, APP_PODS_PER_NODE, REPLICAS, NAMESPACES, MOST_PODS] = [6, 24, 10, 100, 110];
export const PODS_PER_NODE = DAEMON_SETS + APP_PODS_PER_NODE;
/** A pod takes this long to stop, and its replacement as long to be Ready. */
export const POD_MS = 1000;
const WRITES_PER_TRANSACTION = 128;

const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const base64 = (text) => Buffer.from(text).toString('base64');
const keyOf = ({ kind, metadata }) => base64(`/registry/${kind.toLowerCase()}s/${metadata.namespace}/${metadata.name}`);
const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [{ apiVersion, kind, name, uid, controller: true }];

// The variables, the managed fields and the images bring a pod to about 3 KB and a Node to 6 KB, as in a real cluster.
const ENV = times(12, (index) => ({ name: `SETTING_${index}`, value: `the value of setting ${index}` }));
const managedFields = [
  {
    manager: 'kube-controller-manager',
    operation: 'Update',
    apiVersion: 'v1',
    fieldsType: 'FieldsV1',
    fieldsV1: {
      'f:spec': {
        'f:containers': {
          'k:{"name":"main"}': {
            'f:env': Object.fromEntries(
              ENV.map(({ name }) => [`k:{"name":"${name}"}`, { '.': {}, 'f:name': {}, 'f:value': {} }]),
            ),
          },
        },
      },
    },
  },
];
const images = times(30, (index) => ({ names: [`example.com/app${index}@sha256:${'0'.repeat(64)}`], sizeBytes: 1e8 }));

function controller(kind, namespace, app, name, replicas, owner) {
  const containers = [{ name: 'main', image: app, env: ENV, resources: { requests: { cpu: '20m', memory: '64Mi' } } }];
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { namespace, name, uid: randomUUID(), ownerReferences: owner && ownedBy(owner) },
    spec: {
      replicas,
      selector: { matchLabels: { app } },
      template: { metadata: { labels: { app } }, spec: { containers } },
    },
  };
}

function readyPod(owner, nodeName) {
  const { metadata, spec } = owner.spec.template;
  const [uid, now] = [randomUUID(), new Date().toISOString()];
  const conditions = ['PodScheduled', 'Initialized', 'ContainersReady', 'Ready'];
  return {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: {
      ...metadata,
      namespace: owner.metadata.namespace,
      name: `${owner.metadata.name}-${uid.slice(0, 8)}`,
      uid,
      creationTimestamp: now,
      ownerReferences: ownedBy(owner),
      managedFields,
    },
    spec: { ...spec, nodeName },
    status: {
      phase: 'Running',
      conditions: conditions.map((type) => ({ type, status: 'True', lastTransitionTime: now })),
      containerStatuses: [{ name: 'main', ready: true, imageID: uid, state: { running: { startedAt: now } } }],
    },
  };
}

/**
 * Plays the kubelets, the scheduler and the controllers of a simulated IKS cluster for a real API server. The real ones
 * would need a machine of their own at this size, so pods are written straight into etcd.
 */
export class LargeCluster {
  /** By name: each Node's pods with their owners, and when it was cordoned and found empty. */
  nodes = new Map();
  /** The fewest Ready pods that a Deployment has had. */
  fewestReady = REPLICAS;
  evictions = 0;
  peakOut = 0;
  #ready = new Map();
  #stopping = new Map();
  #writes = [];
  #daemonSets = times(DAEMON_SETS, (index) => controller('DaemonSet', 'kube-system', `agent${index}`, `agent${index}`));

  constructor(real, iks) {
    Object.assign(this, { real, iks, size: iks.workers.length });
    Object.assign(iks, { kubeconfig: real.kubeconfig });
    Object.assign(iks.kube, { pods: [], workloads: [] });
  }

  async build(scope) {
    await inLanes(
      times(NAMESPACES, (index) => `team${index}`),
      (name) => this.real.send('POST', '/api/v1/namespaces', { metadata: { name } }),
    );
    this.#daemonSets.forEach((set) => this.#put(set));
    await this.#registerNodes();
    const hosts = [...this.nodes.values()];
    for (let index = 0; index < (this.size * APP_PODS_PER_NODE) / REPLICAS; index += 1) {
      const [namespace, app] = [`team${index % NAMESPACES}`, `app${index}`];
      const deployment = controller('Deployment', namespace, app, app, REPLICAS);
      const set = controller('ReplicaSet', namespace, app, `${app}-1`, REPLICAS, deployment);
      [deployment, set].forEach((object) => this.#put(object));
      // A prime stride gives each node 24 pods, and spreads a Deployment over the zones as a scheduler would.
      for (let replica = 0; replica < REPLICAS; replica += 1)
        this.#start(set, hosts[((index * REPLICAS + replica) * 389) % this.size]);
      if (this.#writes.length > 1000) await this.#flush();
    }
    await this.#flush();
    await this.#watch(scope, 'nodes', (node) => this.#nodeChanged(node));
    await this.#watch(scope, 'pods', (pod) => this.#podChanged(pod));
  }

  /** Does all that is due. */
  async play() {
    for (const [name, { at, node }] of this.#stopping) {
      if (at + POD_MS > Date.now()) break;
      this.#stopping.delete(name);
      const { key, owner } = node.pods.get(name);
      node.pods.delete(name);
      this.#writes.push({ requestDeleteRange: { key } });
      this.#start(owner, this.#bestHost());
      if (node.pods.size === DAEMON_SETS) node.emptyAt = Date.now();
    }
    await this.#registerNodes();
    await this.#flush();
    const serving = [...this.nodes.values()].filter(({ cordonedAt, isGone }) => !cordonedAt && !isGone);
    this.peakOut = Math.max(this.peakOut, this.size - serving.length);
  }

  #bestHost() {
    const cost = ({ pods, isTainted }) => pods.size + (isTainted ? MOST_PODS : 0);
    return [...this.nodes.values()]
      .filter(({ cordonedAt, isGone, pods }) => !cordonedAt && !isGone && pods.size < MOST_PODS)
      .reduce((best, node) => (cost(node) < cost(best) ? node : best));
  }

  async #registerNodes() {
    const simulated = this.iks.kube.nodes;
    const gone = [...this.nodes.values()].filter(({ name, isGone }) => !isGone && !simulated.has(name));
    await inLanes(gone, (node) => {
      node.isGone = true;
      for (const { key } of node.pods.values()) this.#writes.push({ requestDeleteRange: { key } });
      return this.real.send('DELETE', `/api/v1/nodes/${node.name}`);
    });
    // A kubelet registers its Node some time before it is Ready.
    const changed = [...simulated].filter(([name, { ready }]) => this.nodes.get(name)?.ready !== ready);
    await inLanes(changed.toReversed(), async ([name, simulatedNode]) => {
      const [{ metadata, status }, { ready }] = [nodeObject(simulatedNode), simulatedNode];
      const known = this.nodes.get(name);
      const node = Object.assign(known ?? { name, pods: new Map() }, { ready });
      this.nodes.set(name, node);
      if (ready) for (const set of this.#daemonSets) this.#start(set, node);
      const object = { metadata: { name, labels: metadata.labels }, status: { ...status, images } };
      await (known
        ? this.real.send('PATCH', `/api/v1/nodes/${name}/status`, { status })
        : this.real.send('POST', '/api/v1/nodes', object));
    });
  }

  #nodeChanged({ metadata, spec }) {
    const node = this.nodes.get(metadata.name);
    node.isTainted = spec.taints?.length > 0;
    node.cordonedAt = spec.unschedulable ? (node.cordonedAt ?? Date.now()) : undefined;
  }

  #podChanged({ metadata: { name, deletionTimestamp }, spec }) {
    const node = this.nodes.get(spec.nodeName);
    if (!deletionTimestamp || this.#stopping.has(name) || !node.pods.has(name)) return;
    this.#stopping.set(name, { at: Date.now(), node });
    this.evictions += 1;
    const { owner } = node.pods.get(name);
    this.#ready.set(owner, this.#ready.get(owner) - 1);
    this.fewestReady = Math.min(this.fewestReady, this.#ready.get(owner));
  }

  #start(owner, node) {
    const pod = readyPod(owner, node.name);
    node.pods.set(pod.metadata.name, { key: keyOf(pod), owner });
    this.#ready.set(owner, (this.#ready.get(owner) ?? 0) + 1);
    this.#put(pod);
  }

  #put(object) {
    this.#writes.push({ requestPut: { key: keyOf(object), value: base64(JSON.stringify(object)) } });
  }

  async #flush() {
    while (this.#writes.length > 0) {
      const body = JSON.stringify({ success: this.#writes.splice(0, WRITES_PER_TRANSACTION) });
      const answer = await fetch(`${this.real.etcd}/v3/kv/txn`, { method: 'POST', body });
      const said = await answer.text();
      if (!answer.ok) throw new Error(`etcd refused a write: ${said}`);
    }
  }

  async #watch(scope, resource, changed) {
    const { send, server, tls } = this.real;
    const { resourceVersion } = (await send('GET', `/api/v1/${resource}?limit=1`)).metadata;
    const request = get(`${server}/api/v1/${resource}?watch=true&resourceVersion=${resourceVersion}`, tls, (response) =>
      createInterface(response)
        .on('line', (line) => line.startsWith('{"type":"MODIFIED"') && changed(JSON.parse(line).object))
        .on('error', () => {}),
    );
    // Closing the scope cuts the stream off.
    request.on('error', () => {});
    scope.defer(() => request.destroy());
  }
}
