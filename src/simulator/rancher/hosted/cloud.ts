import { SimKubernetes } from '../../kubernetes/cluster.js';
import { MINUTE } from '../../timeline.js';
import type { World } from '../../world.js';
import { type Roll, SimGroup } from './group.js';
import { aliasOf, type Config, type Entry, isNewer, KEYS, minorOf, settingsOf } from './shapes.js';
import { FIRST_AMI, type GroupSpec, type HostedSpec, type Provider, SECOND_AMI, VERSIONS } from './spec.js';

const CONTROL_PLANE_MS = 12 * MINUTE;
const SKEW = { eks: 3, aks: 2, gke: 2 };

/** The cloud, or a check of the operator, has refused a call. */
export class Refusal extends Error {}

/** The cloud drains by its own rules, so what counts as out is a whole group. */
class GroupedKubernetes extends SimKubernetes {
  groups = new Map<string, SimGroup>();

  override countOut(): number {
    const groups = [...this.groups.values()];
    return groups.filter(({ roll, nodes }) => roll?.by === 'operator' || (!roll && nodes.some(({ ready }) => !ready)))
      .length;
  }
}

/** Simulates one cluster in EKS, AKS or GKE. A direct call stands for a change made outside Rancher. */
export class SimCloud {
  readonly provider: Provider;
  readonly kube: SimKubernetes;
  readonly groups: Map<string, SimGroup>;
  readonly settings: Config;
  readonly zone: string;
  readonly offered: string[];
  /** Rancher's version list shows only these of the offered versions. */
  readonly listed: string[];
  readonly images: Map<string, string | null>;
  /** These versions of Rancher's launch template exist. */
  readonly templateVersions = new Set<number>();
  version: string;
  /** AKS shows this minor in place of the version, until it is given an exact one. */
  alias: string | undefined;
  /** A pool shows its new version from the start of its roll. AKS does; for GKE that is not confirmed. */
  showsTargetEarly: boolean;
  upgradingTo: string | undefined;
  /** The Kubernetes API is down while the control plane is upgraded, as on a zonal GKE cluster. */
  zonal: boolean;
  changed = (): void => {};
  /** This is called when the operator starts an update of the control plane or of a group. */
  onStart: ((group: SimGroup | undefined) => void) | undefined;
  private lastTemplateVersion = 0;

  constructor(
    { name, provider, version, minorOnly, settings, groups, images, versions = [], unlistedVersions = [] }: HostedSpec,
    readonly world: World,
  ) {
    const kube = new GroupedKubernetes(name, world);
    this.provider = provider;
    this.kube = kube;
    this.groups = kube.groups;
    this.settings = { ...settingsOf(provider), ...structuredClone(settings) };
    this.showsTargetEarly = provider === 'aks';
    this.zone = { eks: 'eu-west-1a', aks: 'westeurope-1', gke: 'europe-west1-b' }[provider];
    this.zonal = provider === 'gke';
    this.version = version ?? VERSIONS[provider][0] ?? '';
    this.alias = minorOnly ? aliasOf(this.version) : undefined;
    this.offered = [...new Set([...VERSIONS[provider], this.version, ...versions, ...unlistedVersions])];
    this.listed = this.offered.filter((offered) => !unlistedVersions.includes(offered));
    this.images = new Map(Object.entries({ [FIRST_AMI]: this.version, [SECOND_AMI]: null, ...images }));
    for (const group of groups) this.create(group);
    if (minorOnly) for (const group of this.groups.values()) group.alias = aliasOf(group.version);
    kube.deployUsualApps();
  }

  get busy(): boolean {
    return this.upgradingTo !== undefined || [...this.groups.values()].some(({ roll }) => roll);
  }

  get shown(): Config {
    const list = [...this.groups.values()].map(({ shown }) => shown);
    const version = this.provider === 'aks' ? (this.alias ?? this.upgradingTo ?? this.version) : this.version;
    return { ...structuredClone(this.settings), kubernetesVersion: version, [KEYS[this.provider].list]: list };
  }

  gitVersionOf(version: string): string {
    return this.provider === 'eks' ? `v${version}.2-eks-1a2b3c4` : `v${version}`;
  }

  group(name: string): SimGroup {
    const group = this.groups.get(name);
    if (!group) throw new Error(`Cluster ${this.kube.name} has no node group ${name}.`);
    return group;
  }

  create(spec: GroupSpec): SimGroup {
    const group = new SimGroup(spec, this);
    this.groups.set(group.name, group);
    if (group.kind === 'custom-ami' || group.kind === 'user-template') {
      for (const image of [group.imageOf(group.entry) ?? '', ...group.templateImages])
        if (!this.images.has(image)) this.images.set(image, group.version);
    }
    return group;
  }

  delete(name: string): void {
    this.group(name).vanish();
    this.groups.delete(name);
    this.changed();
  }

  makeTemplateVersion(): number {
    this.templateVersions.add(++this.lastTemplateVersion);
    return this.lastTemplateVersion;
  }

  /** AKS takes a minor for the version that runs, if that is of this minor, and otherwise for its newest patch. */
  private exactVersion(given: string, running: string): string {
    if (this.provider !== 'aks' || given !== aliasOf(given)) return given;
    return aliasOf(running) === given ? running : (this.listed.findLast((one) => aliasOf(one) === given) ?? given);
  }

  upgradeControlPlane(given: string, by: Roll['by'] = 'outsider'): void {
    const version = this.exactVersion(given, this.version);
    if (!this.offered.includes(version)) throw new Refusal(`unsupported Kubernetes version ${version}`);
    if (minorOf(version) > minorOf(this.version) + 1)
      throw new Refusal(`unsupported Kubernetes minor version update from ${this.version} to ${version}`);
    if (minorOf(version) < minorOf(this.version) || (this.provider === 'aks' && isNewer(this.version, version)))
      throw new Refusal(`downgrading from ${this.version} to ${version} is not supported`);
    for (const group of this.groups.values()) this.checkSkew(group.name, group.version, version);
    this.upgradingTo = version;
    this.alias = given === version ? undefined : given;
    if (this.zonal) this.kube.reachable = false;
    this.world.timeline.after(CONTROL_PLANE_MS, () => {
      [this.version, this.upgradingTo] = [version, undefined];
      if (this.zonal) this.kube.reachable = true;
      this.changed();
    });
    this.changed();
    if (by === 'operator') this.onStart?.(undefined);
  }

  /** `fields` holds only the changed fields of the group's entry. */
  roll(name: string, fields: Entry, by: Roll['by'] = 'outsider'): void {
    const group = this.group(name);
    const target = { ...group.entry, ...fields };
    if (group.kind === 'user-template' || group.kind === 'custom-ami') {
      const image = group.imageOf(target);
      if (image === undefined)
        throw new Refusal(`launch template version ${target.launchTemplate?.version} does not exist`);
      if (!this.images.has(image)) throw new Refusal(`no images returned for id ${image}`);
      target.version = this.images.get(image) ?? this.version;
    }
    const given = target[KEYS[this.provider].version] ?? '';
    const version = this.exactVersion(given, group.version);
    target[KEYS[this.provider].version] = version;
    if (version !== group.version && !this.offered.includes(version))
      throw new Refusal(`unsupported Kubernetes version ${version}`);
    this.checkSkew(name, version, this.version);
    group.alias = given === version ? undefined : given;
    const remakes = group.managedVersion !== undefined && Object.keys(fields).some((field) => field !== 'version');
    if (by === 'operator') this.judge(group, target);
    group.start({ target, by, managedVersion: remakes ? this.makeTemplateVersion() : group.managedVersion });
    if (by === 'operator') this.onStart?.(group);
  }

  harm(what: string): void {
    this.world.record.violations.push(`${this.kube.name}: ${what}.`);
  }

  private checkSkew(group: string, version: string, controlPlane: string): void {
    if (isNewer(version, controlPlane) || minorOf(controlPlane) - minorOf(version) > SKEW[this.provider])
      throw new Refusal(
        `versions for cluster [${controlPlane}] and node group ${group} [${version}] are not compatible`,
      );
  }

  private judge(group: SimGroup, target: Entry): void {
    const others = [...this.groups.values()].filter(({ roll }) => roll?.by === 'operator');
    for (const other of others) this.harm(`node groups ${other.name} and ${group.name} rolled at once`);
    // The operator's own repeats of a failed roll are the same disruption.
    if (group.failure) return;
    const to = target.launchTemplate?.version ?? (target.imageId || target[KEYS[this.provider].version]);
    this.world.record.disruptions.push({
      at: this.world.timeline.now,
      cluster: this.kube.name,
      node: `${group.name} to ${to}`,
      cordonedAt: undefined,
      podsLeft: 0,
      othersOut: this.kube.countOut(),
      wasDown: false,
    });
  }
}
