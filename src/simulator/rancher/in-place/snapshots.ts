import { SECOND } from '../../timeline.js';
import type { ClusterState } from '../cluster-state.js';

const PHASE_MS = 20 * SECOND;

type Phase = 'Started' | 'RestartCluster' | 'Finished' | 'Failed';

/** After a snapshot the planner brings the etcd nodes back to their usual plans. */
interface WayBack {
  /** Gives true once the init node has been through the drain options, or needs none. */
  passInitNode(isFirstLook: boolean): boolean;
  restartEtcd(): void;
}

export class SimSnapshots {
  failNext = false;
  /** Each entry is the time at which a snapshot finished. */
  readonly taken: number[] = [];
  isRunning = false;
  private awaitsInitNode = false;

  constructor(private readonly cluster: ClusterState) {}

  /** Starts a requested snapshot, whether or not the planner is paused. */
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
