import type { Clock } from './clock.js';

/** Remembers loaded values by key. Callers that ask at the same time share one load; a failure is not kept. */
export class Cache<Value> {
  private readonly entries = new Map<string, { value: Promise<Value>; loadedAt: number | undefined }>();

  constructor(private readonly clock: Clock) {}

  get(key: string, maxAgeMs: number, load: () => Promise<Value>): Promise<Value> {
    const known = this.entries.get(key);
    if (known && (known.loadedAt === undefined || this.clock.now() - known.loadedAt < maxAgeMs)) return known.value;
    const entry = { value: load(), loadedAt: undefined as number | undefined };
    this.entries.set(key, entry);
    entry.value.then(
      () => (entry.loadedAt = this.clock.now()),
      () => this.entries.get(key) === entry && this.entries.delete(key),
    );
    return entry.value;
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  forget(key: string): void {
    this.entries.delete(key);
  }
}
