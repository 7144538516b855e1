import { Inject, Injectable } from '@nestjs/common';
import type { Verification } from '../contract/audit.js';
import type { StoredEvent } from '../contract/event.js';
import { Database } from '../platform/database/database.js';
import { hashOf } from '../platform/store/stream-repository.js';
import { ArchiveIndex, placeOf } from './archive/archive-index.js';
import { Bucket } from './archive/bucket.js';
import { EVENT_COLUMNS, type EventRow, eventRows, rowsOf, sql } from './event-rows.js';
import { Faults, type Place } from './faults.js';

const BATCH = 2000;
const MISSING = 'is missing from the database';

type Row = EventRow<{ pending: boolean }>;
type Head = Place & { hash: string };

function checkChain(event: StoredEvent, before: StoredEvent | undefined, faults: Faults): void {
  const expected = (before?.sequence ?? 0) + 1;
  if (event.sequence !== expected) {
    faults.add('EVENT_MISSING', { ...event, sequence: expected }, MISSING);
  } else if (hashOf(event) !== event.hash) {
    faults.add('EVENT_ALTERED', event, 'was altered in the database: it no longer matches its hash');
  } else if (event.previousHash !== (before?.hash ?? '')) {
    faults.add('EVENT_ALTERED', before ?? event, 'was altered in the database: the chain of hashes breaks after it');
  }
}

/** Compares an event with its copies, and returns false if the archive has none. */
function checkCopy(head: Head, archive: ArchiveIndex, faults: Faults): boolean {
  const copies = archive.events.get(placeOf(head))?.hashes;
  if (copies?.some((hash) => hash !== head.hash))
    faults.add('EVENT_ALTERED', head, 'differs from its copy in the archive');
  return copies !== undefined;
}

/** Checks the hash chains in the database, and each event against its copy in the archive, while Drover runs. */
@Injectable()
export class Verifier {
  private running: Promise<Verification> | undefined;

  constructor(
    private readonly database: Database,
    @Inject(Bucket) private readonly bucket: Bucket | null,
  ) {}

  /** Verifications run one at a time, since each holds the archive's hashes in memory. */
  verify(): Promise<Verification> {
    const run = (): Promise<Verification> => this.run();
    return (this.running = this.running?.then(run, run) ?? run());
  }

  private async run(): Promise<Verification> {
    const faults = new Faults();
    const archive = this.bucket ? new ArchiveIndex(this.bucket) : undefined;
    // The archive is read first, so that all it holds by then must be in the database.
    await archive?.catchUp();
    const unmatched = new Map(archive?.events);
    const uncopied: Head[] = [];
    const count = { streams: 0, events: 0, pending: 0 };
    let last: StoredEvent | undefined;
    for await (const { event, pending } of this.everyEvent()) {
      const { streamId, sequence, at, hash } = event;
      const before = last?.streamId === streamId ? last : undefined;
      checkChain(event, before, faults);
      if (archive && !checkCopy(event, archive, faults)) {
        if (pending) count.pending += 1;
        else uncopied.push({ streamId, sequence, at, hash });
      }
      unmatched.delete(placeOf(event));
      count.events += 1;
      if (!before) count.streams += 1;
      last = event;
    }
    for (const place of unmatched.values()) faults.add('EVENT_MISSING', place, `${MISSING}; the archive has it`);
    await this.checkEnds(faults);
    if (archive) await this.checkArchive(archive, uncopied, faults);

    const { pending, ...checked } = count;
    const found = faults.oldestFirst();
    const summary = archive && this.bucket ? { bucket: this.bucket.name, objects: archive.objects, pending } : null;
    return { ok: found.length === 0, ...checked, archive: summary, faults: found };
  }

  private async checkArchive(archive: ArchiveIndex, uncopied: Head[], faults: Faults): Promise<void> {
    // The events without a copy may have been uploaded while the database was read.
    if (uncopied.length > 0) await archive.catchUp();
    for (const { key, event } of archive.damaged) {
      if (event) faults.add('ARCHIVE_ALTERED', event, `was altered in the archive's object ${key}`);
      else faults.addObject(key);
    }
    for (const head of uncopied) {
      if (!checkCopy(head, archive, faults)) faults.add('NOT_IN_ARCHIVE', head, 'is missing from the archive');
    }
  }

  /** A chain cannot show that its end was cut off or rewritten, but the stream's own row can. */
  private async checkEnds(faults: Faults): Promise<void> {
    const rows = await rowsOf<{ streamId: string; version: number; sequence: number | null; at: Date | null }>(
      this.database,
      sql`SELECT s.id AS "streamId", s.version, e.sequence, e.at FROM public.streams s LEFT JOIN LATERAL (
            SELECT sequence, at, hash FROM public.events WHERE stream_id = s.id ORDER BY sequence DESC LIMIT 1
          ) e ON TRUE WHERE (e.sequence, e.hash) IS DISTINCT FROM (s.version, s.hash)`,
    );
    for (const { streamId, version, sequence, at } of rows) {
      const last = { streamId, sequence: sequence ?? 0, at: at?.toISOString() ?? '' };
      if (last.sequence < version) faults.add('EVENT_MISSING', { ...last, sequence: last.sequence + 1 }, MISSING);
      else faults.add('EVENT_ALTERED', last, 'is not the last event that Drover wrote for it');
    }
  }

  private async *everyEvent(): AsyncGenerator<Row> {
    for (let after: Omit<Place, 'at'> | undefined = { streamId: '', sequence: 0 }; after;) {
      const rows: Row[] = await eventRows(
        this.database,
        sql`SELECT ${EVENT_COLUMNS}, EXISTS (SELECT FROM public.archive_outbox o WHERE o.position = e.position) AS pending
            FROM public.events e WHERE (e.stream_id, e.sequence) > (${after.streamId}, ${after.sequence}::int)
            ORDER BY e.stream_id, e.sequence LIMIT ${BATCH}`,
      );
      yield* rows;
      after = rows[BATCH - 1]?.event;
    }
  }
}
