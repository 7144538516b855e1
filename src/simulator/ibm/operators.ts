import type { SimKubernetes } from '../kubernetes/cluster.js';
import { MINUTE } from '../timeline.js';
import type { World } from '../world.js';

const releaseOf = (version: string): string => version.split('_')[0] ?? '';

/** OpenShift's cluster operators go on updating after IBM calls the master Ready. */
export class SimOperators {
  /** The ClusterVersion still shows the old release as idle for this long after the master's update. */
  lagMs = 0;
  updateMs = 15 * MINUTE;
  /** This makes the condition Upgradeable False, so that IBM cancels an update of the minor. */
  notUpgradeable: { reason: string; message: string } | undefined;
  /** The operators have yet to reach the master's release, whether or not that shows. */
  behind = false;
  private release: string;
  private progressing = false;

  constructor(
    private readonly cluster: { kube: SimKubernetes },
    version: string,
    private readonly world: World,
  ) {
    this.release = releaseOf(version);
  }

  follow(version: string): void {
    const { timeline } = this.world;
    const finish = (): void => {
      // The operators that run a DaemonSet wait for every Node.
      if ([...this.cluster.kube.nodes.values()].some(({ ready }) => !ready)) return timeline.after(MINUTE, finish);
      this.progressing = this.behind = false;
    };
    this.behind = true;
    timeline.after(this.lagMs, () => {
      this.release = releaseOf(version);
      this.progressing = true;
      timeline.after(this.updateMs, finish);
    });
  }

  get clusterVersion(): object {
    const { release, progressing } = this;
    const refusal = progressing
      ? { reason: 'UpdateInProgress', message: 'An update is already in progress.' }
      : this.notUpgradeable;
    return {
      apiVersion: 'config.openshift.io/v1',
      kind: 'ClusterVersion',
      metadata: { name: 'version' },
      status: {
        desired: { version: release },
        conditions: [
          { type: 'Available', status: 'True' },
          progressing
            ? { type: 'Progressing', status: 'True', message: `Working towards ${release}: 473 of 673 done` }
            : { type: 'Progressing', status: 'False', message: `Cluster version is ${release}` },
          ...(refusal ? [{ type: 'Upgradeable', status: 'False', ...refusal }] : []),
        ],
      },
    };
  }
}
