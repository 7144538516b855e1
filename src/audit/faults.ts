import type { Fault } from '../contract/audit.js';
import type { StoredEvent } from '../contract/event.js';

const MOST_FAULTS = 100;

export type Place = Pick<StoredEvent, 'streamId' | 'sequence' | 'at'>;

/** Keeps the first fault of each stream, since the later ones mostly follow from it. */
export class Faults {
  private readonly first = new Map<string, Place & Fault>();
  private readonly ofObjects: Fault[] = [];

  add(code: Fault['code'], { streamId, sequence, at }: Place, what: string): void {
    if ((this.first.get(streamId)?.sequence ?? Infinity) <= sequence) return;
    this.first.set(streamId, { code, streamId, sequence, at, message: `Event ${sequence} of ${streamId} ${what}.` });
  }

  addObject(key: string): void {
    const message = `The archive's object ${key} is not as it was written.`;
    this.ofObjects.push({ code: 'ARCHIVE_ALTERED', streamId: null, sequence: null, message });
  }

  oldestFirst(): Fault[] {
    const sorted = [...this.first.values()].sort((a, b) => a.at.localeCompare(b.at));
    return [...sorted.map(({ at: _at, ...fault }) => fault), ...this.ofObjects].slice(0, MOST_FAULTS);
  }
}
