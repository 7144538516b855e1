import type { UpgradeNode } from '../../contract/upgrade.js';
import { iso } from '../../platform/clock.js';
import type { NodeId, Step } from '../../providers/port/index.js';
import type { ActiveStep, StepTrace, UpgradeState } from '../domain/state.js';

export interface StepProgress {
  step: Omit<Step, 'data'>;
  status: UpgradeNode['status'];
  trace: StepTrace & { endedAt?: number; proved?: NodeId[] };
}

export const at = (ms: number | undefined): string | null => (ms === undefined ? null : iso(ms));

function statusOfStep(active: ActiveStep): UpgradeNode['status'] {
  if (active.failure) return 'failed';
  if (active.proved) return 'soaking';
  return active.drain?.done === false ? 'draining' : 'updating';
}

/** Lists the steps that are over, in flight and still to come. */
export function stepsOf({ finished, active, remaining, halt }: UpgradeState): StepProgress[] {
  const blamed = new Set(halt?.culprits.map(({ id }) => id));
  return [
    ...finished.map((one) => ({ step: one.step, status: one.status, trace: one })),
    ...active.map((one) => ({ step: one.step, status: statusOfStep(one), trace: one })),
    ...remaining.map((step): StepProgress => ({
      step,
      status: blamed.has(step.node ?? '') ? 'failed' : 'pending',
      trace: {},
    })),
  ];
}

export function presentNode({ step, status, trace }: StepProgress): UpgradeNode {
  const { kind, name, pool = null, zone = null, from, to } = step;
  return {
    name,
    kind: kind === 'group' ? kind : 'node',
    pool,
    zone,
    status,
    from,
    to: trace.result ?? to,
    replacedBy: trace.successorName ?? trace.successor ?? null,
    startedAt: at(trace.startedAt),
    drainedAt: at(trace.drainedAt),
    provedAt: at(trace.provedAt),
    endedAt: at(trace.endedAt),
  };
}
