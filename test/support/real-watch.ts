import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { eventually } from './processes.js';

const PATHS = {
  nodes: '/api/v1/nodes',
  pods: '/api/v1/pods',
  deployments: '/apis/apps/v1/deployments',
  replicasets: '/apis/apps/v1/replicasets',
  statefulsets: '/apis/apps/v1/statefulsets',
  daemonsets: '/apis/apps/v1/daemonsets',
};
const QUIET_MS = 12;
const LONGEST_SETTLE_MS = 2000;

export const appOf = (pod) => pod.metadata.labels.app;
const conditionOf = (pod, wanted) => pod.status.conditions?.find(({ type }) => type === wanted);
export const isServing = (pod) => !pod.metadata.deletionTimestamp && conditionOf(pod, 'Ready')?.status === 'True';

/** Keeps a copy of the real cluster from the API server's watches, which deliver every change in order. */
export class ClusterWatch {
  objects = Object.fromEntries(Object.keys(PATHS).map((kind) => [kind, new Map()]));
  /** Each is called with the kind, the type of the event and the object, once the copy has taken it in. */
  listeners = [];
  changedAt = 0;

  constructor(scope, real) {
    this.real = real;
    for (const [kind, path] of Object.entries(PATHS)) {
      const request = get(`${real.server}${path}?watch=true&resourceVersion=0`, real.tls, (response) =>
        createInterface(response)
          .on('line', (line) => this.receive(kind, JSON.parse(line)))
          .on('error', () => {}),
      );
      // Closing the scope cuts the stream off. A stream that broke before then fails `catchUp`.
      request.on('error', () => {});
      scope.defer(() => request.destroy());
    }
  }

  receive(kind, { type, object }) {
    if (type === 'ERROR') throw new Error(`The watch of ${kind} failed: ${object.message}`);
    if (type === 'DELETED') this.objects[kind].delete(object.metadata.uid);
    else this.objects[kind].set(object.metadata.uid, object);
    this.changedAt = Date.now();
    for (const listener of this.listeners) listener(kind, type, object);
  }

  all(kind) {
    return [...this.objects[kind].values()];
  }

  podsOf(app) {
    return this.all('pods').filter((pod) => appOf(pod) === app);
  }

  /** Waits until the copy holds the same Nodes and pods as a fresh list does. */
  async catchUp() {
    const versions = (objects) => String(objects.map(({ metadata }) => metadata.resourceVersion).toSorted());
    for (const kind of ['nodes', 'pods'])
      await eventually(async () => versions(await this.real.list(PATHS[kind])) === versions(this.all(kind)));
  }

  /** Waits until the scheduler and the controllers have nothing left to do. It only keeps time, and so never fails. */
  async settle() {
    const end = Date.now() + LONGEST_SETTLE_MS;
    while (Date.now() < end && (Date.now() - this.changedAt < QUIET_MS || !this.isSettled())) await setTimeout(3);
  }

  isSettled() {
    const ownedBy = (kind, { metadata }) =>
      this.all(kind).filter((one) => one.metadata.ownerReferences?.[0].uid === metadata.uid);
    const live = (owner) => ownedBy('pods', owner).filter(({ metadata }) => !metadata.deletionTimestamp);
    const isSeen = ({ metadata, status }) => status.observedGeneration === metadata.generation;
    const counts = (owner) =>
      (owner.status.readyReplicas ?? owner.status.numberReady ?? 0) === live(owner).filter(isServing).length;
    // A StatefulSet makes its next pod only once the others are Ready.
    const waits = (set) => !ownedBy('pods', set).every(isServing);
    return (
      this.all('pods').every((pod) => pod.spec.nodeName || conditionOf(pod, 'PodScheduled')) &&
      this.all('deployments').every(isSeen) &&
      this.all('replicasets').every((set) => isSeen(set) && counts(set) && live(set).length === set.spec.replicas) &&
      this.all('statefulsets').every((set) => isSeen(set) && (live(set).length === set.spec.replicas || waits(set))) &&
      this.all('daemonsets').every((set) => isSeen(set) && counts(set) && live(set).length === this.objects.nodes.size)
    );
  }
}

/** Records, from the watch alone, what happens to the apps and the Nodes from now on. An app is a value of the label `app`. */
export function judge(watch, now) {
  const isMovable = (pod) => pod.metadata.ownerReferences?.[0].kind !== 'DaemonSet';
  const pods = watch.all('pods').filter(isMovable);
  const ready = (app) => watch.podsOf(app).filter(isServing).length;
  const fewestReady = Object.fromEntries(pods.map((pod) => [appOf(pod), ready(appOf(pod))]));
  const served = Object.keys(fewestReady).filter((app) => fewestReady[app] > 0);
  const [stopped, darkSince, cordoned, tainted] = [new Set(), new Map(), new Set(), new Set()];
  let darkMs = 0;
  watch.listeners.push((kind, type, object) => {
    const { metadata, spec } = object;
    if (kind === 'nodes' && spec.unschedulable) cordoned.add(metadata.name);
    if (kind === 'nodes' && spec.taints?.length > 0) tainted.add(metadata.name);
    if (kind !== 'pods' || !isMovable(object)) return;
    const app = appOf(object);
    if (spec.nodeName && (type === 'DELETED' || metadata.deletionTimestamp)) stopped.add(metadata.uid);
    if (!served.includes(app)) return;
    fewestReady[app] = Math.min(fewestReady[app], ready(app));
    if (ready(app) === 0 && !darkSince.has(app)) darkSince.set(app, now());
    if (ready(app) > 0 && darkSince.has(app)) {
      darkMs += now() - darkSince.get(app);
      darkSince.delete(app);
    }
  });
  return async () => {
    await watch.catchUp();
    return {
      fewestReady,
      wentDark: served.filter((app) => fewestReady[app] === 0).toSorted(),
      darkSeconds: [...darkSince.values()].reduce((sum, since) => sum + now() - since, darkMs) / 1000,
      restartsPerPod: stopped.size / pods.length,
      cordoned: [...cordoned],
      tainted: [...tainted],
    };
  };
}
