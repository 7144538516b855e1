import type { SimKubernetes } from '../kubernetes/cluster.js';
import { SECOND } from '../timeline.js';
import type { World } from '../world.js';
import type { SimPool, SimWorker } from './spec.js';

interface Cluster {
  readonly name: string;
  readonly kube: SimKubernetes;
  readonly pools: SimPool[];
  readonly lagMs: number;
  workersIn(pool: SimPool, zone: string): SimWorker[];
  addExtraWorker(pool: SimPool, zone: string): void;
  disrupt(worker: SimWorker, recordAs: string): void;
  removeWorker(worker: SimWorker): void;
}

/** A shrinking pool loses its workers in the order of these states, and then of these healths. */
const STATES = ['provision_failed', 'deploy_failed', 'provision_pending', 'provisioning', 'deploying', 'deployed'];
const HEALTHS = ['critical', 'warning', 'pending', 'unsupported', 'normal'];

const firstToGo = (a: SimWorker, b: SimWorker): number =>
  STATES.indexOf(a.state) - STATES.indexOf(b.state) ||
  HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health) ||
  a.desired.localeCompare(b.desired, 'en', { numeric: true }) ||
  a.id.localeCompare(b.id);

/** Resizes the pools of one cluster, removes single workers, and records how few could take pods. */
export class PoolSizes {
  constructor(
    private readonly cluster: Cluster,
    private readonly world: World,
  ) {}

  /** Sets the size of every zone, and turns auto-rebalance back on. A shrink waits for no drain. */
  resize(pool: SimPool, size: number): void {
    this.world.timeline.after(this.cluster.lagMs, () => {
      Object.assign(pool, { perZone: size, autobalance: true });
      for (const zone of pool.zones) {
        const present = this.cluster.workersIn(pool, zone).sort(firstToGo);
        for (const worker of present.slice(0, Math.max(0, present.length - size))) this.delete(worker);
        for (let made = present.length; made < size; made += 1) this.cluster.addExtraWorker(pool, zone);
      }
    });
  }

  /** The pool keeps its size, and builds no worker until it is resized or rebalanced. */
  remove(worker: SimWorker): void {
    this.delete(worker);
    this.world.timeline.after(this.cluster.lagMs, () => (worker.pool.autobalance = false));
  }

  recordSchedulable(): void {
    const { name, kube, pools } = this.cluster;
    const { leastSchedulable } = this.world.record;
    const takesPods = ({ ip }: SimWorker): boolean => {
      const node = kube.nodes.get(ip);
      return node !== undefined && kube.takesPods(node);
    };
    for (const pool of pools) {
      for (const zone of pool.zones) {
        const key = `${name}/${pool.name}/${zone}`;
        const count = this.cluster.workersIn(pool, zone).filter(takesPods).length;
        leastSchedulable.set(key, Math.min(count, leastSchedulable.get(key) ?? count));
      }
    }
  }

  private delete(worker: SimWorker): void {
    const { timeline } = this.world;
    const { kube, lagMs } = this.cluster;
    worker.condemned = true;
    this.cluster.disrupt(worker, worker.id);
    timeline.after(lagMs, () => (worker.state = 'deleting'));
    timeline.after(lagMs + 45 * SECOND, () => {
      // A replacement that never joined leaves no vacancy, since the pool no longer wants it.
      if (!worker.extra && !worker.ip) kube.vacancies = Math.max(0, kube.vacancies - 1);
      this.cluster.removeWorker(worker);
    });
  }
}
