import { type Rollout, rolloutOf } from '../../../contract/rollout.js';
import type { Step, Traits } from '../../../providers/port/index.js';
import { isVisible, timeoutOf, type UpgradeState } from '../../domain/state.js';

type StepShape = Pick<Step, 'kind' | 'action' | 'pool' | 'timeoutMs' | 'spares'>;

/** Preparation is over in moments, except where it builds spare nodes. */
export const takesTime = (step: StepShape): boolean => isVisible(step) || step.spares !== undefined;

/** How long one step took, from its start until its proof. */
export interface Sample extends StepShape {
  at: number;
  ms: number;
  /** How long it then waited for the workloads that it had moved, apart from its soak. */
  recoveryMs: number;
}

export interface Duration {
  ms: number;
  /** How much of a window it needs. With no history that is at most its timeout, at which the upgrade would halt. */
  windowMs: number;
  learned: boolean;
}

const LATEST = 10;
/** A step is expected to take this percentile of the latest steps' times. */
const SHARE = 0.8;

const percentile = (lengths: number[]): number | undefined =>
  lengths.toSorted((a, b) => a - b)[Math.ceil(lengths.length * SHARE) - 1];

export function samplesOf({ finished, intent, workloads }: UpgradeState): Sample[] {
  const rollout = rolloutOf(intent);
  return finished.flatMap(({ step, status, startedAt, provedAt, endedAt, interrupted }) => {
    if (status !== 'done' || interrupted || startedAt === undefined || !takesTime(step)) return [];
    const ms = (provedAt ?? endedAt) - startedAt;
    // One that outlasted its deadlines stood halted, which says nothing of how long the work takes.
    const halted = ms > rollout.drainTimeoutMs + timeoutOf(step, rollout);
    const afterProofMs = endedAt - (provedAt ?? endedAt) - rollout.soakMs;
    const recoveryMs = workloads && afterProofMs <= rollout.workloadTimeoutMs ? Math.max(0, afterProofMs) : 0;
    return halted ? [] : [{ kind: step.kind, action: step.action, pool: step.pool, at: endedAt, ms, recoveryMs }];
  });
}

/** How long the steps of one cluster should take: by the same work in the pool, else in the cluster, else by default. */
export class Durations {
  private readonly samples: Sample[];
  private readonly known = new Map<string, Duration | undefined>();

  constructor(
    private readonly traits: Traits,
    private readonly rollout: Rollout,
    samples: Sample[],
  ) {
    this.samples = samples.toSorted((a, b) => b.at - a.at);
  }

  of(step: StepShape): Duration {
    const key = JSON.stringify([step.kind, step.action, step.pool]);
    if (!this.known.has(key)) this.known.set(key, this.learn(step));
    const learned = this.known.get(key);
    if (learned) return learned;
    const { controlPlane, node } = this.traits.typicalMinutes;
    const ms = takesTime(step) ? (step.kind === 'control-plane' ? controlPlane : node) * 60_000 : 0;
    return { ms, windowMs: Math.min(ms, timeoutOf(step, this.rollout)), learned: false };
  }

  private learn({ kind, action, pool }: StepShape): Duration | undefined {
    const alike = this.samples.filter((sample) => sample.kind === kind && sample.action === action);
    const ofPool = alike.filter((sample) => sample.pool === pool);
    const latest = (ofPool.length > 0 ? ofPool : alike).slice(0, LATEST);
    const windowMs = percentile(latest.map(({ ms }) => ms));
    const ms = percentile(latest.map(({ ms, recoveryMs }) => ms + recoveryMs));
    return windowMs === undefined || ms === undefined ? undefined : { ms, windowMs, learned: true };
  }
}
