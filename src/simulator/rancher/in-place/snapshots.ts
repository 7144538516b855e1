import { SECOND } from '../../timeline.js';
import type { SimRancherCluster } from '../cluster.js';

const PHASE_MS = 20 * SECOND;

type Phase = 'Started' | 'RestartCluster' | 'Finished' | 'Failed';

/** What the planner does to bring the etcd nodes back to their usual plans. */
interface WayBack {
  /** True once the init node is through the drain options, or needs none. */
  passInitNode(isFirstLook: boolean): boolean;
  restartEtcd(): void;
}

/** The etcd snapshots of one cluster. */
export class SimSnapshots {
  failNext = false;
  /** When each one finished. */
  readonly taken: number[] = [];
  isRunning = false;
  private awaitsInitNode = false;

  constructor(private readonly cluster: SimRancherCluster) {}

  /** Starts one that was asked for, whether or not the planner is paused. */
  reconcile(wayBack: WayBack): void {
    const { controlPlane, store, world, founding } = this.cluster;
    if (this.awaitsInitNode) return this.leave(wayBack, false);
    const asked = controlPlane.spec.etcdSnapshotCreate;
    const known = controlPlane.status.etcdSnapshotCreate as typeof asked;
    if (this.isRunning || !asked || asked.generation === known?.generation) return;
    store.update(controlPlane, ({ status }) => (status.etcdSnapshotCreate = { ...asked }));
    if (founding) return this.enter('Finished');
    this.enter('Started');
    world.timeline.after(PHASE_MS, () => {
      const failed = this.failNext;
      this.failNext = false;
      this.enter(failed ? 'Failed' : 'RestartCluster');
      if (!failed) this.leave(wayBack, true);
    });
  }

  private enter(phase: Phase): void {
    this.isRunning = phase === 'Started' || phase === 'RestartCluster';
    this.cluster.store.update(this.cluster.controlPlane, ({ status }) => (status.etcdSnapshotCreatePhase = phase));
  }

  private leave(wayBack: WayBack, isFirstLook: boolean): void {
    const { store, world, name, namespace } = this.cluster;
    this.awaitsInitNode = !wayBack.passInitNode(isFirstLook);
    if (this.awaitsInitNode) return;
    wayBack.restartEtcd();
    world.timeline.after(PHASE_MS, () => {
      this.enter('Finished');
      const file = `${name}-on-demand-${this.taken.push(world.timeline.now)}`;
      const metadata = { name: file, namespace };
      store.create({
        apiVersion: 'rke.cattle.io/v1',
        kind: 'ETCDSnapshot',
        metadata,
        spec: { clusterName: name },
        snapshotFile: { name: file },
      });
    });
  }
}
