import type { KubeNode } from '../../kubernetes/objects.js';
import type { Memos } from '../../platform/store/store.js';
import { Memory, type Snapshot } from './memory.js';
import type { Records } from './reading.js';

/** Raised when `Snapshot` changes, so that two releases that run side by side do not read each other's. */
const FORMAT = 1;

/** The memory of each cluster of one connection. Processes share it, or each worker would ask IBM for the same news. */
export class Memories {
  private readonly own = new Map<string, Memory>();

  constructor(
    private readonly connection: string,
    private readonly memos: Memos,
  ) {}

  /** As far as this process knows. */
  get(id: string): Memory | undefined {
    return this.own.get(id);
  }

  /** Takes over what another process has read since. */
  async catchUp(id: string): Promise<Memory | undefined> {
    const snapshot = await this.memos.readMemo(this.keyOf(id), this.get(id)?.readAt);
    if (snapshot) this.own.set(id, new Memory(snapshot as Snapshot));
    return this.get(id);
  }

  async keep(id: string, records: Records, nodes: KubeNode[], now: number): Promise<void> {
    const memory = Memory.after(this.get(id), records, nodes, now);
    this.own.set(id, memory);
    await this.memos.writeMemo(this.keyOf(id), memory.readAt, memory.snapshot);
  }

  private keyOf(id: string): string {
    return `ibm ${FORMAT} ${this.connection} ${id}`;
  }
}
