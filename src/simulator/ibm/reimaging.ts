import type { SimKubernetes } from '../kubernetes/cluster.js';
import { MINUTE, SECOND } from '../timeline.js';
import { hex, type World } from '../world.js';
import { kubeletVersionOf } from './catalogue.js';
import type { SimWorker, WorkerFate } from './spec.js';

const MOST_DOWN_SHARE = 0.2;

interface Cluster {
  kube: SimKubernetes;
  lagMs: number;
  liveWorkers: SimWorker[];
  workerFates: WorkerFate[];
  disrupt(worker: SimWorker, change: string): void;
}

/**
 * An update of a classic worker, or a reload of a classic or bare-metal one, keeps its id, its address and its Node.
 * Each request reimages it again.
 */
export class Reimaging {
  /** IBM reports the worker done at once, while its Node shows the last boot's Ready for 40 s more. */
  reportsEarly = false;
  /** IBM lifts whatever cordon the Node has when the worker is back. */
  liftsCordon = false;
  private readonly queue: (() => void)[] = [];
  private running = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly world: World,
  ) {}

  request(worker: SimWorker, version: string, system: string, action: 'update' | 'reload'): void {
    const { timeline } = this.world;
    const { lagMs } = this.cluster;
    // Another version or system is another change, and so not the same disruption twice.
    this.cluster.disrupt(worker, `${worker.id} to ${version} ${system}`);
    timeline.after(lagMs, () => (worker.state = 'undeploying'));
    timeline.after(lagMs + 40 * SECOND, () => (worker.state = 'undeployed'));
    timeline.after(lagMs + 50 * SECOND, () => {
      Object.assign(worker, { state: 'reload_pending', desired: version });
      const start = (): void => this.run(worker, version, system);
      if (action === 'reload') return start();
      this.queue.push(start);
      this.startQueued();
    });
  }

  private startQueued(): void {
    const most = Math.max(1, Math.floor(this.cluster.liveWorkers.length * MOST_DOWN_SHARE));
    while (this.running < most && this.queue.length > 0) this.queue.shift()?.();
  }

  private run(worker: SimWorker, version: string, operatingSystem: string): void {
    const fate = this.cluster.workerFates.shift() ?? 'ok';
    const at = (ms: number, run: () => unknown): void => this.world.timeline.after(ms, run);
    const show = (fields: Partial<SimWorker>): void => void Object.assign(worker, fields);
    const end = (fields: Partial<SimWorker>): void => {
      show(fields);
      this.running -= 1;
      this.startQueued();
    };
    const installed = { state: 'deployed', actual: version, operatingSystem };
    const early = this.reportsEarly && fate === 'ok';
    this.running += 1;
    at(30 * SECOND, () => show(early ? installed : { state: 'reloading', health: '' }));
    at(70 * SECOND, () => this.cluster.kube.change(worker.ip, { ready: false }));
    if (fate === 'stuck') return;
    if (fate !== 'ok') return at(3 * MINUTE, () => end({ state: fate }));
    if (!early) at(170 * SECOND, () => show({ state: 'reloaded' }));
    if (!early) at(3 * MINUTE, () => show({ state: 'deploying' }));
    at(250 * SECOND, () => this.boot(worker, version));
    at(260 * SECOND, () => show(installed));
    at(280 * SECOND, () => end({ health: 'normal' }));
  }

  private boot({ ip }: SimWorker, version: string): void {
    const { kube } = this.cluster;
    const node = kube.nodes.get(ip);
    if (!node) return;
    node.metadata.labels['ibm-cloud.kubernetes.io/worker-version'] = version;
    kube.change(ip, {
      ready: true,
      doomed: false,
      nodeInfo: { ...node.nodeInfo, kubeletVersion: kubeletVersionOf(version), bootID: hex(this.world, 32) },
      ...(this.liftsCordon && { spec: { ...node.spec, unschedulable: undefined } }),
    });
  }
}
