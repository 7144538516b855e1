import { occurrencesOf, type Span } from '../../calendar/occurrences.js';
import type { Window } from '../../contract/calendar.js';
import type { Caller } from '../../contract/caller.js';
import type { ScheduleRun, SharedIntent, WaveDocument } from '../../contract/campaign.js';
import type { Problem } from '../../contract/problem.js';
import { iso } from '../../platform/clock.js';
import type { Stamped, StreamKind } from '../../platform/store/stream-repository.js';

const RUNS_KEPT = 20;

export interface ScheduleTerms {
  name: string;
  window: string;
  intent: SharedIntent;
  waves: WaveDocument[];
  set?: string;
  /** Its campaigns are submitted as this caller. */
  caller: Caller;
}

/** Every opening that began by `through` has been dealt with. */
export type ScheduleEvent =
  | { type: 'ScheduleSaved'; data: ScheduleTerms }
  | { type: 'ScheduleDeleted'; data: object }
  | { type: 'ScheduleRecovered'; data: object }
  | { type: 'RunDelayed'; data: { opening: string; problem: Problem } }
  | { type: 'RunStarted'; data: { opening: string; through: string; campaign: string } }
  | { type: 'RunSkipped'; data: { opening: string; through: string; problem: Problem } };

export interface ScheduleState extends ScheduleTerms {
  savedAt: number;
  deleted?: boolean;
  through: number;
  delay?: { opening: string; problem: Problem };
  /** The newest run comes first. */
  runs: ScheduleRun[];
}

function evolve(state: ScheduleState | undefined, event: Stamped<ScheduleEvent>): ScheduleState {
  // What it has dealt with outlives a change and even a deletion, so that no opening runs twice.
  if (event.type === 'ScheduleSaved')
    return { ...event.data, savedAt: event.at, through: state?.through ?? 0, runs: state?.runs ?? [] };
  if (!state) throw new Error(`A schedule cannot begin with ${event.type}.`);
  if (event.type === 'ScheduleDeleted') return { ...state, deleted: true };
  if (event.type === 'ScheduleRecovered') return { ...state, delay: undefined };
  if (event.type === 'RunDelayed') return { ...state, delay: event.data };
  const { through, ...outcome } = event.data;
  const runs = [{ campaign: null, problem: null, ...outcome }, ...state.runs].slice(0, RUNS_KEPT);
  return { ...state, through: Date.parse(through), delay: undefined, runs };
}

export const scheduleKind: StreamKind<ScheduleState, ScheduleEvent> = {
  name: 'schedule',
  schemaVersion: 2,
  isWhole: (state) => {
    const { name, window, caller, waves, runs } = (state ?? {}) as Partial<ScheduleState>;
    return Boolean(name && window && caller) && [waves, runs].every(Array.isArray);
  },
  evolve,
  index: ({ deleted = false }) => ({ status: deleted ? 'deleted' : 'active', ended: deleted }),
};

/** Every process gives an opening's campaign the same name, so only one can create it. No user's name holds an "@". */
export const runName = (schedule: string, opening: number): string =>
  `${schedule}@${iso(opening).slice(0, 16).replace(':', '')}Z`;

/** Finds the first opening that contains or follows `from`, and that the schedule has not dealt with. */
export function nextOpening(window: Window, { through }: ScheduleState, from: number): Span | undefined {
  // Openings may overlap, so several can contain one instant.
  for (const count of [2, 100, 5000]) {
    const found = occurrencesOf(window, from, count).find(({ start }) => start > through);
    if (found) return found;
  }
  return undefined;
}
