import type { StoredEvent } from '../../src/contract/event.js';
import {
  type Append,
  type Due,
  type Progress,
  Store,
  type Stream,
  type StreamFilter,
  type StreamIndex,
  type StreamQuery,
} from '../../src/platform/store/store.js';

interface Row {
  stream: Omit<Stream, 'state'>;
  /** This is kept as text, so that it comes back exactly as it would from a database. */
  state: string;
  parsed?: { text: string; state: unknown };
  index: StreamIndex;
  events: StoredEvent[];
}

const EXACT = ['status', 'ended', 'ticket', 'parent', 'awaits', 'fingerprint'] as const;

function matches({ stream, index }: Row, filter: StreamFilter): boolean {
  return (
    (filter.kind === undefined || stream.kind === filter.kind) &&
    (filter.ids?.includes(stream.id) ?? true) &&
    stream.id.startsWith(filter.idPrefix ?? '') &&
    (filter.clusters?.includes(index.cluster ?? '') ?? true) &&
    EXACT.every((key) => filter[key] === undefined || filter[key] === index[key])
  );
}

function clash(a: StreamIndex, b: StreamIndex): boolean {
  const bothOpen = !a.ended && !b.ended;
  const bothTook = a.tenure !== undefined && b.tenure !== undefined && a.cluster === b.cluster;
  return (
    (bothTook && (bothOpen || a.tenure === b.tenure)) ||
    (bothOpen && a.fingerprint !== undefined && a.fingerprint === b.fingerprint)
  );
}

function deepFreeze(value: unknown): unknown {
  if (typeof value === 'object' && value) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Most reads find the state unchanged, so they share one copy, which none of them may alter. */
function toStream(row: Row): Stream {
  if (row.parsed?.text !== row.state) row.parsed = { text: row.state, state: deepFreeze(JSON.parse(row.state)) };
  return { ...row.stream, state: row.parsed.state };
}

function nextWake(stream: Row['stream'] | undefined, readNudges: number, wakeAt: number | null): number | null {
  if (!stream || stream.nudges === readNudges || stream.wakeAt === null) return wakeAt;
  return Math.min(stream.wakeAt, wakeAt ?? Infinity);
}

/** In-process simulations use this store, which passes the same contract test as PostgreSQL. */
export class MemoryStore extends Store {
  private readonly rows = new Map<string, Row>();
  private readonly idsByKey = new Map<string, string>();
  private readonly bookedUntil = new Map<string, number>();
  private readonly memos = new Map<string, { at: number; value: string }>();

  private where(filter: StreamFilter): Row[] {
    const { idempotencyKey: key } = filter;
    return [...this.rows.values()].filter(
      (row) => matches(row, filter) && (key === undefined || this.idsByKey.get(key) === row.stream.id),
    );
  }

  load(id: string): Promise<Stream | undefined> {
    const row = this.rows.get(id);
    return Promise.resolve(row && toStream(row));
  }

  find({ newestFirst, cursor, limit, ...filter }: StreamQuery): Promise<Stream[]> {
    const rows = this.where(filter).filter(
      ({ stream }) => cursor === undefined || (newestFirst ? stream.position < cursor : stream.position > cursor),
    );
    return Promise.resolve((newestFirst ? rows.reverse() : rows).slice(0, limit).map(toStream));
  }

  lastLockHolders(clusters: string[]): Promise<Stream[]> {
    const last = new Map<string | undefined, Row>();
    for (const row of this.where({ clusters })) {
      if ((row.index.tenure ?? 0) > (last.get(row.index.cluster)?.index.tenure ?? 0)) last.set(row.index.cluster, row);
    }
    return Promise.resolve([...last.values()].map(toStream));
  }

  newestByCluster(kind: string): Promise<Stream[]> {
    const newest = new Map(this.where({ kind }).map((row) => [row.index.cluster, row]));
    return Promise.resolve([...newest.values()].map(toStream));
  }

  events(id: string, afterSequence = 0, limit?: number): Promise<StoredEvent[]> {
    const events = this.rows.get(id)?.events.slice(afterSequence).slice(0, limit) ?? [];
    return Promise.resolve(JSON.parse(JSON.stringify(events)) as StoredEvent[]);
  }

  progress(ids: string[]): Promise<Progress[]> {
    return Promise.resolve(
      this.where({ ids }).map(({ stream: { id, version }, index }) => ({ id, version, ended: index.ended })),
    );
  }

  addIdempotencyKey(id: string, key: string): Promise<boolean> {
    const isFree = !this.idsByKey.has(key);
    if (isFree) this.idsByKey.set(key, id);
    return Promise.resolve(isFree);
  }

  append({ id, kind, read, events, hash, schemaVersion, state, index, wakeAt }: Append): Promise<Stream | undefined> {
    const before = this.rows.get(id);
    const refused =
      (before?.stream.version ?? 0) !== read.version ||
      (index.idempotencyKey !== undefined && (this.idsByKey.get(index.idempotencyKey) ?? id) !== id) ||
      [...this.rows.values()].some((other) => other !== before && clash(other.index, index));
    if (refused) return Promise.resolve(undefined);
    if (index.idempotencyKey !== undefined) this.idsByKey.set(index.idempotencyKey, id);
    const stream = {
      id,
      kind,
      position: before?.stream.position ?? this.rows.size + 1,
      version: read.version + events.length,
      hash,
      schemaVersion,
      status: index.status,
      wakeAt: nextWake(before?.stream, read.nudges, wakeAt),
      nudges: before?.stream.nudges ?? 0,
    };
    this.rows.set(id, { stream, state: JSON.stringify(state), index, events: [...(before?.events ?? []), ...events] });
    return Promise.resolve({ ...stream, state });
  }

  reschedule(
    read: Pick<Stream, 'id' | 'version' | 'nudges'>,
    wakeAt: number | null,
  ): Promise<number | null | undefined> {
    const stream = this.rows.get(read.id)?.stream;
    if (stream?.version !== read.version) return Promise.resolve(undefined);
    stream.wakeAt = nextWake(stream, read.nudges, wakeAt);
    return Promise.resolve(stream.wakeAt);
  }

  wake(filter: StreamFilter, at: number): Promise<Due[]> {
    const woken = this.where({ ...filter, ended: false }).map(({ stream }) => {
      stream.nudges += 1;
      stream.wakeAt = Math.min(stream.wakeAt ?? at, at);
      return { id: stream.id, wakeAt: stream.wakeAt };
    });
    return Promise.resolve(woken);
  }

  quarantine(id: string, wakeAt: number): Promise<void> {
    const row = this.rows.get(id);
    if (row) {
      Object.assign(row.stream, { status: 'halted', wakeAt });
      row.index = { ...row.index, status: 'halted' };
    }
    return Promise.resolve();
  }

  book(key: string, from: number, lengthMs: number, latest: number): Promise<number | undefined> {
    const start = Math.max(from, this.bookedUntil.get(key) ?? from);
    if (start <= latest) this.bookedUntil.set(key, start + lengthMs);
    return Promise.resolve(start <= latest ? start : undefined);
  }

  readMemo(key: string, knownAt?: number): Promise<unknown> {
    const memo = this.memos.get(key);
    return Promise.resolve(memo && memo.at !== knownAt ? JSON.parse(memo.value) : undefined);
  }

  writeMemo(key: string, at: number, value: object): Promise<void> {
    this.memos.set(key, { at, value: JSON.stringify(value) });
    return Promise.resolve();
  }

  due(before: number, limit: number): Promise<Due[]> {
    const due = [...this.rows.values()].flatMap(({ stream: { id, wakeAt } }) =>
      wakeAt !== null && wakeAt <= before ? [{ id, wakeAt }] : [],
    );
    return Promise.resolve(due.sort((a, b) => a.wakeAt - b.wakeAt).slice(0, limit));
  }
}
