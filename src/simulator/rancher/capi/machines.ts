import type { SimNode } from '../../kubernetes/cluster.js';
import { MINUTE, SECOND } from '../../timeline.js';
import { hex } from '../../world.js';
import type { ClusterState } from '../cluster-state.js';
import {
  CAPI,
  CLUSTER_LABEL,
  hasRole,
  isDeleting,
  MACHINE_API,
  type MachineObject,
  type MachineTemplate,
  NO_DRAIN,
  POOL_LABEL,
  SET_LABEL,
  type Strings,
  type TemplateObject,
} from '../objects.js';
import { bootedImage } from '../spec.js';
import { type KubeObject, resourceOf } from '../store.js';

interface Life {
  stage: 'building' | 'booted' | 'joined' | 'draining' | 'stopping';
  image: string;
  /** The MachineSet last set these keys. Other keys belong to others, and stay. */
  given: MachineTemplate['metadata'];
  parts: KubeObject[];
  /** Its kubelet has lost its API server, so no pod on it is ever told to stop. */
  cutOff?: boolean;
}

/** Kubernetes goes on calling a silent node Ready for this long. */
const NODE_GRACE_MS = 40 * SECOND;

const hooked = ({ metadata }: MachineObject, phase: string): boolean =>
  Object.keys(metadata.annotations ?? {}).some((key) =>
    key.startsWith(`${phase}.delete.hook.machine.cluster.x-k8s.io/`),
  );

const swapped = (all: Strings | undefined, old: Strings, next: Strings): Strings => ({
  ...Object.fromEntries(Object.entries(all ?? {}).filter(([key]) => !(key in old))),
  ...next,
});

/** Creates and deletes each Machine with its VM and its Node. A Node has its Machine's name. */
export class SimMachines {
  buildMs = 3 * MINUTE;
  readyMs = 30 * SECOND;
  stopMs = MINUTE;
  /** Counts the Machines that were built after the cluster was created. */
  built = 0;
  /** Records the most Machines that each pool ever had. */
  readonly peak = new Map<string, number>();
  private readonly lives = new Map<MachineObject, Life>();
  /** Records the most Machines of each pool that ever served at once. */
  private readonly served = new Map<string, number>();

  constructor(private readonly cluster: ClusterState) {}

  imageOf(machine: MachineObject): string {
    return this.lives.get(machine)?.image ?? '';
  }

  nodeOf({ metadata }: MachineObject): SimNode | undefined {
    return this.cluster.kube.nodes.get(metadata.name);
  }

  isAvailable(machine: MachineObject): boolean {
    return !isDeleting(machine) && machine.status.nodeRef !== undefined && this.nodeOf(machine)?.ready === true;
  }

  create(template: MachineTemplate): MachineObject {
    const { store, world, namespace, founding } = this.cluster;
    const given = structuredClone(template.metadata);
    const name = `${given.labels[SET_LABEL] ?? 'custom'}-${hex(world, 5)}`;
    const source = template.spec.infrastructureRef;
    const kind = source.kind.replace(/Template$/, '');
    const fields =
      store.get<TemplateObject>(resourceOf({ apiVersion: MACHINE_API, kind: source.kind }), namespace, source.name)
        ?.spec.template.spec ?? {};
    const infrastructure = {
      apiVersion: `${source.apiGroup}/v1`,
      kind,
      metadata: { name, namespace, labels: { [CLUSTER_LABEL]: this.cluster.name } },
      spec: structuredClone(fields),
    };
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      type: 'rke.cattle.io/machine-plan',
      metadata: {
        name: `${name}-machine-plan`,
        namespace,
        labels: { ...given.labels, 'rke.cattle.io/machine-name': name },
        annotations: { ...given.annotations },
      },
      data: { plan: Buffer.from('{"token":"simulated-join-token"}').toString('base64') },
    };
    const parts = [store.create(infrastructure), store.create(secret)];
    const machine = store.create<MachineObject>({
      apiVersion: CAPI,
      kind: 'Machine',
      metadata: { name, namespace, ...structuredClone(given) },
      spec: {
        clusterName: this.cluster.name,
        bootstrap: { configRef: { apiGroup: 'rke.cattle.io', kind: 'RKEBootstrap', name } },
        infrastructureRef: { ...source, kind, name },
      },
      status: { phase: 'Provisioning' },
    });
    const life: Life = { stage: 'building', image: bootedImage(fields), given, parts };
    this.lives.set(machine, life);
    if (founding) this.join(machine, life);
    else {
      this.built += 1;
      world.timeline.after(this.buildMs, () => this.boot(machine, life));
    }
    return machine;
  }

  /** Labels and annotations of a pool reach its Machines, and their plan secrets, in place. */
  applyTemplate(machine: MachineObject, { metadata: next }: MachineTemplate): void {
    const life = this.lives.get(machine);
    if (!life || JSON.stringify(life.given) === JSON.stringify(next)) return;
    for (const object of [machine, this.cluster.planSecret(machine) ?? machine]) {
      this.cluster.store.update(object, ({ metadata }) => {
        metadata.labels = swapped(metadata.labels, life.given.labels, next.labels);
        metadata.annotations = swapped(metadata.annotations, life.given.annotations, next.annotations);
      });
    }
    life.given = structuredClone(next);
  }

  /** Marks the Machine for deletion, which cannot be undone. Its etcd member goes at once, whatever hooks it has. */
  delete(machine: MachineObject): void {
    const { store, world, name } = this.cluster;
    if (isDeleting(machine)) return;
    store.update(machine, ({ metadata, status }) => {
      metadata.deletionTimestamp = store.timestamp();
      status.phase = 'Deleting';
    });
    if (!hasRole(machine, 'etcd') || !machine.status.nodeRef) return;
    const members = [...this.lives.keys()].filter(
      (one) => hasRole(one, 'etcd') && one.status.nodeRef && !isDeleting(one),
    );
    if (members.filter((one) => this.isAvailable(one)).length * 2 <= members.length)
      world.record.violations.push(`etcd of ${name} lost its quorum when ${machine.metadata.name} was marked.`);
    if (hasRole(machine, 'control-plane')) this.cutOff(machine);
  }

  reconcile(): void {
    for (const [machine, life] of this.lives) {
      if (isDeleting(machine)) this.retire(machine, life);
      else if (life.stage === 'booted' && this.cluster.planner.mayJoin(machine)) this.join(machine, life);
    }
    this.count();
  }

  /** A server that has lost its etcd member stops its own API server, which is the only one that its kubelet uses. */
  private cutOff(machine: MachineObject): void {
    const { kube, world } = this.cluster;
    const { name } = machine.metadata;
    const life = this.lives.get(machine);
    if (!life || this.nodeOf(machine)?.joining !== false) return;
    life.cutOff = true;
    kube.disrupt(name);
    world.timeline.after(NODE_GRACE_MS, () => kube.change(name, { ready: false }));
  }

  private boot(machine: MachineObject, life: Life): void {
    const { images } = this.cluster;
    if (isDeleting(machine)) return;
    // Rancher deletes a machine whose VM could not be created, and its MachineSet makes another.
    if (images && !images.has(life.image)) return this.delete(machine);
    if (this.cluster.fateOf(life.image) !== 'never-joins') life.stage = 'booted';
    this.cluster.store.update(machine, ({ status }) => (status.phase = 'Provisioned'));
  }

  private join(machine: MachineObject, life: Life): void {
    const { kube, planner, store, world, founding } = this.cluster;
    const { name, uid = '' } = machine.metadata;
    life.stage = 'joined';
    const settings = planner.join(machine);
    const labels = { ...settings.labels, 'rke.cattle.io/machine': uid };
    kube.addNode({ ...settings, name, labels, ready: founding, joining: !founding });
    const after = (delayMs: number, run: () => void): void =>
      founding ? run() : world.timeline.after(delayMs, () => !isDeleting(machine) && run());
    after(this.readyMs / 3, () =>
      store.update(machine, ({ status }) => Object.assign(status, { phase: 'Running', nodeRef: { name } })),
    );
    if (this.cluster.fateOf(life.image) !== 'never-ready')
      after(this.readyMs, () => kube.change(name, { ready: true }));
  }

  private retire(machine: MachineObject, life: Life): void {
    const { kube, world } = this.cluster;
    const { name } = machine.metadata;
    if (life.stage === 'stopping') return;
    if (machine.status.nodeRef && (hooked(machine, 'pre-drain') || !this.drain(machine, life))) return;
    if (hooked(machine, 'pre-terminate')) return;
    life.stage = 'stopping';
    if (!life.cutOff && this.nodeOf(machine)?.joining === false) kube.disrupt(name);
    world.timeline.after(this.stopMs / 3, () => kube.change(name, { ready: false }));
    world.timeline.after(this.stopMs, () => {
      this.lives.delete(machine);
      for (const object of [machine, ...life.parts]) this.cluster.store.remove(object);
      kube.removeNode(name);
      this.count();
    });
  }

  /** Gives true once there is nothing left to evict. A budget can block that for ever. */
  private drain(machine: MachineObject, life: Life): boolean {
    const { kube, world } = this.cluster;
    const node = this.nodeOf(machine);
    if (!node?.ready || machine.metadata.annotations?.[NO_DRAIN] !== undefined) return true;
    const { name } = node.metadata;
    if (!node.spec.unschedulable)
      kube.change(name, { spec: { ...node.spec, unschedulable: true }, cordonedAt: world.timeline.now });
    const pods = kube.pods.filter(
      (pod) => pod.node === name && !['DaemonSet', 'static'].includes(pod.workload.owner ?? ''),
    );
    for (const pod of pods) if (kube.mayEvict(pod)) kube.terminate(pod);
    if (pods.length > 0 && life.stage !== 'draining') {
      life.stage = 'draining';
      world.timeline.after(20 * SECOND, () => {
        if (life.stage === 'draining') life.stage = 'joined';
        this.cluster.poke();
      });
    }
    return pods.length === 0;
  }

  /** Records how many nodes the pools have lost and not replaced. */
  private count(): void {
    const { kube, pools } = this.cluster;
    kube.vacancies = 0;
    for (const { name, quantity = 1 } of pools) {
      const machines = [...this.lives.keys()].filter(({ metadata }) => metadata.labels?.[POOL_LABEL] === name);
      const serving = machines.filter((machine) => this.nodeOf(machine)?.joining === false).length;
      const owed = Math.min(quantity, Math.max(this.served.get(name) ?? 0, serving));
      this.served.set(name, owed);
      this.peak.set(name, Math.max(this.peak.get(name) ?? 0, machines.length));
      kube.vacancies += Math.max(0, owed - serving);
    }
    kube.judge();
  }
}
