import { canonicalJson } from '../../../platform/json.js';
import type { SimNode } from '../../kubernetes/cluster.js';
import type { ClusterState } from '../cluster-state.js';
import type { MachineObject } from '../objects.js';
import { kubeletArgsOf, nodeArgsAnnotation, type Settings, stopsKubelet } from './settings.js';

/** The kubelet's CPU and memory managers write these policies to their checkpoint files. */
function policiesOf(settings: Settings): string {
  const flags = kubeletArgsOf(settings).map((item) => item.replace(/^--/, '').split('='));
  const valueOf = (flag: string): string | undefined => flags.findLast(([name]) => name === flag)?.[1];
  return `${valueOf('cpu-manager-policy') ?? 'none'} ${valueOf('memory-manager-policy') ?? 'None'}`;
}

/** The agent on each machine applies the plans that it is given. */
export class SimAgent {
  /** `stopped`: the plan was applied, and the kubelet does not start. `failed`: it could not be applied. */
  state: 'applied' | 'delivered' | 'restarting' | 'stopped' | 'failed' = 'applied';
  /** The service really runs with these settings, which can differ from the plan. */
  running: Settings;
  /** A kubelet exits when its policies differ from those in its checkpoint files. */
  private checkpoints: string | undefined;

  constructor(
    private readonly cluster: ClusterState,
    readonly machine: MachineObject,
    private plan: Settings,
  ) {
    this.running = plan;
    this.checkpoints = policiesOf(plan);
  }

  deleteCheckpoints(): void {
    this.checkpoints = undefined;
  }

  get name(): string {
    return this.machine.metadata.name;
  }

  get node(): SimNode | undefined {
    return this.cluster.lifecycle.nodeOf(this.machine);
  }

  get isHealthy(): boolean {
    return this.state === 'applied' && this.node?.ready === true;
  }

  has(settings: Settings): boolean {
    return canonicalJson(settings) === canonicalJson(this.plan);
  }

  deliver(settings: Settings): void {
    if (this.state === 'restarting') return;
    const isAlive = this.state === 'stopped';
    this.plan = settings;
    this.state = 'delivered';
    if (isAlive || this.node?.ready) this.restart();
  }

  /** A machine that is down for another reason applies its plan once it is back. */
  reconcile(): void {
    if (this.state === 'delivered' && this.node?.ready) this.restart(true);
  }

  private restart(orderedWhileDown?: boolean): void {
    const { kube, world, planner, site } = this.cluster;
    const { timeline } = world;
    if (this.plan.version !== this.running.version && !site.inPlace.releases.includes(this.plan.version)) {
      this.state = 'failed';
      return this.cluster.poke();
    }
    this.state = 'restarting';
    kube.disrupt(this.name, this.name, orderedWhileDown);
    // RKE2 writes its arguments to the Node before it starts the kubelet, and lives on if that fails.
    if (this.node && this.plan.version.includes('rke2') && stopsKubelet(this.name, this.plan, planner))
      Object.assign(this.node.metadata.annotations, nodeArgsAnnotation(this.plan));
    timeline.after(planner.staleReadyMs, () => {
      kube.change(this.name, { ready: false });
      if (!this.plan.server || planner.tunnelDropMs === 0) return;
      kube.reachable = false;
      timeline.after(planner.tunnelDropMs, () => (kube.reachable = true));
    });
    timeline.after(planner.staleReadyMs + planner.restartMs, () => this.start());
  }

  /** A start sets labels and removes none. Only a new Node gets the taints. */
  private start(): void {
    const { kube, planner, world } = this.cluster;
    if (planner.heldStarts) return void planner.heldStarts.push(() => this.start());
    const { node, name, plan } = this;
    const isStale = this.checkpoints !== undefined && this.checkpoints !== policiesOf(plan);
    this.state = isStale || stopsKubelet(name, plan, planner) ? 'stopped' : 'applied';
    this.cluster.poke();
    if (!node || this.state === 'stopped') return;
    this.checkpoints = policiesOf(plan);
    if (!planner.keepOldValues.has(name)) {
      this.running = plan;
      Object.assign(node.metadata.labels, plan.labels);
      Object.assign(node.metadata.annotations, nodeArgsAnnotation(plan));
      const others = node.spec.taints?.filter(
        (old) => !plan.taints.some(({ key, effect }) => key === old.key && effect === old.effect),
      );
      if (planner.taintsExistingNodes) node.spec.taints = [...(others ?? []), ...plan.taints];
      world.timeline.after(planner.versionLagMs, () =>
        kube.change(name, { nodeInfo: { ...node.nodeInfo, kubeletVersion: plan.version } }),
      );
    }
    kube.change(name, { ready: true, doomed: false });
  }
}
