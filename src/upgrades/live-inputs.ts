import type { ClustersService } from '../clusters/clusters.service.js';
import { messageOf } from '../contract/errors.js';
import type { Wait } from '../contract/upgrade.js';
import { type KubernetesClient, KubernetesError } from '../kubernetes/client.js';
import { cordonRefusal, evict, type Refusal } from '../kubernetes/drain.js';
import type { DisruptionBudget, KubeNode, Pod } from '../kubernetes/objects.js';
import { settlesWithin } from '../platform/patience.js';
import type { Runtime } from '../platform/runtime.js';
import type { Stream } from '../platform/store/store.js';
import type { Focus, Observation } from '../providers/port/index.js';
import type { ReconcileInputs } from './engine/reconcile-inputs.js';
import { type ActiveStep, liveSteps, type UpgradeState } from './domain/state.js';
import type { UpgradeRepository } from './upgrade.repository.js';
import type { GateResult } from './gates/gate.js';
import type { GateList } from './gates/gate-list.js';

// Reconciles are spaced out on a busy process and for a large cluster, to spare the CPU and the cluster's API server.
const REST_MS_PER_RECONCILE = 15;
const REST_MS_PER_NODE = 2;
/** A large cluster's Nodes are watched, and that takes a second of its own. */
const LONGEST_REST_FOR_NODES_MS = 500;
const LONGEST_REST_MS = 2000;
const SLOW_ANSWER_MS = 1000;

const asOutage = (error: unknown): Promise<never> => Promise.reject(new KubernetesError(messageOf(error)));

function lastSentAt(live: ActiveStep[]): number | undefined {
  const times = live.flatMap(({ sent, proved }) => (proved ? [] : (sent.at(-1)?.at ?? [])));
  return times.length > 0 && times.length === live.length ? Math.max(...times) : undefined;
}

/** Reads what one reconcile asks for, and remembers each answer until the reconcile ends. */
export class LiveInputs implements ReconcileInputs {
  readonly gateResults = new Map<string, GateResult | Promise<GateResult>>();
  readonly pollIntervalMs: number | undefined;
  /** This is the latest observation of the cluster, if there has been one. */
  seen: { observation: Observation; at: number } | undefined;
  /** Called when the reconcile is held up by an answer that is slow to come. */
  onSlowAnswer: ((wait: Wait) => Promise<void>) | undefined;
  private readonly answers = new Map<string, Promise<unknown>>();
  private purpose: Focus['purpose'] = 'watch';

  constructor(
    private readonly state: UpgradeState,
    private readonly clusters: ClustersService,
    private readonly repository: UpgradeRepository,
    readonly gates: GateList,
    private readonly runtime: Runtime,
    private readonly reconcilesPerSecond: number,
    readonly hasSilences: boolean,
  ) {
    this.pollIntervalMs = runtime.settings.pollIntervalMs;
  }

  get shortestGapMs(): number {
    const nodes = this.seen?.observation.view.nodes.length ?? 0;
    return Math.min(
      LONGEST_REST_MS,
      Math.max(
        this.reconcilesPerSecond * REST_MS_PER_RECONCILE,
        Math.min(LONGEST_REST_FOR_NODES_MS, nodes * REST_MS_PER_NODE),
      ),
    );
  }

  get isCached(): boolean {
    return this.seen?.observation.remembered === 'old';
  }

  /** From now on nothing about the cluster comes from a cache. */
  bypassCaches(): void {
    this.purpose = 'decide';
    this.answers.clear();
  }

  now(): number {
    return this.runtime.clock.now();
  }

  cluster(): Promise<Observation> {
    return this.once('cluster', async () => {
      const { cluster, intent, tenure } = this.state;
      const live = liveSteps(this.state);
      const focus = {
        purpose: this.purpose,
        change: intent.change,
        underWay: tenure !== undefined,
        steps: live.map(({ step }) => step),
        sentAt: lastSentAt(live),
        maxAgeMs: this.pollIntervalMs,
      };
      const observed = await this.clusters.providerOf(cluster).observe(cluster, focus);
      const observation = { ...observed, kubernetes: observed.kubernetes?.remembering() };
      this.seen = { observation, at: this.now() };
      return observation;
    });
  }

  podsOn(node: string): Promise<Pod[]> {
    return this.once(`pods ${node}`, async () => (await this.kubernetes()).pods(node));
  }

  async evictionRefusals(pods: Pod[]): Promise<Map<Pod, Refusal>> {
    return evict(await this.kubernetes(), pods, { dryRun: true }).catch(asOutage);
  }

  async cordonRefusal(node: KubeNode): Promise<Refusal | undefined> {
    return cordonRefusal(await this.kubernetes(), node, this.state.id).catch(asOutage);
  }

  budgets(): Promise<DisruptionBudget[]> {
    return this.once('budgets', async () => (await this.kubernetes()).budgets().catch(() => []));
  }

  async upgrade(id: string): Promise<UpgradeState | undefined> {
    return (await this.once(`upgrade ${id}`, () => this.repository.load(id)))?.state;
  }

  lockHolder(): Promise<UpgradeState | undefined> {
    return this.once('lock holder', () => this.repository.lockHolder(this.state.cluster));
  }

  openUpgrades(): Promise<Stream<UpgradeState>[]> {
    return this.once('open upgrades', () => this.repository.find({ clusters: [this.state.clusterKey], ended: false }));
  }

  async awaitShowing<Answer>(wait: Wait, answer: Promise<Answer>): Promise<Answer> {
    if (!(await settlesWithin(SLOW_ANSWER_MS, answer))) await this.onSlowAnswer?.(wait);
    return answer;
  }

  private async kubernetes(): Promise<KubernetesClient> {
    const { kubernetes, view } = await this.cluster();
    if (!kubernetes) throw new KubernetesError(view.kubernetesProblem ?? 'no access');
    return kubernetes;
  }

  private once<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.answers.has(question)) this.answers.set(question, ask());
    return this.answers.get(question) as Promise<Answer>;
  }
}
