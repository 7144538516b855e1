import type { KubeNode, Metadata, Taint } from '../../kubernetes/objects.js';
import { SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';

export interface SimNode {
  metadata: Metadata & { labels: Record<string, string>; annotations: Record<string, string> };
  spec: NonNullable<KubeNode['spec']>;
  nodeInfo: Record<string, string>;
  allocatable: Record<string, string>;
  ready: boolean;
  /** Its disruption has begun, whatever it still reports. */
  doomed: boolean;
  /** A surge machine that has never been Ready: the cluster loses nothing by it. */
  joining: boolean;
  /** A person's cordon does not make it out. */
  cordonedByHand: boolean;
  cordonedAt: number | undefined;
}

export interface Workload {
  name: string;
  namespace?: string;
  /** Default ReplicaSet. `none` makes bare pods. */
  owner?: 'ReplicaSet' | 'DaemonSet' | 'static' | 'none';
  replicas?: number;
  budget?: { minAvailable?: number; maxUnavailable?: number };
  /** Where its first pods start. */
  on?: string[];
  emptyDir?: boolean;
  image?: string;
  requests?: Record<string, string>;
}

export interface SimPod {
  name: string;
  uid: string;
  workload: Workload;
  node: string | undefined;
  ready: boolean;
  deletedAt: number | undefined;
}

export interface NodeSpec {
  name: string;
  kubeletVersion: string;
  ready: boolean;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  providerID?: string;
  taints?: Taint[];
  joining?: boolean;
}

const belongsToNode = ({ owner }: Workload): boolean => owner === 'DaemonSet' || owner === 'static';

/** Nodes, pods and budgets, with a scheduler and the controllers that bring pods back. It tells the record who is out. */
export class SimKubernetes {
  readonly nodes = new Map<string, SimNode>();
  readonly workloads: Workload[] = [];
  pods: SimPod[] = [];
  /** Nodes that the provider has removed and not yet replaced. */
  vacancies = 0;
  reachable = true;
  podStartMs = 8 * SECOND;
  podStopMs = 2 * SECOND;
  /** What /metrics answers. */
  metrics = '';
  /** Rights that the client lacks, as `verb resource`. */
  readonly denied = new Set<string>();
  /** Called after each change to a Node. */
  onChange: (() => void) | undefined;
  private revision = 1;

  constructor(
    readonly name: string,
    readonly world: World,
  ) {}

  addNode(spec: NodeSpec): SimNode {
    const { name, kubeletVersion, ready, labels = {}, annotations = {}, providerID, taints, joining = false } = spec;
    const creationTimestamp = new Date(this.world.timeline.now).toISOString();
    const node: SimNode = {
      metadata: {
        name,
        uid: hex(this.world, 32),
        creationTimestamp,
        labels: { 'kubernetes.io/hostname': name, ...labels },
        annotations,
      },
      spec: { providerID, taints, podCIDR: '172.30.0.0/24' },
      nodeInfo: { kubeletVersion, bootID: hex(this.world, 32), operatingSystem: 'linux' },
      allocatable: { cpu: '3910m', memory: '13500Mi', pods: '110' },
      ready,
      doomed: false,
      joining,
      cordonedByHand: false,
      cordonedAt: undefined,
    };
    this.nodes.set(name, node);
    for (const workload of this.workloads.filter(belongsToNode)) this.addPod(workload, name).ready = true;
    this.change(name, {});
    return node;
  }

  /** Every change to a Node goes through here, so that its version moves and the record sees it. */
  change(name: string, fields: Partial<SimNode>): void {
    const node = this.nodes.get(name);
    if (!node) return;
    Object.assign(node, fields).metadata.resourceVersion = String(this.revision++);
    if (node.ready) node.joining = false;
    if (node.ready) this.pods = this.pods.filter((pod) => pod.node !== name || !this.hasStopped(pod));
    this.schedule();
    this.judge();
    this.onChange?.();
  }

  cordonByHand(name: string): void {
    this.change(name, { spec: { ...this.nodes.get(name)?.spec, unschedulable: true }, cordonedByHand: true });
  }

  removeNode(name: string): void {
    this.nodes.delete(name);
    const lost = this.pods.filter(({ node }) => node === name);
    this.pods = this.pods.filter(({ node }) => node !== name);
    for (const pod of lost) if (pod.deletedAt === undefined) this.replace(pod);
    this.judge();
    this.onChange?.();
  }

  /** The provider begins to take this node down. */
  disrupt(name: string, recordAs = name): void {
    const { record, timeline } = this.world;
    const node = this.nodes.get(name);
    const running = (pod: SimPod): boolean =>
      pod.node === name && !belongsToNode(pod.workload) && (node?.ready === true || pod.deletedAt === undefined);
    const othersOut = this.countOut() - (!node || this.isOut(node) ? 1 : 0);
    record.disruptions.push({
      at: timeline.now,
      cluster: this.name,
      node: recordAs,
      cordonedAt: node?.cordonedAt,
      podsLeft: this.pods.filter(running).length,
      othersOut,
      wasDown: node?.ready !== true,
    });
    this.change(name, { doomed: true });
  }

  deploy(workload: Workload): void {
    this.workloads.push(workload);
    const hosts =
      workload.on ??
      [...this.nodes.values()]
        .filter((node) => belongsToNode(workload) || this.takesPods(node))
        .map(({ metadata }) => metadata.name);
    workload.replicas ??= hosts.length;
    for (let index = 0; index < workload.replicas; index += 1)
      this.addPod(workload, hosts[index % hosts.length]).ready = true;
  }

  /** A pod on every worker under one budget, and a DaemonSet. */
  deployUsualApps(): void {
    this.deploy({ name: 'web', budget: { maxUnavailable: 1 } });
    this.deploy({ name: 'log-agent', namespace: 'kube-system', owner: 'DaemonSet' });
  }

  disruptionsAllowed(workload: Workload): number {
    const { budget, replicas = 0 } = workload;
    if (!budget) return Infinity;
    const healthy = this.pods.filter((pod) => pod.workload === workload && this.isHealthy(pod)).length;
    return Math.max(0, healthy - (budget.minAvailable ?? replicas - (budget.maxUnavailable ?? 0)));
  }

  isHealthy(pod: SimPod): boolean {
    return pod.ready && pod.deletedAt === undefined && this.nodes.get(pod.node ?? '')?.ready === true;
  }

  mayEvict(pod: SimPod): boolean {
    return !this.isHealthy(pod) || this.disruptionsAllowed(pod.workload) > 0;
  }

  /** Only a running kubelet confirms that a pod has stopped. */
  terminate(pod: SimPod): void {
    if (pod.deletedAt !== undefined) return;
    pod.deletedAt = this.world.timeline.now;
    this.world.timeline.after(this.podStopMs, () => {
      if (this.nodes.get(pod.node ?? '')?.ready !== false) this.pods = this.pods.filter((other) => other !== pod);
    });
    this.replace(pod);
  }

  judge(): void {
    const { peakOut } = this.world.record;
    peakOut.set(this.name, Math.max(peakOut.get(this.name) ?? 0, this.countOut()));
  }

  countOut(): number {
    return this.vacancies + [...this.nodes.values()].filter((node) => this.isOut(node)).length;
  }

  private isOut({ ready, doomed, joining, spec, cordonedByHand }: SimNode): boolean {
    return !joining && (!ready || doomed || (spec.unschedulable === true && !cordonedByHand));
  }

  private hasStopped({ deletedAt }: SimPod): boolean {
    const { now, speed } = this.world.timeline;
    return deletedAt !== undefined && now >= deletedAt + this.podStopMs / speed;
  }

  private takesPods({ ready, spec }: SimNode): boolean {
    return ready && !spec.unschedulable && !spec.taints?.some(({ key }) => key.startsWith('node-role.kubernetes.io/'));
  }

  private addPod(workload: Workload, node: string | undefined): SimPod {
    const pod = {
      name: `${workload.name}-${hex(this.world, 8)}`,
      uid: hex(this.world, 16),
      workload,
      node,
      ready: false,
      deletedAt: undefined,
    };
    this.pods.push(pod);
    return pod;
  }

  private replace({ workload }: SimPod): void {
    if ((workload.owner ?? 'ReplicaSet') !== 'ReplicaSet') return;
    this.addPod(workload, undefined);
    this.schedule();
  }

  private schedule(): void {
    for (const pod of this.pods.filter(({ node }) => node === undefined)) {
      const load = new Map<string | undefined, number>();
      for (const { node } of this.pods) load.set(node, (load.get(node) ?? 0) + 1);
      const hosts = [...this.nodes.values()]
        .filter((node) => this.takesPods(node))
        .map(({ metadata }) => metadata.name);
      pod.node = hosts.sort((a, b) => (load.get(a) ?? 0) - (load.get(b) ?? 0))[0];
      if (pod.node) this.world.timeline.after(this.podStartMs, () => (pod.ready = true));
    }
  }
}
