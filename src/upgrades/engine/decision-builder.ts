import type { Problem } from '../../contract/problem.js';
import { type Rollout, rolloutOf } from '../../contract/rollout.js';
import type { Wait } from '../../contract/upgrade.js';
import type { TaintChange } from '../../kubernetes/drain.js';
import type { KubeNode, Pod } from '../../kubernetes/objects.js';
import { type Workload, workloadName } from '../../kubernetes/workloads.js';
import { type Fact, type Stamped, SYSTEM } from '../../platform/store/stream-repository.js';
import { withAdvice } from '../domain/advice.js';
import type { DataOf, EventType, NodeRef, Silence, UpgradeEvent } from '../domain/events.js';
import { evolve } from '../domain/evolve.js';
import type { ReconcileInputs } from './reconcile-inputs.js';
import { type ActiveStep, isResting, refOfStep, takesNodes, type UpgradeState } from '../domain/state.js';
import type { Pace } from '../gates/gate.js';

/** What the reconciler does once the events are committed. */
export type Effect =
  | { do: 'send'; step: string; index: number; write: unknown; notAfter: number }
  | { do: 'cordon'; node: KubeNode; leavesLoadBalancers: boolean; thenEvict: Pod[] }
  | { do: 'evict'; pods: Pod[] }
  | { do: 'uncordon' | 'restore-cordon'; node: KubeNode }
  | { do: 'taint'; changes: TaintChange[] }
  | { do: 'surge'; workload: Workload; surged: boolean }
  | { do: 'supersede'; id: string }
  | { do: 'silence'; action: 'make' | 'end'; silence: Silence }
  /** Tells the stream that submitted this upgrade what a gate has found. */
  | { do: 'report'; fact: Fact };

export interface Decision {
  events: Stamped<UpgradeEvent>[];
  effects: Effect[];
  wakeAt: number | null;
}

/** A drain that is already on record evicts at every reconcile, so evictions alone are not news. Nor are taints. */
export const isNews = ({ events, effects }: Omit<Decision, 'wakeAt'>): boolean =>
  events.some(({ type }) => type !== 'WaitChanged') ||
  effects.some((effect) => effect.do !== 'evict' && effect.do !== 'taint');

/** Once a decision has news, it reads for further steps no longer than this. A write has only 10 s in which to leave. */
const LONGEST_DELAY_MS = 3000;

/** The gap between two reconciles is a share of the time already waited, within these bounds. */
const PACES: Record<Pace, { share: number; shortestMs: number; longestMs: number }> = {
  drain: { share: 1 / 200, shortestMs: 150, longestMs: 5000 },
  soon: { share: 1 / 60, shortestMs: 250, longestMs: 10_000 },
  later: { share: 1 / 10, shortestMs: 250, longestMs: 15_000 },
  rarely: { share: 1 / 4, shortestMs: 1000, longestMs: 60_000 },
};

/** A decision in the making. Each recorded event changes `state` at once, so later reasoning builds on it. */
export class DecisionBuilder {
  readonly rollout: Rollout;
  private readonly events: Stamped<UpgradeEvent>[] = [];
  private readonly effects: Effect[] = [];
  private wakeAt = Infinity;
  private waiting: Wait | undefined;
  /** Set when this decision ends in a wait with a deadline, or in an outage. Otherwise every timer stops. */
  private runningTimers: string[] | undefined;
  private readonly stoppedTimers = new Set<string>();

  constructor(
    public state: UpgradeState,
    readonly inputs: ReconcileInputs,
  ) {
    this.rollout = rolloutOf(state.intent);
  }

  get now(): number {
    return this.inputs.now();
  }

  get waitReason(): string | undefined {
    return this.waiting?.reason;
  }

  get hasRecorded(): boolean {
    return this.events.length > 0;
  }

  /** Leaves the other steps to the next reconcile if what has been decided should not wait for them, and says whether it does. */
  cutsShort(): boolean {
    const { events, effects, inputs, now } = this;
    const newsAt = events[0]?.at ?? now;
    if (!isNews({ events, effects }) || (!inputs.isCached && now - newsAt < LONGEST_DELAY_MS)) return false;
    // The gates that this reconcile did not reach have not passed, so their deadlines run on.
    this.keepTimers();
    this.wakeBy(now);
    return true;
  }

  record<Type extends EventType>(type: Type, data: DataOf<Type>): void {
    const event = { type, data, at: this.now, actor: SYSTEM } as Stamped<UpgradeEvent>;
    this.events.push(event);
    this.state = evolve(this.state, event);
  }

  act(effect: Effect): void {
    this.effects.push(effect);
  }

  actFirst(effect: Effect): void {
    this.effects.unshift(effect);
  }

  /** A second patch of the same Node would be refused, as each is guarded by the version that was read. */
  patchesNode({ metadata }: KubeNode): boolean {
    return this.effects.some((effect) => 'node' in effect && effect.node.metadata.name === metadata.name);
  }

  /** Whether this decision gives the workload its second replica. */
  surges(name: string): boolean {
    return this.effects.some(
      (effect) => effect.do === 'surge' && effect.surged && workloadName(effect.workload) === name,
    );
  }

  /** The pods that this decision evicts so far. */
  evictedPods(): Pod[] {
    return this.effects.flatMap((effect) =>
      effect.do === 'evict' ? effect.pods : effect.do === 'cordon' ? effect.thenEvict : [],
    );
  }

  active(key: string): ActiveStep {
    const active = this.state.active.find(({ step }) => step.key === key);
    if (!active) throw new Error(`Step ${key} is not in flight.`);
    return active;
  }

  halt(problem: Problem, culprits: NodeRef[] = []): void {
    this.record('UpgradeHalted', { problem: withAdvice(this.state, problem), culprits });
  }

  failStep(key: string, problem: Problem): void {
    this.record('StepFailed', { step: key, problem });
  }

  /** Halts on the first failure, if there was one, and blames the nodes of the steps that failed. */
  haltOnFailure(): void {
    const failed = this.state.active.filter(({ step, failure }) => failure && takesNodes(step));
    if (this.state.failure)
      this.halt(
        this.state.failure,
        failed.map(({ step }) => refOfStep(step)),
      );
  }

  wakeBy(at: number): void {
    this.wakeAt = Math.min(this.wakeAt, Math.max(at, this.now));
  }

  poll(pace: Pace, since: number): void {
    const { share, shortestMs, longestMs } = PACES[pace];
    const gapMs = Math.min(longestMs, Math.max(shortestMs, this.inputs.shortestGapMs, (this.now - since) * share));
    this.wakeBy(this.now + Math.min(gapMs, this.inputs.pollIntervalMs ?? Infinity));
  }

  /** Says what the upgrade waits for. Only the first wait of a reconcile is shown. Without a pace it sleeps until `wait.until`. */
  wait(wait: Wait, pace?: Pace): void {
    this.waiting ??= wait;
    const known = this.state.waiting;
    if (pace) this.poll(pace, known?.reason === wait.reason && known.message === wait.message ? known.since : this.now);
    if (wait.until && Date.parse(wait.until) > this.now) this.wakeBy(Date.parse(wait.until));
    else if (!pace) this.poll('rarely', known?.since ?? this.now);
  }

  /** Since when the upgrade has been waiting for this reason. */
  waitingSince(reason: string): number {
    return this.state.waiting?.reason === reason ? this.state.waiting.since : this.now;
  }

  /** Starts these timers unless they run already, and keeps the others, whose gates may not have been reached. */
  keepTimers(...names: string[]): void {
    this.runningTimers = [...(this.runningTimers ?? []), ...names];
  }

  /** The cause of this wait is gone, so that its next occurrence gets the full time. */
  stopTimer(name: string): void {
    this.stoppedTimers.add(name);
  }

  private timers(): string[] {
    if (!this.runningTimers) return [];
    const kept = Object.keys(this.state.timers ?? {}).filter((name) => !this.stoppedTimers.has(name));
    return [...new Set([...kept, ...this.runningTimers])].sort();
  }

  finish(): Decision {
    const { waiting, state } = this;
    const resting = isResting(state);
    const timers = this.timers();
    const recorded = Object.keys(state.timers ?? {}).sort();
    const same =
      (['reason', 'message', 'until'] as const).every((key) => waiting?.[key] === state.waiting?.[key]) &&
      timers.join() === recorded.join();
    if (waiting && !resting && !same) this.record('WaitChanged', { ...waiting, ...(timers.length > 0 && { timers }) });
    // An upgrade that is not at rest is never left without a next reconcile.
    if (!resting && this.wakeAt === Infinity) this.wakeBy(this.now + (this.hasRecorded ? 0 : 1000));
    // These are copies, so that a read that ends late cannot add an effect whose event was never stored.
    return {
      events: [...this.events],
      effects: [...this.effects],
      wakeAt: this.wakeAt === Infinity ? null : this.wakeAt,
    };
  }
}
