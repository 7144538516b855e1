import { eventSchema, type StoredEvent } from '../../contract/event.js';
import { parseJson } from '../../platform/json.js';
import { hashOf } from '../../platform/store/stream-repository.js';
import type { Bucket } from './bucket.js';
import { isAsWritten, PREFIX } from './objects.js';

const AT_ONCE = 16;

export type Archived = Pick<StoredEvent, 'streamId' | 'sequence' | 'at'> & {
  /** One hash for each distinct copy of the event that matches its own hash. */
  hashes: string[];
};

export const placeOf = ({ streamId, sequence }: Pick<StoredEvent, 'streamId' | 'sequence'>): string =>
  `${sequence} ${streamId}`;

/** What the archive says of each event. */
export class ArchiveIndex {
  readonly events = new Map<string, Archived>();
  /** Objects that are not as they were written, each with its first event that fails its hash, if one does. */
  readonly damaged: { key: string; event: StoredEvent | undefined }[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly bucket: Bucket) {}

  get objects(): number {
    return this.seen.size;
  }

  /** Reads the objects that it has not read yet. */
  async catchUp(): Promise<void> {
    const unread = (await this.bucket.list(PREFIX)).filter(({ key, version }) => !this.seen.has(`${key} ${version}`));
    for (let from = 0; from < unread.length; from += AT_ONCE) {
      const reads = unread.slice(from, from + AT_ONCE).map(async (object) => {
        if (object.key.endsWith('.jsonl')) this.add(object.key, await this.bucket.get(object));
        this.seen.add(`${object.key} ${object.version}`);
      });
      await Promise.all(reads);
    }
  }

  private add(key: string, body: string): void {
    let unsound: StoredEvent | undefined;
    for (const line of body.split('\n')) {
      const event = eventSchema.safeParse(parseJson(line)).data;
      if (!event) continue;
      if (hashOf(event) !== event.hash) {
        unsound ??= event;
        continue;
      }
      const { streamId, sequence, at, hash } = event;
      const known = this.events.get(placeOf(event)) ?? { streamId, sequence, at, hashes: [] };
      if (!known.hashes.includes(hash)) known.hashes.push(hash);
      this.events.set(placeOf(event), known);
    }
    if (!isAsWritten(key, body)) this.damaged.push({ key, event: unsound });
  }
}
