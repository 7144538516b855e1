import { DroverError, messageOf } from '../../contract/errors.js';
import type { Actor, StoredEvent } from '../../contract/event.js';
import { iso } from '../clock.js';
import { canonicalJson, sha256 } from '../json.js';
import type { Runtime } from '../runtime.js';
import type { Store, Stream, StreamFilter, StreamIndex, StreamQuery } from './store.js';

export interface Fact {
  type: string;
  data: object;
}
export type Stamped<Event extends Fact> = Event & { at: number; actor: Actor };

/** One kind of stream: how its events fold, and what it is found by. */
export interface StreamKind<State, Event extends Fact> {
  name: string;
  /**
   * The newest shape of its events that this release can read, and the one it writes. A release raises it if the one before
   * would overlook something, such as a new event or field: that is what keeps older processes off the stream.
   */
  schemaVersion: number;
  /** Converts an event of an older shape. Without it the newer shapes only add to the older, whose states stay good. */
  upcast?(event: StoredEvent): Event;
  /** Whether a stored state has the shape that this release folds. */
  isWhole?(state: unknown): boolean;
  /** Whether a state asks for something that this release does not know, whatever its schema version says. */
  isNewer?(state: State): boolean;
  evolve(state: State | undefined, event: Stamped<Event>): State;
  index(state: State): StreamIndex;
}

export const SYSTEM: Actor = { type: 'system', name: 'drover' };
const MOST_TRIES = 20;

export function hashOf(event: Omit<StoredEvent, 'hash'>): string {
  const { streamId, sequence, type, schemaVersion, at, actor, data, previousHash } = event;
  return sha256(canonicalJson({ streamId, sequence, type, schemaVersion, at, actor, data, previousHash }));
}

export class UnreadableStream extends DroverError {
  constructor(code: 'NEWER_EVENT' | 'STREAM_UNREADABLE', message: string) {
    super('conflict', code, message);
  }
}

interface Matches<State> {
  readable: Stream<State>[];
  unreadable: { id: string; position: number; error: UnreadableStream }[];
}

const writtenByNewer = (id: string): UnreadableStream =>
  new UnreadableStream('NEWER_EVENT', `${id} has events that a newer Drover wrote. Run that version or a later one.`);

/** The state of a stream from its events alone, once their chain of hashes has been checked. */
export async function refold<State, Event extends Fact>(
  kind: StreamKind<State, Event>,
  stream: Stream,
  store: Store,
): Promise<State> {
  const events = await store.events(stream.id, 0, stream.version);
  const damaged = (fault: string): UnreadableStream =>
    new UnreadableStream(
      'STREAM_UNREADABLE',
      `The events of ${stream.id} cannot be read: ${fault}. Restore them from a backup or the archive.`,
    );
  if (events.some(({ schemaVersion }) => schemaVersion > kind.schemaVersion)) throw writtenByNewer(stream.id);
  const broken = events.findIndex(
    (event, index) => event.hash !== hashOf(event) || event.previousHash !== (events[index - 1]?.hash ?? ''),
  );
  if (broken >= 0 || events.length < stream.version)
    throw damaged(`event ${(broken < 0 ? events.length : broken) + 1} is altered or missing`);
  try {
    return replay(kind, events) as State;
  } catch (error) {
    throw damaged(messageOf(error));
  }
}

/** Folds stored events, converting old shapes and refusing newer ones. */
export function replay<State, Event extends Fact>(
  kind: StreamKind<State, Event>,
  events: StoredEvent[],
): State | undefined {
  return events.reduce<State | undefined>((state, stored) => {
    if (stored.schemaVersion > kind.schemaVersion) throw writtenByNewer(stored.streamId);
    const event =
      stored.schemaVersion < kind.schemaVersion && kind.upcast ? kind.upcast(stored) : (stored as unknown as Event);
    return kind.evolve(state, { ...event, at: Date.parse(stored.at), actor: stored.actor });
  }, undefined);
}

/** Reads and writes the streams of one kind: it folds, chains the hashes, appends and queues the next reconcile. */
export class StreamRepository<State, Event extends Fact> {
  constructor(
    private readonly kind: StreamKind<State, Event>,
    protected readonly runtime: Runtime,
  ) {}

  async load(id: string): Promise<Stream<State> | undefined> {
    const stream = await this.runtime.store.load(id);
    return stream?.kind === this.kind.name ? this.open(stream) : undefined;
  }

  /** Throws `UnreadableStream` if one of the matches cannot be read, since a decision must not take it for absent. */
  async find(query: StreamQuery = {}): Promise<Stream<State>[]> {
    const { readable, unreadable } = await this.findEach(query);
    if (unreadable[0]) throw unreadable[0].error;
    return readable;
  }

  /** For display only. It leaves out the streams that cannot be read, and fills the page from those that follow. */
  async findReadable(query: StreamQuery): Promise<Stream<State>[]> {
    const { readable, unreadable } = await this.findEach(query);
    if (unreadable.length === 0 || readable.length + unreadable.length !== query.limit) return readable;
    const positions = [...readable, ...unreadable].map(({ position }) => position);
    const cursor = query.newestFirst ? Math.min(...positions) : Math.max(...positions);
    return [...readable, ...(await this.findReadable({ ...query, cursor, limit: unreadable.length }))];
  }

  /** Every match, either as its state or as the reason why it cannot be read. */
  async findEach(query: StreamQuery): Promise<Matches<State>> {
    const matches: Matches<State> = { readable: [], unreadable: [] };
    for (const stream of await this.runtime.store.find({ ...query, kind: this.kind.name })) {
      try {
        matches.readable.push(await this.open(stream));
      } catch (error) {
        if (!(error instanceof UnreadableStream)) throw error;
        matches.unreadable.push({ id: stream.id, position: stream.position, error });
      }
    }
    return matches;
  }

  /** Folds the state anew if its events need converting, or if it is damaged. Throws `UnreadableStream`. */
  async open(stream: Stream): Promise<Stream<State>> {
    const { kind } = this;
    if (stream.schemaVersion > kind.schemaVersion) throw writtenByNewer(stream.id);
    const isOutdated = stream.schemaVersion < kind.schemaVersion && kind.upcast !== undefined;
    const isGood = !isOutdated && (kind.isWhole?.(stream.state) ?? true);
    const state = isGood ? (stream.state as State) : await refold(kind, stream, this.runtime.store);
    if (kind.isNewer?.(state)) throw writtenByNewer(stream.id);
    return { ...stream, state };
  }

  stamp(event: Event, actor: Actor): Stamped<Event> {
    return { ...event, at: this.runtime.clock.now(), actor };
  }

  /** Appends at the version of `read` (none: a new stream). Undefined means that another writer came first. */
  async append(
    id: string,
    read: Stream<State> | undefined,
    events: Stamped<Event>[],
    wakeAt: number | null,
  ): Promise<Stream<State> | undefined> {
    const { store, enqueue } = this.runtime;
    const due = wakeAt === null ? null : Math.ceil(wakeAt);
    // A process that could not read the stream has marked it as halted, and then its index has to be written again.
    const isMarked = read?.status === 'halted' && this.kind.index(read.state).status !== read.status;
    if (events.length === 0 && !isMarked) {
      const next = read && (await store.reschedule(read, due));
      if (typeof next === 'number') enqueue({ id, wakeAt: next });
      return read && next !== undefined ? { ...read, wakeAt: next } : undefined;
    }
    const state = events.reduce((folded, event) => this.kind.evolve(folded, event), read?.state) as State;
    const index = this.kind.index(state);
    const chained = this.chain(id, read, events);
    const written = await store.append({
      id,
      kind: this.kind.name,
      read: read ?? { version: 0, nudges: 0 },
      events: chained,
      hash: chained.at(-1)?.hash ?? read?.hash ?? '',
      schemaVersion: this.kind.schemaVersion,
      state,
      index,
      wakeAt: due,
    });
    if (typeof written?.wakeAt === 'number') enqueue({ id, wakeAt: written.wakeAt });
    if (written && read && written.status !== read.status) await this.wakeDependants(id, index);
    return written as Stream<State> | undefined;
  }

  /** Loads, decides and appends, again if another writer came first. `wake` asks for a reconcile at once. */
  async update(
    id: string,
    actor: Actor,
    decide: (state: State | undefined) => Event[] | Promise<Event[]>,
    { wake = false } = {},
  ): Promise<Stream<State> | undefined> {
    for (let tries = 0; tries < MOST_TRIES; tries += 1) {
      const read = await this.load(id);
      const events = (await decide(read?.state)).map((event) => this.stamp(event, actor));
      if (events.length === 0) return read;
      const written = await this.append(id, read, events, wake ? this.runtime.clock.now() : (read?.wakeAt ?? null));
      if (written) return written;
    }
    throw new DroverError('conflict', 'BUSY', `${id} is being changed by too many writers at once. Try again.`);
  }

  /** Asks for a reconcile of every open stream that matches, of any kind. */
  async wake(filter: StreamFilter): Promise<void> {
    for (const due of await this.runtime.store.wake(filter, this.runtime.clock.now())) this.runtime.enqueue(due);
  }

  private async wakeDependants(id: string, { parent, cluster, ended }: StreamIndex): Promise<void> {
    await this.wake({ awaits: id });
    if (parent) await this.wake({ ids: [parent] });
    if (cluster && ended) await this.wake({ clusters: [cluster] });
  }

  private chain(streamId: string, read: Stream<State> | undefined, events: Stamped<Event>[]): StoredEvent[] {
    let previousHash = read?.hash ?? '';
    return events.map(({ type, data, at, actor }, offset) => {
      const sequence = (read?.version ?? 0) + offset + 1;
      const { schemaVersion } = this.kind;
      const event = {
        streamId,
        sequence,
        type,
        schemaVersion,
        at: iso(at),
        actor,
        data: data as StoredEvent['data'],
        previousHash,
      };
      previousHash = hashOf(event);
      return { ...event, hash: previousHash };
    });
  }
}
