import type { KubeNode } from '../../../kubernetes/objects.js';
import type { Memos } from '../../../platform/store/store.js';
import { RecordCache, type CacheEntry } from './record-cache.js';
import type { Records } from './snapshot.js';

/** Raise this when `CacheEntry` changes, so that two releases running side by side ignore each other's entries. */
const FORMAT = 1;

/** Shares the cached records of one connection between processes, so that they do not repeat each other's reads. */
export class RecordCaches {
  private readonly own = new Map<string, RecordCache>();

  constructor(
    private readonly connection: string,
    private readonly memos: Memos,
  ) {}

  /** Gives this process's copy, without asking the store. */
  get(id: string): RecordCache | undefined {
    return this.own.get(id);
  }

  /** Takes over what another process has read since. */
  async load(id: string): Promise<RecordCache | undefined> {
    const entry = await this.memos.readMemo(this.keyOf(id), this.get(id)?.readAt);
    if (entry) this.own.set(id, new RecordCache(entry as CacheEntry));
    return this.get(id);
  }

  async save(id: string, records: Records, nodes: KubeNode[], now: number): Promise<void> {
    const cache = RecordCache.after(this.get(id), records, nodes, now);
    this.own.set(id, cache);
    await this.memos.writeMemo(this.keyOf(id), cache.readAt, cache.entry);
  }

  private keyOf(id: string): string {
    return `ibm ${FORMAT} ${this.connection} ${id}`;
  }
}
