import type { Condition } from '../../../kubernetes/objects.js';
import type { NodeSpec } from '../../kubernetes/cluster.js';
import type { ClusterState } from '../cluster-state.js';
import { type DrainOptions, hasRole, isDeleting, isPaused, type MachineObject, withCondition } from '../objects.js';
import { SimAgent } from './agent.js';
import { SimHandshake } from './handshake.js';
import { kubeletArgsOf, nodeArgsAnnotation, type Settings, settingsOf } from './settings.js';
import { SimSnapshots } from './snapshots.js';
import { PlannerSwitches } from './switches.js';

const INIT_NODE = 'rke.cattle.io/init-node';

interface Member {
  agent: SimAgent;
  handshake: SimHandshake;
}

interface Tier {
  /** Rancher's messages use this name for the tier. */
  name: string;
  members: Member[];
  /** These Machines have not joined yet. */
  newcomers: MachineObject[];
  concurrency: string | undefined;
  /** Windows workers have none, since they get no drain and no hook. */
  drain: DrainOptions | undefined;
}

/** An empty concurrency means one, "0" means no limit, and a percentage rounds up. */
function limitOf({ concurrency, members }: Tier): number {
  if (!concurrency) return 1;
  const number = parseFloat(concurrency);
  return (concurrency.endsWith('%') ? Math.ceil((members.length * number) / 100) : number) || Infinity;
}

const isBegun = ({ agent, handshake }: Member): boolean => handshake.isOpen || agent.state !== 'applied';

const condition = (type: string, waitingFor: string | undefined): Condition =>
  waitingFor ? { type, status: 'Unknown', reason: 'Waiting', message: waitingFor } : { type, status: 'True' };

/** Rancher's planner owns the RKEControlPlane's status and the Cluster's conditions. */
export class SimPlanner extends PlannerSwitches {
  readonly snapshots: SimSnapshots;
  private readonly members = new Map<MachineObject, Member>();

  constructor(private readonly cluster: ClusterState) {
    super();
    this.snapshots = new SimSnapshots(cluster);
  }

  /** A booted machine gets its first plan only when the tiers before its own are done. */
  mayJoin(machine: MachineObject): boolean {
    const tiers = this.tiers();
    const own = tiers.findIndex(({ newcomers }) => newcomers.includes(machine));
    const isRunning = !isPaused(this.cluster.controlPlane) && !this.snapshots.isRunning;
    return isRunning && tiers.slice(0, own).every((tier) => this.waitOf(tier) === undefined);
  }

  /** The machine joins now, with these settings and no handshake. */
  join(machine: MachineObject): Pick<NodeSpec, 'kubeletVersion' | 'labels' | 'annotations' | 'taints'> {
    const settings = this.wantedBy(machine);
    const agent = new SimAgent(this.cluster, machine, settings);
    this.members.set(machine, { agent, handshake: new SimHandshake(this.cluster, agent) });
    const { version, labels, taints } = structuredClone(settings);
    return {
      kubeletVersion: version,
      labels,
      annotations: nodeArgsAnnotation(settings),
      taints: taints.length > 0 ? taints : undefined,
    };
  }

  /** Gives the flags that a node's kubelet really runs with. */
  kubeletArgs(node: string): string[] | undefined {
    const agent = [...this.members.values()].find((member) => member.agent.name === node)?.agent;
    return agent && kubeletArgsOf(agent.running);
  }

  /** Runs once when the cluster is created, and a second after any change to its objects or Nodes. */
  reconcile(): void {
    const { controlPlane } = this.cluster;
    for (const [machine, { agent, handshake }] of this.members) {
      if (isDeleting(machine)) this.members.delete(machine);
      else {
        agent.reconcile();
        handshake.reconcile();
      }
    }
    this.snapshots.reconcile({
      restartEtcd: () => this.restartEtcd(),
      passInitNode: (isFirstLook) => this.passInitNode(isFirstLook),
    });
    if (this.snapshots.isRunning) return this.report('taking an etcd snapshot');
    if (isPaused(controlPlane)) return this.report('CAPI cluster or RKEControlPlane is paused');
    let waitingFor: string | undefined;
    const tiers = this.tiers();
    for (const tier of tiers) waitingFor ??= this.walk(tier);
    this.report(waitingFor ?? tiers.map((tier) => this.notReadyIn(tier)).find(Boolean));
  }

  private wantedBy(machine: MachineObject): Settings {
    return settingsOf(this.cluster.controlPlane.spec, machine);
  }

  /** A snapshot gives the etcd nodes whatever is pending, outside the hooks. */
  private restartEtcd(): void {
    for (const [machine, { agent }] of this.members)
      if (hasRole(machine, 'etcd') && !agent.has(this.wantedBy(machine))) agent.deliver(this.wantedBy(machine));
  }

  /**
   * Before 2.12, Rancher mistakes the return from a snapshot's plan for a restart, and sends the init node through the
   * drain options although nothing restarts. Gives true once that is over.
   */
  private passInitNode(isFirstLook: boolean): boolean {
    const [bootstrap] = this.tiers();
    const handshake = bootstrap?.members[0]?.handshake;
    if (!handshake || !bootstrap.drain || Number(this.cluster.site.version.split('.')[1]) >= 12) return true;
    if (isFirstLook) handshake.open(bootstrap.drain);
    else if (handshake.isDrained) handshake.close();
    return !handshake.isOpen;
  }

  private tiers(): Tier[] {
    const { store, controlPlane } = this.cluster;
    const strategy = controlPlane.spec.upgradeStrategy ?? {};
    const init = [...this.members.keys()].find((machine) => hasRole(machine, 'etcd'));
    const secret = init && this.cluster.planSecret(init);
    if (secret && !secret.metadata.labels?.[INIT_NODE])
      store.update(secret, ({ metadata }) => (metadata.labels = { ...metadata.labels, [INIT_NODE]: 'true' }));
    const drainOf = (options: DrainOptions | undefined): DrainOptions => ({
      ...options,
      enabled: this.members.size > 1 && !!options?.enabled,
    });
    const [servers, workers] = [drainOf(strategy.controlPlaneDrainOptions), drainOf(strategy.workerDrainOptions)];
    const rules: [string, (machine: MachineObject) => boolean, Tier['concurrency'], Tier['drain']][] = [
      ['bootstrap', (machine) => machine === init, '1', servers],
      ['etcd', (machine) => hasRole(machine, 'etcd'), '1', servers],
      ['control plane', (machine) => hasRole(machine, 'control-plane'), strategy.controlPlaneConcurrency, servers],
      [
        'worker',
        ({ metadata }) => metadata.labels?.['cattle.io/os'] !== 'windows',
        strategy.workerConcurrency,
        workers,
      ],
      ['worker', () => true, strategy.workerConcurrency, undefined],
    ];
    const byName = [...this.members.values()].sort((a, b) => (a.agent.name < b.agent.name ? -1 : 1));
    const tierOf = (machine: MachineObject): number => rules.findIndex(([, fits]) => fits(machine));
    const newcomers = this.cluster.machines().filter((machine) => !isDeleting(machine) && !machine.status.nodeRef);
    return rules.map(([name, , concurrency, drain], index) => ({
      name,
      members: byName.filter(({ agent }) => tierOf(agent.machine) === index),
      newcomers: newcomers.filter((machine) => tierOf(machine) === index),
      concurrency,
      drain,
    }));
  }

  private pendingIn({ members }: Tier): Member[] {
    return members.filter(({ agent }) => !agent.has(this.wantedBy(agent.machine)));
  }

  /** Says what the tier is waiting for, which holds back the later tiers. */
  private waitOf(tier: Tier): string | undefined {
    const {
      members,
      newcomers: [newcomer],
    } = tier;
    const busy = members.find(isBegun) ?? members.find((member) => this.failsProbes(member)) ?? this.pendingIn(tier)[0];
    if (busy) return this.activityOf(busy) ?? `configuring ${busy.agent.name}: waiting for its turn`;
    return newcomer && `configuring ${newcomer.metadata.name}: waiting for agent to check in`;
  }

  private walk(tier: Tier): string | undefined {
    const pending = this.pendingIn(tier);
    // A machine that died with its agent last reported good probes, so it does not count against the concurrency.
    const sick = tier.members.filter((member) => this.failsProbes(member) && !pending.includes(member));
    let taken = tier.members.filter((member) => isBegun(member) || sick.includes(member)).length;
    for (const member of tier.members) {
      const { agent, handshake } = member;
      if (pending.includes(member)) {
        if (!isBegun(member)) {
          if (taken >= limitOf(tier)) continue;
          taken += 1;
          if (tier.drain && agent.machine.status.nodeRef) handshake.open(tier.drain);
        }
        if (!handshake.isOpen || handshake.isDrained) agent.deliver(this.wantedBy(agent.machine));
      } else if (handshake.isDrained && agent.isHealthy) handshake.close();
    }
    return this.waitOf(tier);
  }

  /** A machine that is not ready holds back no tier, and is reported only when there is nothing else to wait for. */
  private notReadyIn({ name, members }: Tier): string | undefined {
    const down = members.filter(({ agent }) => !agent.node?.ready).map(({ agent }) => agent.name);
    const failing = down.filter((machine) => this.failing.has(machine));
    const [word, machines] = failing.length > 0 ? ['failing', failing] : ['non-ready', down];
    return down.length > 0
      ? `${word} ${name} machine(s) ${machines.join(',')}: Node condition Ready is Unknown`
      : undefined;
  }

  private failsProbes({ agent }: Member): boolean {
    return agent.state === 'stopped' || (this.failingProbes.has(agent.name) && !agent.node?.ready);
  }

  private activityOf(member: Member): string | undefined {
    const { agent, handshake } = member;
    // The probes fail during an ordinary restart too.
    if (this.failsProbes(member) || (agent.state === 'restarting' && !agent.node?.ready))
      return `configuring ${agent.name}: waiting for probes: kubelet`;
    if (agent.state !== 'applied') return `configuring ${agent.name}: waiting for plan to be applied`;
    return handshake.isOpen ? `${handshake.isClosing ? 'uncordoning' : 'draining'} ${agent.name}` : undefined;
  }

  /** The Cluster's conditions lag: they get what the RKEControlPlane said at the previous reconcile. */
  private report(waitingFor: string | undefined): void {
    const { store, controlPlane, object } = this.cluster;
    const set = (status: { conditions?: Condition[] }, next: Condition): void => {
      status.conditions = withCondition(status.conditions, next, store.timestamp());
    };
    const said = controlPlane.status.conditions.find(({ type }) => type === 'Ready')?.message;
    store.update(object, ({ status }) =>
      ['Ready', 'Updated', 'Provisioned'].forEach((type) => set(status, condition(type, said))),
    );
    store.update(controlPlane, ({ spec, status }) => {
      set(status, condition('Ready', waitingFor));
      // Even a machine that is merely not ready keeps appliedSpec as it was.
      if (!waitingFor) status.appliedSpec = structuredClone(spec);
    });
    for (const [machine, member] of this.members) {
      const failure = {
        type: 'PlanApplied',
        status: 'False',
        message: 'error applying plan: the installer image was not found',
      };
      store.update(machine, ({ status }) => {
        set(status, member.agent.state === 'failed' ? failure : condition('PlanApplied', undefined));
        if (this.unreconciled.has(member.agent.name))
          status.conditions = status.conditions?.filter(({ type }) => type !== 'Reconciled');
        else set(status, condition('Reconciled', this.activityOf(member)));
      });
    }
  }
}
