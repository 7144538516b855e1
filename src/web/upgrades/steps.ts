import type { StoredEvent } from '../../contract/event.js';

export type Phase = 'drain' | 'provider' | 'soak' | 'failed';

/** Events carry a step in this form. */
export interface Step {
  key: string;
  kind: string;
  name: string;
  from: string;
  to: string;
  pool?: string;
  node?: string;
}

export interface StepHistory extends Step {
  status: 'pending' | 'updating' | 'done' | 'failed';
  /** The last phase has no end while it is under way. */
  phases: { phase: Phase; start: number; end?: number }[];
}

interface StepData {
  step?: string | Step;
  steps?: Step[];
  added?: Step[];
  removed?: string[];
  node?: { id?: string };
}

/** After these events a failed step goes on where it stopped. */
const RETRIES = ['RetryRequested', 'WorkloadsAccepted'];

/** Gives the phase that an event begins, or null if the event ends the step's work. */
const BEGINS: Record<string, Phase | null> = {
  DrainStarted: 'drain',
  NodeDrained: 'provider',
  StepProved: 'soak',
  StepFailed: 'failed',
  StepCompleted: null,
  StepAbandoned: null,
};

const phaseOf = ({ phases }: StepHistory): Phase | undefined => phases.find(({ end }) => end === undefined)?.phase;

function enter(step: StepHistory, phase: Phase | null, at: number): void {
  if (phaseOf(step) === phase) return;
  for (const one of step.phases) one.end ??= at;
  if (phase) step.phases.push({ phase, start: at });
  step.status = phase === 'failed' ? 'failed' : phase ? 'updating' : 'pending';
}

/** Lists each step of the plan with the phases that it spent its time in. */
export function stepsOf(events: StoredEvent[]): Map<string, StepHistory> {
  const steps = new Map<string, StepHistory>();
  for (const { type, at: instant, data } of events) {
    const { step, steps: planned = [], added = [], removed = [], node } = data as StepData;
    const at = Date.parse(instant);
    for (const key of removed) if (steps.get(key)?.phases.length === 0) steps.delete(key);
    for (const one of [...planned, ...added, ...(typeof step === 'object' ? [step] : [])])
      steps.set(one.key, { status: 'pending', phases: [], ...steps.get(one.key), ...one });
    const own = typeof step === 'string' ? steps.get(step) : undefined;
    const begins = BEGINS[type];
    if (own) {
      if (begins !== undefined) enter(own, begins, at);
      else if (type === 'WriteRecorded' && !phaseOf(own)) enter(own, 'provider', at);
      if (type === 'StepCompleted') own.status = 'done';
    } else if ([...RETRIES, 'NodeSkipped', 'UpgradeEnded'].includes(type)) {
      for (const one of steps.values()) {
        const phase = phaseOf(one);
        if (RETRIES.includes(type) && phase === 'failed') enter(one, one.phases.at(-2)?.phase ?? 'provider', at);
        if (phase && (type === 'UpgradeEnded' || (node && node.id === one.node))) enter(one, null, at);
      }
    }
  }
  return steps;
}
