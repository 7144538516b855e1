import type { Condition } from '../../../kubernetes/objects.js';
import { SECOND } from '../../timeline.js';
import { hex } from '../../world.js';
import type { RancherServer } from '../server.js';
import type { KubeObject } from '../store.js';
import { SimCloud } from './cloud.js';
import { SimOperator } from './operator.js';
import { type Config, type Entry, identityOf, KEYS, nameOf, same } from './shapes.js';
import type { HostedSpec, Provider } from './spec.js';

const STAMP = 'clusters.management.cattle.io/ke-last-refresh';
const REFRESH_MS = 300 * SECOND;
const REACTION_WAIT_MS = 10 * SECOND;

type Configs = Partial<Record<`${Provider}Config`, Config>>;

type ClusterCondition = Condition & { lastUpdateTime?: string };

interface ManagementCluster extends KubeObject {
  spec: Configs & { displayName: string };
  status: Partial<Record<`${Provider}Status`, { upstreamSpec: Config }>> & {
    driver: string;
    nodeCount: number;
    appliedSpec: Configs;
    conditions: ClusterCondition[];
  };
}

/** Simulates Rancher's side of a hosted cluster: the object, the handler that feeds the operator, and the refresher. */
export class SimHostedCluster {
  readonly id: string;
  readonly cloud: SimCloud;
  readonly operator: SimOperator;
  readonly object: ManagementCluster;
  /** The cloud cannot be read. A refresh is stamped all the same. */
  refreshFails = false;
  /** This many more refreshes fail, as when the cloud throttles Rancher. */
  refreshesToFail = 0;
  /** The next refresh reports this health issue of an EKS group. */
  healthIssue: string | undefined;
  private readonly key: `${Provider}Config`;
  private readonly nullKeys: string[];
  private syncError: string | undefined;
  private lastRefresh: number;
  private refresher: 'asleep' | 'dozing' | 'awake' = 'asleep';
  private noticing = false;

  constructor(
    private readonly spec: HostedSpec,
    private readonly site: RancherServer,
  ) {
    const { name, provider, imported } = spec;
    this.id = spec.id ?? `c-${hex(site.world, 5)}`;
    this.key = `${provider}Config`;
    this.cloud = new SimCloud(spec, site.world);
    this.nullKeys = imported ? Object.keys(this.cloud.shown) : [];
    const config = (): Config => ({
      ...this.upstreamNow(),
      ...Object.fromEntries(this.nullKeys.map((key) => [key, null])),
    });
    this.operator = new SimOperator(config(), this.cloud, () => this.report());
    this.lastRefresh = site.world.timeline.now;
    this.object = site.store.create<ManagementCluster>({
      apiVersion: 'management.cattle.io/v3',
      kind: 'Cluster',
      metadata: { name: this.id, annotations: this.stamp() },
      spec: { displayName: name, [this.key]: config() },
      status: {
        driver: provider.toUpperCase(),
        nodeCount: this.cloud.kube.nodes.size,
        appliedSpec: { [this.key]: config() },
        conditions: this.conditions(),
        [`${provider}Status`]: { upstreamSpec: this.upstreamNow() },
      },
    });
    this.cloud.changed = () => this.wake();
  }

  get config(): Config {
    return this.object.spec[this.key] ?? {};
  }

  get list(): Config['nodeGroups'] {
    return this.config[KEYS[this.spec.provider].list] ?? null;
  }

  get upstream(): Config | undefined {
    return this.object.status[`${this.spec.provider}Status`]?.upstreamSpec;
  }

  get updated(): ClusterCondition | undefined {
    return this.object.status.conditions.find(({ type }) => type === 'Updated');
  }

  /** Another writer changes the config through Rancher. */
  edit(change: (config: Config) => unknown): void {
    this.site.store.update(this.object, () => change(this.config));
  }

  /** The store calls this after each change to the object. */
  notice(): void {
    if (this.noticing) return;
    this.noticing = true;
    this.site.world.timeline.after(SECOND, () => {
      if (this.object.metadata.annotations?.[STAMP] === undefined) this.refresh();
      if (!same(this.config, this.operator.config)) this.handOver();
      // Rancher writes the object back from a Go struct, in which a key that a patch removed shows as null again.
      this.edit((config) => this.nullKeys.forEach((key) => (config[key] ??= null)));
      this.noticing = false;
    });
  }

  /**
   * The refresher sleeps while nothing changes and nobody reads the cluster, so that a simulated month costs nothing.
   */
  wake(): void {
    const { timeline } = this.site.world;
    const asleep = this.refresher === 'asleep';
    this.refresher = 'awake';
    if (!asleep) return;
    const period = REFRESH_MS / timeline.speed;
    this.lastRefresh += Math.floor((timeline.now - this.lastRefresh) / period) * period;
    if (this.hasValidStamp()) this.site.store.annotate(this.object, this.stamp());
    this.refreshWhenDue();
  }

  private refreshWhenDue(): void {
    const { timeline } = this.site.world;
    const last = this.lastRefresh;
    timeline.after(REFRESH_MS - (timeline.now - last) * timeline.speed, () => {
      if (last !== this.lastRefresh) return this.refreshWhenDue();
      if (this.hasValidStamp()) this.refresh();
      else this.lastRefresh = timeline.now;
      this.refresher = this.refresher === 'awake' ? 'dozing' : 'asleep';
      if (this.refresher === 'dozing') this.refreshWhenDue();
    });
  }

  private handOver(): void {
    const copy = structuredClone(this.config);
    this.wake();
    this.operator.take(copy);
    this.site.world.timeline.after(REACTION_WAIT_MS, () => {
      if (this.operator.config === copy && this.operator.phase.is === 'active') this.report();
    });
  }

  private report(): void {
    this.wake();
    this.site.store.update(this.object, ({ status }) => {
      status.conditions = this.conditions(this.updated);
      if (this.operator.phase.is === 'active') status.appliedSpec[this.key] = structuredClone(this.operator.config);
    });
  }

  private refresh(): void {
    const lost = [...this.cloud.groups.values()].find(
      ({ managedVersion }) => managedVersion !== undefined && !this.cloud.templateVersions.has(managedVersion),
    );
    const throttled = this.refreshesToFail > 0;
    if (throttled) this.refreshesToFail -= 1;
    const failure =
      this.refreshFails || throttled
        ? 'the cloud did not answer'
        : lost && `the launch template version of ${lost.name} is gone`;
    this.syncError = failure
      ? `[Syncing error: syncing failed] ${failure}`
      : this.healthIssue && `[Syncing error] ${this.healthIssue}`;
    this.lastRefresh = this.site.world.timeline.now;
    this.site.store.update(this.object, ({ metadata, status }) => {
      status.conditions = this.conditions(this.updated);
      status.nodeCount = this.cloud.kube.nodes.size;
      metadata.annotations = { ...metadata.annotations, ...this.stamp() };
      if (failure) return;
      status[`${this.spec.provider}Status`] = { upstreamSpec: this.upstreamNow(this.list) };
      if (!same(this.config, status.appliedSpec[this.key])) return;
      for (const [key, value] of Object.entries(this.upstreamNow(this.list)))
        if (this.config[key] != null) this.config[key] = value;
    });
    if (!failure || this.spec.provider === 'eks') return;
    // Only the handler of EKS leaves a syncing error standing. The others write the operator's phase over it.
    this.syncError = undefined;
    this.site.store.update(this.object, ({ status }) => (status.conditions = this.conditions(this.updated)));
  }

  private conditions(before?: ClusterCondition): ClusterCondition[] {
    const { phase } = this.operator;
    const message = phase.is === 'failed' ? phase.message : this.syncError;
    const status = message ? 'False' : phase.is === 'active' ? 'True' : 'Unknown';
    const now = new Date(this.site.world.timeline.now).toISOString().replace(/\.\d+/, '');
    const lastUpdateTime = before?.status === status && before.message === message ? before.lastUpdateTime : now;
    return [
      { type: 'Ready', status: this.cloud.kube.reachable ? 'True' : 'False' },
      { type: 'Updated', status, lastUpdateTime, ...(message && { message }) },
    ];
  }

  /** For an AKS pool that autoscales, is busy or has failed, the count is that of Rancher's own list. */
  private upstreamNow(list?: Entry[] | null): Config {
    const { shown, provider } = this.cloud;
    for (const entry of provider === 'aks' ? (shown.nodePools ?? []) : []) {
      const { roll, failure } = this.cloud.group(nameOf(entry));
      const listed = list?.find(({ name }) => name === entry.name);
      if (listed && (entry.enableAutoScaling || roll || failure)) entry.count = listed.count;
    }
    return { ...identityOf(this.spec), ...shown };
  }

  private hasValidStamp(): boolean {
    return /^\d+$/.test(this.object.metadata.annotations?.[STAMP] ?? '');
  }

  private stamp(): Record<string, string> {
    return { [STAMP]: String(Math.floor(this.lastRefresh / 1000)) };
  }
}
