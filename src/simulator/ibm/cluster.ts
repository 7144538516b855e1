import { SimKubernetes } from '../kubernetes/cluster.js';
import { MINUTE, SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';
import { isOpenShift, kubeletVersionOf, minorOf, OPERATING_SYSTEMS, type Release, systemNamed } from './catalogue.js';
import { SimEndpoints } from './endpoints.js';
import { SimOperators } from './operators.js';
import { PoolSizes } from './pool-sizes.js';
import { Reimaging } from './reimaging.js';
import type { IksSpec, MasterFate, SimPool, SimWorker, WorkerFate } from './spec.js';

/** Simulates one IKS or OpenShift cluster. Tests set its public fields to turn on awkward behaviours. */
export class SimIksCluster {
  readonly id: string;
  readonly name: string;
  readonly provider: NonNullable<IksSpec['provider']>;
  readonly type: 'kubernetes' | 'openshift';
  readonly resourceGroup: string;
  readonly kube: SimKubernetes;
  readonly reimaging: Reimaging;
  readonly sizes: PoolSizes;
  readonly endpoints = new SimEndpoints(this);
  /** Only OpenShift has cluster operators. */
  readonly operators: SimOperators | undefined;
  readonly addons: { name: string; version: string; supportedKubeRange?: string; supportedOCPRange?: string }[] = [];
  readonly pools: SimPool[];
  readonly workers: SimWorker[] = [];
  readonly master: {
    version: string;
    state: string;
    status: string;
    statusAt: number;
    movingTo?: string;
    busy?: boolean;
  };

  /** These lists decide how the next new workers, and the next master updates, end. */
  readonly workerFates: WorkerFate[] = [];
  readonly masterFates: MasterFate[] = [];
  /** The old, healthy state still shows for this long after a write. */
  lagMs = 15 * SECOND;
  masterUpdateMs = 40 * MINUTE;
  pendingForm: 'A (pending)' | 'A --> B' | 'A --> B (pending)' = 'A --> B (pending)';
  /** The old worker is still listed beside the new one. */
  overlap = false;
  deletedAnswer: 'deleted' | '404' = 'deleted';
  /** A healthy master shows this text in place of `Ready`. */
  notice: string | undefined;
  /** IBM shows this as the status of the last rotation of the cluster's CA. */
  caRotation = '';
  supportedSystems: string[];
  /** A zone's `workerCount` is the workers that it has, not those that it should have. */
  zonesCountAttached = false;
  /** A context-based restriction denies the matching calls to every role. */
  restricted: RegExp | undefined;
  /** This kubeconfig points the client at another Kubernetes API than the simulator's. */
  kubeconfig: object | undefined;
  private serial = 0;

  constructor(
    spec: IksSpec,
    readonly releases: Map<string, Release>,
    private readonly world: World,
  ) {
    this.id = `c${hex(world, 19)}`;
    this.name = spec.name;
    this.provider = spec.provider ?? 'vpc-gen2';
    this.type = isOpenShift(spec.master) ? 'openshift' : 'kubernetes';
    this.supportedSystems = [...OPERATING_SYSTEMS[this.type]];
    this.operators = this.type === 'openshift' ? new SimOperators(this, spec.master, world) : undefined;
    this.reimaging = new Reimaging(this, world);
    this.sizes = new PoolSizes(this, world);
    this.resourceGroup = hex(world, 32);
    this.kube = new SimKubernetes(spec.name, world);
    this.master = { version: spec.master, state: 'deployed', status: 'Ready', statusAt: world.timeline.now };
    this.pools = spec.pools.map((pool) => ({
      perZone: 1,
      autobalance: true,
      autoscale: false,
      flavor: 'bx2.4x16',
      labels: {},
      taints: {},
      ...pool,
      operatingSystem: pool.operatingSystem ?? OPERATING_SYSTEMS[this.type][0] ?? '',
      id: `${this.id}-${hex(world, 7)}`,
    }));
    for (const pool of this.pools) {
      for (const zone of pool.zones)
        for (let made = 0; made < pool.perZone; made += 1) this.heal(this.order(pool, zone, spec.workers));
    }
    this.kube.deployUsualApps();
    world.record.peakOut.set(this.name, 0);
    this.sizes.recordSchedulable();
    this.kube.operators.push(() => this.sizes.recordSchedulable());
  }

  get liveWorkers(): SimWorker[] {
    return this.workers.filter(({ state }) => state !== 'deleted');
  }

  /** Lists the workers of one zone that IBM is not removing. */
  workersIn(pool: SimPool, zone: string): SimWorker[] {
    return this.workers.filter((worker) => worker.pool === pool && worker.zone === zone && !worker.condemned);
  }

  newestWorker(minor = minorOf(this.master.version)): string {
    return this.releases.get(minor)?.worker ?? '';
  }

  supports(system: string): boolean {
    return this.supportedSystems.map(systemNamed).includes(systemNamed(system));
  }

  /** The pool's operating system reaches a worker only together with the master's minor. */
  systemFor(worker: SimWorker, minor: string): string {
    return minor === minorOf(this.master.version) ? worker.pool.operatingSystem : worker.operatingSystem;
  }

  /** Tests also call this for updates that IBM, or somebody else, starts. */
  updateMaster(version: string): void {
    const { timeline } = this.world;
    const show = (state: string, status: string, rest: object = {}): void =>
      void Object.assign(this.master, { state, status, statusAt: timeline.now, ...rest });
    const isBlocked =
      !['', 'CA certificate rotation complete.'].includes(this.caRotation) ||
      (minorOf(version) !== minorOf(this.master.version) && (this.operators?.behind || this.operators?.notUpgradeable));
    const fate = isBlocked ? 'update_cancelled' : (this.masterFates.shift() ?? 'ok');
    const showHealth = (from: string, to: string): void =>
      this.workers.filter(({ health }) => health === from).forEach((worker) => (worker.health = to));
    this.master.busy = true;
    timeline.after(this.lagMs, () => show('updating', 'Version update requested.', { movingTo: version }));
    timeline.after(this.lagMs + this.masterUpdateMs / 10, () => {
      show('updating', 'Version update in progress.');
      showHealth('normal', 'unknown');
    });
    timeline.after(this.lagMs + this.masterUpdateMs, () => {
      const over = { movingTo: undefined, busy: false };
      if (fate === 'ok' && version !== this.master.version) this.operators?.follow(version);
      if (fate === 'ok') show('deployed', 'Ready', { ...over, version });
      else if (fate === 'update_cancelled') show(fate, 'Version update canceled. CAE009: a webhook is broken.', over);
      else
        show(
          fate === 'rolled_back' ? 'deployed' : fate,
          'Version update failed. CAE001: the update did not complete.',
          over,
        );
      timeline.after(20 * SECOND, () => showHealth('unknown', 'normal'));
    });
  }

  /** Deletes first and creates afterwards, whatever the budgets say. */
  replace(worker: SimWorker, toMasterMinor: boolean): void {
    const { timeline } = this.world;
    const minor = minorOf(toMasterMinor ? this.master.version : worker.desired);
    const system = this.systemFor(worker, minor);
    const extra = worker.extra && !worker.actual;
    worker.condemned = true;
    this.disrupt(worker, worker.id);
    timeline.after(this.lagMs, () => (worker.state = 'deleting'));
    timeline.after(this.lagMs + 45 * SECOND, () => {
      if (this.kube.nodes.has(worker.ip) && !extra) this.kube.vacancies += 1;
      this.kube.removeNode(worker.ip);
      timeline.after(this.overlap ? 2 * MINUTE : 0, () => (worker.state = 'deleted'));
      if (worker.pool.autobalance && this.releases.has(minor))
        timeline.after(40 * SECOND, () =>
          this.build(Object.assign(this.order(worker.pool, worker.zone, this.newestWorker(minor), system), { extra })),
        );
    });
  }

  /** Tells the record that IBM begins to take this worker down. */
  disrupt({ id, ip }: SimWorker, recordAs: string): void {
    if (this.operators?.behind && this.kube.nodes.get(ip)?.ready)
      this.world.record.violations.push(`${id} was taken down while the cluster operators were updating.`);
    this.kube.disrupt(ip, recordAs);
  }

  /** Adds a worker as an autoscaler would. */
  addWorker(pool: SimPool, zone: string): SimWorker {
    const worker = this.order(pool, zone, this.newestWorker());
    this.kube.vacancies += 1;
    this.build(worker);
    return worker;
  }

  /** Adds a worker as a resize does: on the master's minor and the pool's operating system. */
  addExtraWorker(pool: SimPool, zone: string): void {
    this.build(Object.assign(this.order(pool, zone, this.newestWorker()), { extra: true }));
  }

  /** Turns auto-rebalance back on, and fills the gaps. */
  rebalance(pool: SimPool): void {
    pool.autobalance = true;
    for (const zone of pool.zones) {
      const present = this.liveWorkers.filter((worker) => worker.pool === pool && worker.zone === zone).length;
      for (let made = present; made < pool.perZone; made += 1) this.build(this.order(pool, zone, this.newestWorker()));
    }
  }

  removeWorker(worker: SimWorker): void {
    Object.assign(worker, { state: 'deleted', condemned: true });
    this.kube.removeNode(worker.ip);
  }

  /** Brings a worker all the way up at once. */
  heal(worker: SimWorker): void {
    this.join(worker);
    Object.assign(worker, { state: 'deployed', health: 'normal', actual: worker.desired });
    this.kube.change(worker.ip, { ready: true });
  }

  private order(pool: SimPool, zone: string, version: string, operatingSystem = pool.operatingSystem): SimWorker {
    this.serial += 1;
    const id = `kube-${this.id}-${this.name.replaceAll('-', '').slice(0, 10)}-${pool.name.slice(0, 7)}-${(this.serial * 257).toString(16).padStart(8, '0')}`;
    const worker = {
      id,
      pool,
      zone,
      ip: '',
      state: 'provision_pending',
      health: '',
      actual: '',
      desired: version,
      operatingSystem,
      condemned: false,
    };
    this.workers.push(worker);
    return worker;
  }

  private build(worker: SimWorker): void {
    const fate = this.workerFates.shift() ?? 'ok';
    const at = (seconds: number, run: () => unknown): void =>
      this.world.timeline.after(seconds * SECOND, () => void (worker.condemned || worker.health === 'normal' || run()));
    at(20, () => (worker.state = 'provisioning'));
    if (fate === 'provision_failed') return at(90, () => (worker.state = fate));
    if (fate === 'stuck') return;
    at(120, () => (worker.state = 'deploying'));
    at(220, () => this.join(worker));
    if (fate === 'deploy_failed') return at(240, () => (worker.state = fate));
    at(240, () => Object.assign(worker, { state: 'deployed', actual: worker.desired }));
    at(260, () => this.heal(worker));
  }

  private join(worker: SimWorker): void {
    if (this.kube.nodes.has(worker.ip)) return;
    const index = this.workers.indexOf(worker) + 4;
    worker.ip = `10.0.${index >> 8}.${index & 255}`;
    if (!worker.extra) this.kube.vacancies = Math.max(0, this.kube.vacancies - 1);
    const labels = {
      'worker-id': worker.id,
      'worker-pool-id': worker.pool.id,
      'worker-pool-name': worker.pool.name,
      'worker-version': worker.desired,
      zone: worker.zone,
    };
    const taints = Object.entries(worker.pool.taints).map(([key, text]) => {
      const [value, effect = ''] = text.split(':');
      return { key, value, effect };
    });
    this.kube.addNode({
      name: worker.ip,
      kubeletVersion: kubeletVersionOf(worker.desired),
      ready: false,
      joining: worker.extra,
      providerID: `ibm://simulated///${this.id}/${worker.id}`,
      labels: {
        ...Object.fromEntries(Object.entries(labels).map(([key, value]) => [`ibm-cloud.kubernetes.io/${key}`, value])),
        arch: 'amd64',
        ...(this.operators && { 'node-role.kubernetes.io/master': '', 'node-role.kubernetes.io/worker': '' }),
        ...worker.pool.labels,
      },
      taints: taints.length > 0 ? taints : undefined,
    });
  }
}
