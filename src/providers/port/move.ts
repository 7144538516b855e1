import type { Finding, Problem } from '../../contract/problem.js';
import type { Hold } from './step.js';
import type { NodeId } from './view.js';

export interface Request<Write = unknown> {
  /** Names the write within its step. Once one is accepted, that key is not sent again until a person says `retry`. */
  key: string;
  summary: string;
  /** JSON without secrets, since it becomes an event. */
  write: Write;
  /** The engine runs the gates before `commits` or `disrupts`, and drains the node before `disrupts`. */
  effect: 'harmless' | 'commits' | { disrupts: NodeId };
  /** True if sending it twice is harmless. Otherwise, how long the provider may take to show its effect. */
  repeatable: true | { lagMs: number };
}

export interface Sent<Write = unknown> extends Request<Write> {
  at: number;
  notAfter: number;
  /** `pending` means that the process which sent it has not recorded an answer. */
  outcome: Outcome['is'] | 'pending';
  settled?: { at: number; outcome: Outcome };
  /** A person has said `retry` since. */
  retried: boolean;
}

export type Outcome =
  | { is: 'accepted' }
  /** Nothing happened. It costs a retry; a `final` one halts at once. */
  | { is: 'refused'; detail: string; final?: boolean }
  /** Nothing happened, since a guard in the write no longer held. Read and decide again. */
  | { is: 'stale'; detail: string }
  /** Nothing happened, since it was not sent or was throttled. It costs no retry. */
  | { is: 'deferred'; detail: string; retryAfterMs?: number }
  | { is: 'unknown'; detail: string };

export type StoredNotes = Record<string, string>;

/** What the snapshot has shown, whatever the move is. It is recorded before the move is made. */
export interface Learned<Notes = StoredNotes> {
  places?: Hold[];
  /** The ids of the holds that the snapshot shows to be gone. */
  lifted?: string[];
  /** The node that takes the place of the step's node. */
  successor?: NodeId;
  /** Something that the user has to see to. It is recorded each time that it is given. */
  warns?: Finding;
  /** Added to what later reconciles of this step are given. */
  notes?: Notes;
}

/**
 * Keep answering with the same write until the snapshot shows its effect. The engine knows whether to send it again.
 * `prepares` marks a harmless write that only serves the next one, so it waits while a gate holds that one back.
 */
export type Move<Write = unknown, Notes = StoredNotes> = Learned<Notes> &
  (
    | ({ do: 'write'; prepares?: boolean } & Request<Write>)
    /** Keep `message` steady, since each change of it is an event. `soon` asks for closer polling. */
    | { do: 'wait'; message: string; soon?: boolean }
    | { do: 'done'; proved: NodeId[]; result?: string }
    /** The step is no longer needed, and has committed to nothing. */
    | { do: 'obsolete'; reason: string }
    | { do: 'fail'; problem: Problem }
  );

/** Whether a write may have reached the provider and taken effect. */
export const mayHaveLanded = ({ outcome }: Pick<Sent, 'outcome'>): boolean =>
  ['pending', 'accepted', 'unknown'].includes(outcome);
