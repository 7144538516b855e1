import type { Taint } from '../../kubernetes/objects.js';
import type { Outage } from '../record.js';
import { SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';
import { Availability } from './availability.js';
import type { SimAttachment, SimNode, SimPod, SimVolume, Workload } from './model.js';
import { place } from './scheduler.js';

export type { SimAttachment, SimNode, SimPod, SimVolume, Workload };

interface BudgetStatus {
  currentHealthy: number;
  desiredHealthy: number;
  disruptionsAllowed: number;
  expectedPods: number;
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

export const namespaceOf = ({ namespace }: Workload): string => namespace ?? 'default';

const REPLACING_OWNERS = ['Deployment', 'ReplicaSet', 'StatefulSet', 'Job'];
const isReplaced = ({ owner = 'Deployment' }: Workload): boolean => REPLACING_OWNERS.includes(owner);

const belongsToNode = ({ owner }: Workload): boolean => owner === 'DaemonSet' || owner === 'static';

/**
 * Simulates nodes, pods and budgets, with a scheduler and the controllers that recreate pods. It records which nodes
 * are out.
 */
export class SimKubernetes {
  readonly nodes = new Map<string, SimNode>();
  readonly workloads: Workload[] = [];
  pods: SimPod[] = [];
  readonly volumes: SimVolume[] = [];
  /** Each of these is called when a Node changes or a pod goes. */
  readonly operators: (() => void)[] = [];
  /** Counts the nodes that the provider has removed and not yet replaced. */
  vacancies = 0;
  reachable = true;
  podStartMs = 8 * SECOND;
  podStopMs = 2 * SECOND;
  /** A CSI volume stays attached for this long after its pod has gone. */
  detachMs = 0;
  /** The scheduler puts no more pods than this on a node, apart from those that belong to it. */
  podsPerNode = Infinity;
  /** Gives the reason for which a new pod of this workload cannot start on this node, if there is one. */
  startFailure: (workload: Workload, node: string) => string | undefined = () => undefined;
  /** The API server answers /metrics with this. */
  metrics = '';
  /** The client lacks these rights, written as `verb resource`. */
  readonly denied = new Set<string>();
  /** This is called after each change to a Node. */
  onChange: (() => void) | undefined;
  private revision = 1;
  private detaching: SimAttachment[] = [];
  private readonly availability: Availability = new Availability(this);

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
    for (const workload of this.workloads.filter(belongsToNode)) this.start(this.addPod(workload, name));
    this.change(name, {});
    return node;
  }

  /** Every change to a Node goes through here, so that its version moves and the record sees it. */
  change(name: string, fields: Partial<SimNode>): void {
    const node = this.nodes.get(name);
    if (!node) return;
    Object.assign(node, fields).metadata.resourceVersion = String(this.revision++);
    if (fields.cordonedAt !== undefined) node.cordonedWhileDown = !node.ready;
    if (node.ready) node.joining = false;
    if (node.ready) this.pods = this.pods.filter((pod) => pod.node !== name || !this.isGone(pod));
    if (!node.spec.unschedulable) for (const pod of this.pods) if (pod.node === name) pod.cameDespiteCordon = false;
    this.schedule();
    this.judge();
    this.tellOperators();
    this.onChange?.();
  }

  cordonByHand(name: string): void {
    this.change(name, { spec: { ...this.nodes.get(name)?.spec, unschedulable: true }, cordonedByHand: true });
  }

  removeNode(name: string): void {
    this.nodes.delete(name);
    const lost = this.pods.filter(({ node }) => node === name);
    this.pods = this.pods.filter(({ node }) => node !== name);
    this.detaching = this.detaching.filter(({ node }) => node !== name);
    for (const pod of lost) if (pod.deletedAt === undefined) this.replace(pod);
    this.judge();
    this.tellOperators();
    this.onChange?.();
  }

  /** The provider begins to take this node down. */
  disrupt(name: string, recordAs = name, orderedWhileDown?: boolean): void {
    const { record, timeline } = this.world;
    const node = this.nodes.get(name);
    const running = (pod: SimPod): boolean =>
      pod.node === name &&
      !belongsToNode(pod.workload) &&
      !pod.cameDespiteCordon &&
      (node?.ready === true || pod.deletedAt === undefined);
    const othersOut = this.countOut() - (!node || this.isOut(node) ? 1 : 0);
    record.disruptions.push({
      at: timeline.now,
      cluster: this.name,
      node: recordAs,
      cordonedAt: node?.cordonedAt,
      cordonedWhileDown: node?.cordonedWhileDown,
      podsLeft: this.pods.filter(running).length,
      othersOut,
      wasDown: node?.ready !== true,
      orderedWhileDown,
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
    for (let index = 0; index < workload.replicas; index += 1) {
      const pod = this.addPod(workload, hosts[index % hosts.length]);
      pod.ready = true;
      if (!workload.volume) continue;
      pod.claim = `data-${workload.name}-${index}`;
      this.volumes.push({ kind: workload.volume, namespace: namespaceOf(workload), claim: pod.claim, node: pod.node });
    }
    this.availability.observe();
  }

  /** Pods that are not Ready are the first to go, as with a ReplicaSet. */
  scale(workload: Workload, replicas: number): void {
    workload.replicas = replicas;
    workload.version = (workload.version ?? 0) + 1;
    const pods = this.livePods(workload).sort((a, b) => Number(this.isHealthy(b)) - Number(this.isHealthy(a)));
    for (const pod of pods.slice(replicas)) this.stop(pod);
    for (let count = pods.length; count < replicas; count += 1) this.addPod(workload, undefined);
    this.schedule();
    this.availability.observe();
  }

  undeploy(workload: Workload): void {
    this.scale(workload, 0);
    this.workloads.splice(this.workloads.indexOf(workload), 1);
  }

  /** The pods that failed to start do so now, and so does every later one. */
  mendStarts(): void {
    this.startFailure = () => undefined;
    for (const pod of this.pods.filter(({ failure }) => failure)) this.start(pod);
  }

  livePods(workload: Workload): SimPod[] {
    return this.pods.filter((pod) => pod.workload === workload && pod.deletedAt === undefined);
  }

  /** Only CSI volumes are attached, and Longhorn's are the simulator's only ones. */
  attachments(): SimAttachment[] {
    return [...this.pods.flatMap((pod) => this.attachmentOf(pod)), ...this.detaching];
  }

  /** Deploys a DaemonSet, and a pod on every worker under one budget. */
  deployUsualApps(): void {
    this.deploy({ name: 'web', budget: { maxUnavailable: 1 } });
    this.deploy({ name: 'log-agent', namespace: 'kube-system', owner: 'DaemonSet' });
  }

  budgetStatus(workload: Workload): BudgetStatus {
    const { budget, replicas = 0 } = workload;
    const currentHealthy = this.pods.filter((pod) => pod.workload === workload && this.isHealthy(pod)).length;
    const desiredHealthy = budget?.minAvailable ?? replicas - (budget?.maxUnavailable ?? 0);
    const disruptionsAllowed = Math.max(0, currentHealthy - desiredHealthy);
    return { currentHealthy, desiredHealthy, disruptionsAllowed, expectedPods: replicas };
  }

  isHealthy(pod: SimPod): boolean {
    return (
      pod.ready &&
      !pod.workload.crashing &&
      pod.deletedAt === undefined &&
      this.nodes.get(pod.node ?? '')?.ready === true
    );
  }

  /** Says what would refuse this pod's eviction, checking in the same order as the API server. */
  refuser(pod: SimPod): 'webhook' | 'budgets' | 'budget' | undefined {
    const { workload } = pod;
    if (workload.webhookDenial) return 'webhook';
    // Budgets do not cover a pod that is Pending or terminating, as one on a dead node soon is.
    const isRunning = pod.ready && pod.deletedAt === undefined && this.nodes.get(pod.node ?? '')?.ready === true;
    if (!isRunning || !workload.budget) return undefined;
    if (workload.secondBudget) return 'budgets';
    const { currentHealthy, desiredHealthy, disruptionsAllowed } = this.budgetStatus(workload);
    const isSpare = !this.isHealthy(pod) && desiredHealthy > 0 && currentHealthy >= desiredHealthy;
    return isSpare || disruptionsAllowed > 0 ? undefined : 'budget';
  }

  mayEvict(pod: SimPod): boolean {
    return this.refuser(pod) === undefined;
  }

  terminate(pod: SimPod, cause: Outage['cause'] = 'other'): void {
    if (pod.deletedAt !== undefined) return;
    if (cause === 'eviction') this.availability.evicting(pod);
    this.stop(pod);
    this.replace(pod);
    this.availability.observe(cause);
  }

  /** Only a running kubelet confirms that a pod has stopped. */
  private stop(pod: SimPod): void {
    pod.deletedAt = this.world.timeline.now;
    this.world.timeline.after(this.podStopMs, () => {
      if (this.nodes.get(pod.node ?? '')?.ready === false || pod.workload.finalizer) return;
      this.pods = this.pods.filter((other) => other !== pod);
      this.detach(pod);
      this.schedule();
      this.tellOperators();
    });
  }

  private attachmentOf({ claim, node, workload }: SimPod): SimAttachment[] {
    return claim && node && workload.volume === 'longhorn' ? [{ claim, node }] : [];
  }

  private detach(pod: SimPod): void {
    const attachments = this.attachmentOf(pod);
    if (attachments.length === 0) return;
    this.detaching.push(...attachments);
    this.world.timeline.after(this.detachMs, () => {
      this.detaching = this.detaching.filter((one) => !attachments.includes(one));
    });
  }

  judge(): void {
    const { peakOut } = this.world.record;
    peakOut.set(this.name, Math.max(peakOut.get(this.name) ?? 0, this.countOut()));
    this.availability.observe();
  }

  countOut(): number {
    return this.vacancies + [...this.nodes.values()].filter((node) => this.isOut(node)).length;
  }

  private isOut({ ready, doomed, joining, spec, cordonedByHand }: SimNode): boolean {
    return !joining && (!ready || doomed || (spec.unschedulable === true && !cordonedByHand));
  }

  private tellOperators(): void {
    for (const tell of this.operators) tell();
  }

  private isGone(pod: SimPod): boolean {
    return this.hasStopped(pod) && !pod.workload.finalizer;
  }

  hasStopped({ deletedAt }: SimPod): boolean {
    const { now, speed } = this.world.timeline;
    return deletedAt !== undefined && now >= deletedAt + this.podStopMs / speed;
  }

  takesPods({ ready, spec }: SimNode): boolean {
    return ready && !spec.unschedulable && !spec.taints?.some(({ key }) => key.startsWith('node-role.kubernetes.io/'));
  }

  private addPod(workload: Workload, node: string | undefined): SimPod {
    const pod = {
      name: `${workload.name}-${hex(this.world, 8)}`,
      uid: hex(this.world, 16),
      workload,
      node,
      ready: false,
      createdAt: this.world.timeline.now,
      deletedAt: undefined,
      cameDespiteCordon: false,
    };
    this.pods.push(pod);
    return pod;
  }

  private replace({ workload, node, claim }: SimPod): void {
    if (!isReplaced(workload)) return;
    const pod = Object.assign(this.addPod(workload, undefined), { claim });
    const former = this.nodes.get(node ?? '');
    if (former?.ready && (workload.toleratesAll ?? workload.pinned)) this.bind(pod, former.metadata.name);
    this.schedule();
  }

  private bind(pod: SimPod, node: string): void {
    pod.node = node;
    pod.cameDespiteCordon = this.nodes.get(node)?.spec.unschedulable === true;
    this.world.timeline.after(this.podStartMs, () => this.start(pod));
  }

  private start(pod: SimPod): void {
    pod.failure = this.startFailure(pod.workload, pod.node ?? '');
    pod.ready = pod.failure === undefined;
    this.availability.observe();
  }

  private schedule(): void {
    for (const pod of this.pods.filter(({ node, deletedAt }) => node === undefined && deletedAt === undefined)) {
      const host = place(this, pod);
      if (host) this.bind(pod, host);
    }
  }
}
