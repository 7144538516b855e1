import type { SimKubernetes, SimNode } from '../../kubernetes/cluster.js';
import { MINUTE, SECOND } from '../../timeline.js';
import { hex, type World } from '../../world.js';
import { type Entry, entryOf, KEYS, minorOf } from './shapes.js';
import { type EksKind, FIRST_AMI, type GroupSpec, type Provider, SECOND_AMI } from './spec.js';

const BOOT_MS = 2 * MINUTE;
const JOIN_LIMIT_MS = 15 * MINUTE;
const DRAIN_LIMIT_MS = { eks: 15 * MINUTE, aks: 30 * MINUTE, gke: 60 * MINUTE };
const EVICTION_GAP_MS = 15 * SECOND;

type RollFailure = 'PodEvictionFailure' | 'NodeCreationFailure';

export interface Roll {
  /** The group has this entry once the roll is done. */
  target: Entry;
  by: 'operator' | 'outsider';
  /** The roll moves the group to this version of Rancher's launch template. */
  managedVersion?: number;
}

interface Cloud {
  provider: Provider;
  world: World;
  kube: SimKubernetes;
  groups: Map<string, SimGroup>;
  version: string;
  zone: string;
  showsTargetEarly: boolean;
  changed(): void;
  gitVersionOf(version: string): string;
  makeTemplateVersion(): number;
}

/** One node group in the cloud, with its Nodes. */
export class SimGroup {
  readonly name: string;
  readonly kind: EksKind | undefined;
  readonly templateImages: string[];
  entry: Entry;
  /** AKS shows this minor in place of the version, until it is given an exact one. */
  alias: string | undefined;
  /** The group runs on this version of Rancher's launch template. */
  managedVersion: number | undefined;
  roll: Roll | undefined;
  /** Counts the rolls that were started on the group. */
  rolls = 0;
  failure: RollFailure | undefined;
  /** Only this many more new nodes join, and the ones after them do not. */
  nodesThatJoin = Infinity;
  /** Records what each Node was built from. */
  private readonly builds = new Map<string, string>();
  private readonly firstLabels: Record<string, string>;

  constructor(
    private readonly spec: GroupSpec,
    private readonly cloud: Cloud,
  ) {
    this.name = spec.name;
    this.kind = cloud.provider === 'eks' ? (spec.kind ?? 'stock-ami') : undefined;
    this.templateImages = spec.templateImages ?? [spec.image ?? FIRST_AMI, SECOND_AMI];
    this.entry = entryOf(cloud.provider, spec, spec.version ?? cloud.version, cloud.groups.size === 0);
    if (this.kind === 'stock-ami' || this.kind === 'custom-ami') this.managedVersion = cloud.makeTemplateVersion();
    this.firstLabels = this.imageLabels(this.entry, this.managedVersion);
    this.resize(spec.size ?? 2);
  }

  get nodes(): SimNode[] {
    return [...this.builds.keys()].flatMap((name) => this.cloud.kube.nodes.get(name) ?? []);
  }

  get version(): string {
    return this.entry[KEYS[this.cloud.provider].version] ?? '';
  }

  get size(): number {
    return this.entry[KEYS[this.cloud.provider].size] ?? 0;
  }

  /** Gives the group as the cloud's API shows it. */
  get shown(): Entry {
    if (this.alias) return { ...structuredClone(this.entry), orchestratorVersion: this.alias };
    return structuredClone(this.roll && this.kind ? { ...this.entry, version: null } : this.entry);
  }

  imageOf({ launchTemplate, imageId, version }: Entry): string | undefined {
    if (this.kind === 'user-template') return this.templateImages[(launchTemplate?.version ?? 0) - 1];
    return imageId || `ami-05${String(minorOf(version ?? '')).padStart(15, '0')}`;
  }

  /** A scale-down drains nothing. */
  resize(size: number): void {
    const change = size - (this.builds.size === 0 ? 0 : this.size);
    const { target = this.entry, managedVersion = this.managedVersion } = this.roll ?? {};
    this.entry[KEYS[this.cloud.provider].size] = size;
    for (let count = 0; count < change; count += 1) this.addNode(target, managedVersion, true);
    for (const { metadata } of this.nodes.slice(0, Math.max(0, -change))) this.removeNode(metadata.name);
    this.cloud.changed();
  }

  vanish(): void {
    this.roll = undefined;
    for (const name of [...this.builds.keys()]) this.removeNode(name);
  }

  /** A roll cannot be paused or cancelled. */
  start(roll: Roll): void {
    const { provider, kube, showsTargetEarly } = this.cloud;
    this.roll = roll;
    this.rolls += 1;
    this.failure = undefined;
    if (showsTargetEarly) this.entry[KEYS[provider].version] = roll.target[KEYS[provider].version];
    kube.judge();
    this.cloud.changed();
    this.during(roll, MINUTE, () => this.replaceNext(roll));
  }

  buildOf(entry: Entry): string {
    const { launchTemplate, imageId, userData, resourceTags, instanceType, diskSize, ec2SshKey } = entry;
    const machine = [launchTemplate?.version, imageId, userData, resourceTags, instanceType, diskSize, ec2SshKey];
    return JSON.stringify([entry[KEYS[this.cloud.provider].version], ...machine]);
  }

  private during(roll: Roll, ms: number, run: () => void): void {
    this.cloud.world.timeline.after(ms, () => {
      if (this.roll === roll) run();
    });
  }

  private replaceNext(roll: Roll): void {
    const { kube, world } = this.cloud;
    const old = [...this.builds].filter(([, build]) => build !== this.buildOf(roll.target)).map(([name]) => name);
    const victim = old[Math.floor(world.random() * old.length)];
    if (victim === undefined) return this.during(roll, 2 * MINUTE, () => this.end(roll));
    if (this.nodesThatJoin <= 0) return this.during(roll, JOIN_LIMIT_MS, () => this.end(roll, 'NodeCreationFailure'));
    this.nodesThatJoin -= 1;
    const surge = this.addNode(roll.target, roll.managedVersion, false);
    this.during(roll, BOOT_MS, () => {
      kube.change(surge, { ready: true });
      for (const name of this.kind ? old : [victim]) this.cordon(name, true);
      this.drain(roll, victim, surge, 0);
    });
  }

  private drain(roll: Roll, victim: string, surge: string, waitedMs: number): void {
    const { kube, provider } = this.cloud;
    const overdue = waitedMs >= DRAIN_LIMIT_MS[provider];
    if (overdue && provider !== 'gke') {
      this.removeNode(surge);
      return this.end(roll, 'PodEvictionFailure');
    }
    const pods = kube.pods.filter(
      ({ node, workload }) => node === victim && !['DaemonSet', 'static'].includes(workload.owner ?? ''),
    );
    for (const pod of pods) if (overdue || kube.mayEvict(pod)) kube.terminate(pod);
    if (pods.some(({ deletedAt }) => deletedAt === undefined))
      return this.during(roll, EVICTION_GAP_MS, () => this.drain(roll, victim, surge, waitedMs + EVICTION_GAP_MS));
    this.during(roll, MINUTE, () => {
      this.removeNode(victim);
      this.replaceNext(roll);
    });
  }

  private end({ target, managedVersion }: Roll, failure?: RollFailure): void {
    for (const name of this.builds.keys()) this.cordon(name, false);
    this.roll = undefined;
    this.failure = failure;
    if (!failure) {
      this.entry = { ...target, [KEYS[this.cloud.provider].size]: this.size };
      this.managedVersion = managedVersion ?? this.managedVersion;
    }
    this.cloud.changed();
  }

  private cordon(name: string, on: boolean): void {
    const { kube } = this.cloud;
    const node = kube.nodes.get(name);
    if (node && !node.cordonedByHand) kube.change(name, { spec: { ...node.spec, unschedulable: on || undefined } });
  }

  private imageLabels(entry: Entry, managedVersion: number | undefined): Record<string, string> {
    if (!this.kind || this.spec.imageLabels === 'missing') return {};
    const version = entry.launchTemplate?.version ?? managedVersion;
    return {
      'eks.amazonaws.com/nodegroup-image': this.imageOf(entry) ?? '',
      ...(version !== undefined && {
        'eks.amazonaws.com/sourceLaunchTemplateId': entry.launchTemplate?.id ?? 'lt-0123456789abcdef0',
        'eks.amazonaws.com/sourceLaunchTemplateVersion': String(version),
      }),
    };
  }

  private addNode(entry: Entry, managedVersion: number | undefined, ready: boolean): string {
    const { provider, kube, world } = this.cloud;
    const name = `${provider}-${this.name}-${hex(world, 8)}`;
    this.builds.set(name, this.buildOf(entry));
    const node = kube.addNode({
      name,
      kubeletVersion: this.cloud.gitVersionOf(entry[KEYS[provider].version] ?? ''),
      ready,
      joining: !ready,
      labels: {
        [KEYS[provider].label]: this.name,
        'topology.kubernetes.io/zone': this.cloud.zone,
        ...(this.spec.imageLabels === 'hard-coded' ? this.firstLabels : this.imageLabels(entry, managedVersion)),
      },
    });
    node.nodeInfo.osImage = { eks: 'Amazon Linux 2023', aks: 'Ubuntu 22.04.5 LTS', gke: 'Container-Optimized OS' }[
      provider
    ];
    return name;
  }

  private removeNode(name: string): void {
    this.builds.delete(name);
    this.cloud.kube.removeNode(name);
  }
}
