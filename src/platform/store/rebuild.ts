import { canonicalJson } from '../json.js';
import { type Fact, refold, type StreamKind, UnreadableStream } from './stream-repository.js';
import type { Store, Stream } from './store.js';

export interface Rebuilt {
  streams: number;
  /** The ids of those whose stored state differed from their events. */
  changed: string[];
  unreadable: string[];
}

const BATCH = 200;

/** True if the stored state was different. */
async function rebuildOne(kind: StreamKind<unknown, Fact>, first: Stream, store: Store): Promise<boolean> {
  for (let read: Stream | undefined = first; read; read = await store.load(first.id)) {
    const state = await refold(kind, read, store);
    const { id, hash, wakeAt } = read;
    const { name, schemaVersion } = kind;
    const written = await store.append({
      id,
      kind: name,
      read,
      events: [],
      hash,
      schemaVersion,
      state,
      index: kind.index(state),
      wakeAt,
    });
    if (written) return canonicalJson(state) !== canonicalJson(read.state);
    if ((await store.load(id))?.version === read.version) {
      throw new UnreadableStream('STREAM_UNREADABLE', `${id} would have the same cluster or key as another stream.`);
    }
  }
  return false;
}

/** Folds every stream again from its events. Each write is guarded by the version, so the service may keep running. */
export async function rebuild(store: Store, kinds: StreamKind<unknown, Fact>[]): Promise<Rebuilt> {
  const result: Rebuilt = { streams: 0, changed: [], unreadable: [] };
  for (
    let batch = await store.find({ limit: BATCH });
    batch.length > 0;
    batch = await store.find({ limit: BATCH, cursor: batch.at(-1)?.position })
  ) {
    for (const stream of batch) {
      result.streams += 1;
      try {
        const kind = kinds.find(({ name }) => name === stream.kind);
        if (!kind)
          throw new UnreadableStream('NEWER_EVENT', `${stream.id} is of a kind that only a newer Drover knows.`);
        if (await rebuildOne(kind, stream, store)) result.changed.push(stream.id);
      } catch (error) {
        if (!(error instanceof UnreadableStream)) throw error;
        result.unreadable.push(error.message);
      }
    }
  }
  return result;
}
