import { parseJson } from '../../../platform/json.js';
import { SECOND } from '../../timeline.js';
import type { ClusterState } from '../cluster-state.js';
import type { DrainOptions } from '../objects.js';
import type { SimAgent } from './agent.js';

const OPTIONS = 'rke.cattle.io/drain-options';
const PRE_DRAIN = 'rke.cattle.io/pre-drain';
const DRAIN_DONE = 'rke.cattle.io/drain-done';
const DRAIN_ERROR = 'rke.cattle.io/drain-error';
const UNCORDON = 'rke.cattle.io/uncordon';
const POST_DRAIN = 'rke.cattle.io/post-drain';

/** Rancher tracks the drain of one machine in the annotations of its plan secret. */
export class SimHandshake {
  private retrying = false;

  constructor(
    private readonly cluster: ClusterState,
    private readonly agent: SimAgent,
  ) {}

  get isOpen(): boolean {
    return this.read(OPTIONS) !== undefined;
  }

  get isDrained(): boolean {
    return this.shows(DRAIN_DONE);
  }

  get isClosing(): boolean {
    return this.shows(UNCORDON);
  }

  /** With no drain and no hook there is no handshake, and no cordon. */
  open(options: DrainOptions): void {
    if (options.enabled || options.preDrainHooks?.length || options.postDrainHooks?.length)
      this.write({ [OPTIONS]: JSON.stringify(options) });
  }

  close(): void {
    const value = this.read(OPTIONS) ?? null;
    this.write({ [UNCORDON]: value, [POST_DRAIN]: value });
  }

  /** Rancher's drain controller follows the annotation and not the spec, so it goes on while the planner is paused. */
  reconcile(): void {
    const value = this.read(OPTIONS);
    if (value === undefined) return;
    const { enabled, preDrainHooks, postDrainHooks } = parseJson(value) as DrainOptions;
    const answered = (hooks: DrainOptions['preDrainHooks']): boolean =>
      (hooks ?? []).every(({ annotation }) => this.shows(annotation));
    if (this.isClosing) {
      if (!answered(postDrainHooks)) return;
      this.cordon(false);
      const answers = [...(preDrainHooks ?? []), ...(postDrainHooks ?? [])].map(({ annotation }) => annotation);
      const keys = [OPTIONS, PRE_DRAIN, DRAIN_DONE, DRAIN_ERROR, UNCORDON, POST_DRAIN, ...answers];
      this.write(Object.fromEntries(keys.map((key) => [key, null])));
    } else if (!this.isDrained) {
      this.cordon(true);
      this.write({ [PRE_DRAIN]: value });
      if (answered(preDrainHooks) && (!enabled || this.drain()))
        this.write({ [DRAIN_DONE]: value, [DRAIN_ERROR]: null });
    }
  }

  private drain(): boolean {
    const { kube, world } = this.cluster;
    const pods = kube.pods.filter(
      ({ node, workload }) => node === this.agent.name && workload.owner !== 'DaemonSet' && workload.owner !== 'static',
    );
    if (pods.length === 0 || !this.agent.node?.ready) return true;
    for (const pod of pods) {
      if (kube.mayEvict(pod)) kube.terminate(pod);
      else this.write({ [DRAIN_ERROR]: `cannot evict pod ${pod.name}, as it would violate its disruption budget` });
    }
    if (!this.retrying)
      world.timeline.after(20 * SECOND, () => {
        this.retrying = false;
        this.cluster.poke();
      });
    this.retrying = true;
    return false;
  }

  /** Rancher also lifts a cordon that a person placed. */
  private cordon(cordoned: boolean): void {
    const { kube, world } = this.cluster;
    const { node, name } = this.agent;
    if (!node || (node.spec.unschedulable === true) === cordoned) return;
    const spec = { ...node.spec, unschedulable: cordoned || undefined };
    kube.change(name, { spec, cordonedAt: cordoned ? world.timeline.now : undefined });
  }

  private shows(key: string): boolean {
    return this.isOpen && this.read(key) === this.read(OPTIONS);
  }

  private read(key: string): string | undefined {
    return this.cluster.planSecret(this.agent.machine)?.metadata.annotations?.[key];
  }

  private write(annotations: Record<string, string | null>): void {
    const secret = this.cluster.planSecret(this.agent.machine);
    if (secret) this.cluster.store.annotate(secret, annotations);
  }
}
