import { nodeObject } from '../../src/simulator/kubernetes/api.js';
import { appOf } from './real-watch.js';

const ZONE = 'topology.kubernetes.io/zone';
const DRIVER = 'disk.example.com';
const ATTACHMENTS = '/apis/storage.k8s.io/v1/volumeattachments';
const RUNNING = { phase: 'Running', conditions: [{ type: 'Ready', status: 'True' }] };
const pathOf = ({ metadata }) => `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
const claimsOf = ({ spec }) => (spec.volumes ?? []).flatMap((one) => one.persistentVolumeClaim?.claimName ?? []);

const failing = ({ spec }, reason) => ({
  phase: 'Pending',
  conditions: [{ type: 'Ready', status: 'False', reason: 'ContainersNotReady' }],
  containerStatuses: spec.containers.map(({ name, image }) => ({
    name,
    image,
    imageID: '',
    ready: false,
    restartCount: 0,
    state: { waiting: { reason } },
  })),
});

/**
 * Plays the machines of a simulated IKS cluster for a real control plane. Each worker registers its Node, starts and stops
 * the pods that the scheduler gives it, and attaches their volumes. A volume has the name of its claim.
 */
export class Workers {
  startMs = 5000;
  stopMs = 1000;
  /** Gives the reason for which a pod cannot start, if there is one. */
  failure = (_pod) => undefined;
  /** While this is set, a volume stays attached after its pod has gone. */
  keepsVolumes = false;
  registered = new Set();
  /** Holds, for each pod, what it was last seen to be doing and since when. */
  seen = new Map();
  attached = new Map();

  constructor(real, watch, iks, now) {
    Object.assign(this, { real, watch, iks, now });
    this.first = iks.workers.map(({ ip }) => ip);
    iks.kubeconfig = real.kubeconfig;
  }

  isNew = (pod) => !this.first.includes(pod.spec.nodeName);

  async send(method, path, body) {
    await this.real.send(method, path, body);
    this.watch.changedAt = Date.now();
  }

  /** Does all that is due, and lets the control plane answer. */
  async play() {
    await this.registerNodes();
    await this.watch.settle();
    await Promise.all(this.watch.all('pods').map((pod) => this.runPod(pod)));
    await this.watch.settle();
    await this.attachVolumes();
  }

  async registerNodes() {
    const { nodes } = this.iks.kube;
    for (const name of this.registered) {
      if (nodes.has(name)) continue;
      this.registered.delete(name);
      await this.send('DELETE', `/api/v1/nodes/${name}`);
    }
    for (const { ip, zone } of this.iks.workers) {
      if (this.registered.has(ip) || !nodes.get(ip)?.ready) continue;
      this.registered.add(ip);
      const { metadata, status } = nodeObject(nodes.get(ip));
      const labels = { ...metadata.labels, [ZONE]: zone };
      await this.send('POST', '/api/v1/nodes', { metadata: { name: ip, labels }, status });
    }
  }

  async runPod(pod) {
    const { metadata, spec, status } = pod;
    if (!spec.nodeName) return;
    const doing = metadata.deletionTimestamp ? 'stopping' : 'starting';
    if (this.seen.get(metadata.uid)?.doing !== doing) this.seen.set(metadata.uid, { doing, since: this.now() });
    const forMs = this.now() - this.seen.get(metadata.uid).since;
    if (!this.registered.has(spec.nodeName) || (doing === 'stopping' && forMs >= this.stopMs)) return this.remove(pod);
    if (doing === 'stopping' || status.phase !== 'Pending' || forMs < this.startMs) return;
    const reason = this.failure(pod);
    if (reason && status.containerStatuses) return;
    const next = reason ? failing(pod, reason) : { ...RUNNING, containerStatuses: null };
    await this.send('PATCH', `${pathOf(pod)}/status`, { status: next });
  }

  /** A StatefulSet's next pod has the same name, so the deletion holds for this one alone. */
  async remove(pod) {
    const options = { gracePeriodSeconds: 0, preconditions: { uid: pod.metadata.uid } };
    await this.real.client.request('DELETE', pathOf(pod), options);
    this.watch.changedAt = Date.now();
  }

  async finish(app) {
    const status = { phase: 'Succeeded', conditions: [{ type: 'Ready', status: 'False' }] };
    for (const pod of this.watch.all('pods'))
      if (appOf(pod) === app) await this.send('PATCH', `${pathOf(pod)}/status`, { status });
  }

  async attachVolumes() {
    const wanted = new Map(
      this.watch
        .all('pods')
        .filter(({ spec }) => spec.nodeName)
        .flatMap((pod) => claimsOf(pod).map((claim) => [`${claim}-${pod.spec.nodeName}`, { claim, pod }])),
    );
    for (const name of this.attached.keys()) {
      if (wanted.has(name) || this.keepsVolumes) continue;
      this.attached.delete(name);
      await this.send('DELETE', `${ATTACHMENTS}/${name}`);
    }
    for (const [name, { claim, pod }] of wanted) {
      if (this.attached.has(name)) continue;
      const { nodeName } = pod.spec;
      this.attached.set(name, nodeName);
      const spec = { attacher: DRIVER, nodeName, source: { persistentVolumeName: claim } };
      await this.send('POST', ATTACHMENTS, { metadata: { name }, spec });
      await this.send('PATCH', `${ATTACHMENTS}/${name}/status`, { status: { attached: true } });
    }
  }
}

/** Adds a claim that is bound to a single-writer disk, which only the nodes of `zone` can attach. */
export async function addVolume({ send }, name, zone) {
  const [accessModes, size] = [['ReadWriteOnce'], { storage: '1Gi' }];
  await send('POST', '/api/v1/persistentvolumes', {
    metadata: { name },
    spec: {
      accessModes,
      capacity: size,
      csi: { driver: DRIVER, volumeHandle: name },
      claimRef: { namespace: 'default', name },
      nodeAffinity: {
        required: { nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values: [zone] }] }] },
      },
    },
  });
  const claims = '/api/v1/namespaces/default/persistentvolumeclaims';
  await send('POST', claims, {
    metadata: { name, annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } },
    spec: { accessModes, resources: { requests: size }, volumeName: name },
  });
  await send('PATCH', `/api/v1/persistentvolumes/${name}/status`, { status: { phase: 'Bound' } });
  await send('PATCH', `${claims}/${name}/status`, { status: { phase: 'Bound', accessModes, capacity: size } });
}
