import { backoffMs, type Clock } from '../../platform/clock.js';
import type { Database } from '../../platform/database/database.js';
import { EVENT_COLUMNS, eventRows, rowsOf, sql } from '../event-rows.js';
import type { Bucket } from './bucket.js';
import { objectOf } from './objects.js';

const BATCH = 1000;
const BATCHES_A_TURN = 10;
const LONGEST_PAUSE_MS = 15_000;

export interface Backlog {
  events: number;
  oldestAt: Date | null;
}

export async function archiveBacklog(database: Database): Promise<Backlog> {
  const [backlog] = await rowsOf<Backlog>(
    database,
    sql`SELECT count(*)::int AS events, (SELECT at FROM public.events WHERE position = min(o.position)) AS "oldestAt"
        FROM public.archive_outbox o`,
  );
  return backlog as Backlog;
}

/** Moves events from the outbox to the bucket. Two workers may take the same batch; they then write the same object. */
export class Archiver {
  private failure: { error: unknown; count: number; retryAt: number } | undefined;

  constructor(
    private readonly database: Database,
    private readonly bucket: Bucket,
    private readonly clock: Clock,
  ) {}

  /** Why this process's last try failed, if it did. */
  get lastError(): unknown {
    return this.failure?.error;
  }

  async turn(): Promise<void> {
    if (this.failure && this.clock.now() < this.failure.retryAt) throw this.failure.error;
    try {
      for (let sent = 0; sent < BATCHES_A_TURN && (await this.upload()) === BATCH;) sent += 1;
      this.failure = undefined;
    } catch (error) {
      const count = (this.failure?.count ?? 0) + 1;
      this.failure = { error, count, retryAt: this.clock.now() + backoffMs(count, 1000, LONGEST_PAUSE_MS) };
      throw error;
    }
  }

  /** Returns how many events went. */
  private async upload(): Promise<number> {
    const batch = (await this.unfinishedBatch()) ?? (await this.newBatch());
    if (batch === undefined) return 0;
    const [first, ...rest] = await eventRows(
      this.database,
      sql`SELECT ${EVENT_COLUMNS} FROM public.archive_outbox o JOIN public.events e USING (position)
          WHERE o.batch = ${batch} ORDER BY e.position`,
    );
    if (first) {
      const { key, body } = objectOf([first, ...rest]);
      await this.bucket.put(key, body);
    }
    await rowsOf(this.database, sql`DELETE FROM public.archive_outbox WHERE batch = ${batch}`);
    return first ? rest.length + 1 : 0;
  }

  private async unfinishedBatch(): Promise<bigint | undefined> {
    const statement = sql`SELECT batch FROM public.archive_outbox WHERE batch IS NOT NULL ORDER BY batch LIMIT 1`;
    return (await rowsOf<{ batch: bigint }>(this.database, statement))[0]?.batch;
  }

  private async newBatch(): Promise<bigint | undefined> {
    const statement = sql`
      WITH chosen AS MATERIALIZED (
        SELECT position FROM public.archive_outbox WHERE batch IS NULL ORDER BY position LIMIT ${BATCH} FOR UPDATE SKIP LOCKED
      )
      UPDATE public.archive_outbox SET batch = (SELECT min(position) FROM chosen)
      WHERE position IN (SELECT position FROM chosen) RETURNING batch`;
    return (await rowsOf<{ batch: bigint }>(this.database, statement))[0]?.batch;
  }
}
