import type { KubeNode } from '../../../kubernetes/objects.js';
import type { Memos } from '../../../platform/store/store.js';
import { RecordCache, type CacheEntry } from './record-cache.js';
import type { Records } from './snapshot.js';

/** Raised when `Snapshot` changes, so that two releases that run side by side do not read each other's. */
const FORMAT = 1;

/** The memory of each cluster of one connection. Processes share it, or each worker would ask IBM for the same news. */
export class RecordCaches {
  private readonly own = new Map<string, RecordCache>();

  constructor(
    private readonly connection: string,
    private readonly memos: Memos,
  ) {}

  /** As far as this process knows. */
  get(id: string): RecordCache | undefined {
    return this.own.get(id);
  }

  /** Takes over what another process has read since. */
  async catchUp(id: string): Promise<RecordCache | undefined> {
    const entry = await this.memos.readMemo(this.keyOf(id), this.get(id)?.readAt);
    if (entry) this.own.set(id, new RecordCache(entry as CacheEntry));
    return this.get(id);
  }

  async keep(id: string, records: Records, nodes: KubeNode[], now: number): Promise<void> {
    const cache = RecordCache.after(this.get(id), records, nodes, now);
    this.own.set(id, cache);
    await this.memos.writeMemo(this.keyOf(id), cache.readAt, cache.entry);
  }

  private keyOf(id: string): string {
    return `ibm ${FORMAT} ${this.connection} ${id}`;
  }
}
