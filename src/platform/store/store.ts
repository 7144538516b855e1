import type { StoredEvent } from '../../contract/event.js';

/** What a stream can be found by. It follows from the state. */
export interface StreamIndex {
  status: string;
  ended: boolean;
  cluster?: string;
  /** 1 for the first stream that took the cluster, 2 for the next. One stream per tenure, and one open per cluster. */
  tenure?: number;
  ticket?: string;
  /** The stream that started this one. It is woken when this one's status changes. */
  parent?: string;
  /** The stream whose change of status should wake this one. */
  awaits?: string;
  /** At most one open stream has it. */
  fingerprint?: string;
  /** At most one stream has it. */
  idempotencyKey?: string;
}

export interface Stream<State = unknown> {
  id: string;
  kind: string;
  /** The order of creation. */
  position: number;
  /** The sequence of its last event. */
  version: number;
  hash: string;
  /** The schema version of the release that folded the state. */
  schemaVersion: number;
  state: State;
  status: string;
  wakeAt: number | null;
  /** Counts wake-ups from outside, so that a reconcile cannot overwrite one that came while it ran. */
  nudges: number;
}

export interface Append {
  id: string;
  kind: string;
  /** What was read. Version 0 creates the stream. */
  read: Pick<Stream, 'version' | 'nudges'>;
  /** With no events, only the state and the index are written again. */
  events: StoredEvent[];
  hash: string;
  schemaVersion: number;
  state: unknown;
  index: StreamIndex;
  wakeAt: number | null;
}

export interface StreamFilter {
  kind?: string;
  ids?: string[];
  idPrefix?: string;
  clusters?: string[];
  status?: string;
  ended?: boolean;
  ticket?: string;
  parent?: string;
  awaits?: string;
  fingerprint?: string;
  idempotencyKey?: string;
}

export interface StreamQuery extends StreamFilter {
  /** Default: oldest first. */
  newestFirst?: boolean;
  /** Continues past this position, in the chosen order. */
  cursor?: number;
  limit?: number;
}

/** How far a stream has got. */
export interface Progress {
  id: string;
  version: number;
  ended: boolean;
}

export interface Due {
  id: string;
  wakeAt: number;
}

/** Reserves time on a rate limit that all processes share. */
export interface Turns {
  /** Books the next `lengthMs` from `from` on, and returns when they start. Undefined if that is later than `latest`. */
  book(key: string, from: number, lengthMs: number, latest: number): Promise<number | undefined>;
}

/** What one process has found out and the others need not ask again. Losing a memo costs a request and nothing else. */
export interface Memos {
  /** Undefined when there is none, or when it is still the one written at `knownAt`. */
  readMemo(key: string, knownAt?: number): Promise<unknown>;
  writeMemo(key: string, at: number, value: object): Promise<void>;
}

export abstract class Store implements Turns, Memos {
  abstract readMemo(key: string, knownAt?: number): Promise<unknown>;
  abstract writeMemo(key: string, at: number, value: object): Promise<void>;
  abstract book(key: string, from: number, lengthMs: number, latest: number): Promise<number | undefined>;
  abstract load(id: string): Promise<Stream | undefined>;
  abstract find(query: StreamQuery): Promise<Stream[]>;
  /** For each of these clusters, the stream that took it last. */
  abstract lastLockHolders(clusters: string[]): Promise<Stream[]>;
  /** The newest stream of this kind for each cluster that has one. */
  abstract newestByCluster(kind: string): Promise<Stream[]>;
  abstract events(id: string, afterSequence?: number, limit?: number): Promise<StoredEvent[]>;
  abstract progress(ids: string[]): Promise<Progress[]>;
  /** Lets a further idempotency key find this stream. False when the key already finds one. */
  abstract addIdempotencyKey(id: string, key: string): Promise<boolean>;
  /** All or nothing. Undefined when the version has moved or a unique rule of `StreamIndex` is broken. */
  abstract append(append: Append): Promise<Stream | undefined>;
  /** Sets the next wake-up without an event and returns it. Undefined when the version has moved. */
  abstract reschedule(
    read: Pick<Stream, 'id' | 'version' | 'nudges'>,
    wakeAt: number | null,
  ): Promise<number | null | undefined>;
  /** Makes the open streams that match due no later than `at`. */
  abstract wake(filter: StreamFilter, at: number): Promise<Due[]>;
  /** Marks a stream that cannot be read as halted, and leaves it alone until `wakeAt`. */
  abstract quarantine(id: string, wakeAt: number): Promise<void>;
  abstract due(before: number, limit: number): Promise<Due[]>;
}
