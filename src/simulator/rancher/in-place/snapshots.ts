import { SECOND } from '../../timeline.js';
import type { SimRancherCluster } from '../cluster.js';

const PHASE_MS = 20 * SECOND;

/** The etcd snapshots of one cluster. */
export class SimSnapshots {
  failNext = false;
  /** When each one finished. */
  readonly taken: number[] = [];
  isRunning = false;

  constructor(private readonly cluster: SimRancherCluster) {}

  /** Starts one that was asked for, whether or not the planner is paused. */
  reconcile(restartEtcd: () => void): void {
    const { controlPlane, store, world, name, namespace, founding } = this.cluster;
    const asked = controlPlane.spec.etcdSnapshotCreate;
    const known = controlPlane.status.etcdSnapshotCreate as typeof asked;
    if (this.isRunning || !asked || asked.generation === known?.generation) return;
    const enter = (phase: string): void => {
      this.isRunning = phase === 'Started' || phase === 'RestartCluster';
      store.update(controlPlane, ({ status }) =>
        Object.assign(status, { etcdSnapshotCreate: { ...asked }, etcdSnapshotCreatePhase: phase }),
      );
    };
    if (founding) return enter('Finished');
    enter('Started');
    world.timeline.after(PHASE_MS, () => {
      enter('RestartCluster');
      restartEtcd();
    });
    world.timeline.after(2 * PHASE_MS, () => {
      const failed = this.failNext;
      this.failNext = false;
      enter(failed ? 'Failed' : 'Finished');
      if (failed) return;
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
