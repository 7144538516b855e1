import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { eventually } from './processes.js';
import { appOf, ClusterWatch, isServing, judge } from './real-watch.js';
import { Workers } from './real-workers.js';
import { PATCH, World } from './world.js';

const RBAC = '/apis/rbac.authorization.k8s.io/v1';
/** The simulated IBM replaces a worker in 6 minutes, so at this speed in 12 s. */
const PROVIDER_SPEED = 30;

export async function addUser({ send, client }, name, rules) {
  await send('POST', `${RBAC}/clusterroles`, { metadata: { name }, rules });
  await send('POST', `${RBAC}/clusterrolebindings`, {
    metadata: { name },
    roleRef: { kind: 'ClusterRole', name },
    subjects: [{ kind: 'User', name }],
  });
  await eventually(() => client.text('/api/v1/nodes', { 'impersonate-user': name }));
}

/**
 * Drover in process on a virtual clock, and a simulated IKS cluster, `shop`, whose whole Kubernetes API is a real
 * control plane. Pods take virtual time to start, and the clock stands still while the real controllers work.
 */
export class RealWorld extends World {
  /** Drover's requests are made as this user, under the real API server's RBAC. */
  user = 'drover';
  /** Each of Drover's requests to the real API server, with its answer. */
  requests = [];
  /** What the real API server had on each node at the moment when IBM was told to replace it. */
  replaced = [];

  constructor(scope, real, pools) {
    super({ fleet: false, now: Date.now(), lagMs: 1500 });
    this.real = real;
    this.sim.timeline.speed = PROVIDER_SPEED;
    this.iks = this.sim.ibm.add({ name: 'shop', master: '1.33.12_1561', workers: '1.33.11_1558', pools });
    this.watch = new ClusterWatch(scope, real);
    this.workers = new Workers(real, this.watch, this.iks, () => this.now);
    this.nodes = this.workers.first;

    const [simulate, network] = [this.sim.handle.bind(this.sim), createNetworkTransport()];
    this.sim.handle = async (request, now) => {
      if (request.url.includes('replaceWorker')) await this.noteReplacement(JSON.parse(request.body).workerID);
      if (!request.url.startsWith(real.server)) return simulate(request, now);
      const { method, url, headers } = request;
      const answer = await network({ ...request, headers: { ...headers, 'impersonate-user': this.user } });
      if (method !== 'GET') this.watch.changedAt = Date.now();
      this.requests.push({ at: now, method, path: decodeURIComponent(url.slice(real.server.length)), ...answer });
      return answer;
    };
  }

  restart() {
    super.restart();
    const { dispatcher } = this.core;
    const run = dispatcher.run.bind(dispatcher);
    dispatcher.run = (id) => this.workers.play().then(() => run(id));
  }

  async noteReplacement(workerId) {
    const { ip } = this.iks.workers.find(({ id }) => id === workerId);
    const pods = (await this.real.list(`/api/v1/pods?fieldSelector=spec.nodeName=${ip}`)).filter(
      ({ metadata, status }) => metadata.ownerReferences[0].kind !== 'DaemonSet' && status.phase !== 'Succeeded',
    );
    const attachments = await this.real.list('/apis/storage.k8s.io/v1/volumeattachments');
    const volumes = attachments.filter(({ spec }) => spec.nodeName === ip);
    this.replaced.push({ node: ip, left: [...pods, ...volumes].map(({ metadata }) => metadata.name) });
  }

  /** Lets the workers run, with no reconcile, until each app has this many Ready pods. */
  async untilReady(wanted) {
    await eventually(async () => {
      this.now += this.workers.startMs;
      this.sim.timeline.advanceTo(this.now);
      await this.workers.play();
      return Object.entries(wanted).every(([app, count]) => this.watch.podsOf(app).filter(isServing).length === count);
    });
  }

  /** Submits a patch, and has the judge watch from here on. */
  start(rollout, more) {
    this.verdict = judge(this.watch, () => this.now);
    return this.submit({ cluster: 'shop', change: PATCH, rollout, ...more });
  }

  async patch(rollout, more) {
    return this.settle(await this.start(rollout, more), '1h');
  }

  async findings(rollout) {
    return (await this.plan({ cluster: 'shop', change: PATCH, rollout })).findings;
  }

  /** Whatever of Drover's is on the real Nodes and Deployments. */
  async leftovers() {
    const objects = [
      ...(await this.real.list('/api/v1/nodes')),
      ...(await this.real.list('/apis/apps/v1/deployments')),
    ];
    return objects.flatMap(({ metadata: { name, labels, annotations }, spec }) =>
      [
        ...Object.keys({ ...labels, ...annotations }).filter((key) => /drover|exclude-from/.test(key)),
        ...(spec.taints ?? []).map(({ key }) => key),
        ...(spec.unschedulable ? ['cordon'] : []),
      ].map((what) => `${what} on ${name}`),
    );
  }

  appsOn(node) {
    return this.watch
      .all('pods')
      .filter(({ spec }) => spec.nodeName === node)
      .map(appOf);
  }
}
