import { Inject, Injectable } from '@nestjs/common';
import { Background } from '../../platform/background.js';
import { backoffMs, Clock } from '../../platform/clock.js';
import { Database } from '../../platform/database/database.js';
import { Runtime } from '../../platform/runtime.js';
import { rethrowAsOutage } from '../../platform/store/postgres-store.js';
import { EVENT_COLUMNS, eventRows, rowsOf, sql } from '../event-rows.js';
import { Bucket } from './bucket.js';
import { objectOf } from './objects.js';

const PAUSE_MS = 2000;
const BATCH = 1000;
const BATCHES_PER_FLUSH = 10;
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
@Injectable()
export class Archiver {
  private failure: { error: unknown; count: number; retryAt: number } | undefined;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    @Inject(Bucket) bucket: Bucket | null,
    { settings }: Runtime,
    background: Background,
  ) {
    if (bucket && settings.role !== 'api') background.repeat('Archiving', PAUSE_MS, () => this.flush(bucket));
  }

  /** Why this process's last try failed, if it did. */
  get lastError(): unknown {
    return this.failure?.error;
  }

  private async flush(bucket: Bucket): Promise<void> {
    if (this.failure && this.clock.now() < this.failure.retryAt) throw this.failure.error;
    try {
      for (let sent = 0; sent < BATCHES_PER_FLUSH && (await this.upload(bucket)) === BATCH;) sent += 1;
      this.failure = undefined;
    } catch (error) {
      const count = (this.failure?.count ?? 0) + 1;
      this.failure = { error, count, retryAt: this.clock.now() + backoffMs(count, 1000, LONGEST_PAUSE_MS) };
      throw error;
    }
  }

  /** Uploads one batch, and returns the number of its events. */
  private async upload(bucket: Bucket): Promise<number> {
    const batch = (await this.unfinishedBatch()) ?? (await this.newBatch());
    if (batch === undefined) return 0;
    const [first, ...rest] = await eventRows(
      this.database,
      sql`SELECT ${EVENT_COLUMNS} FROM public.archive_outbox o JOIN public.events e USING (position)
          WHERE o.batch = ${batch} ORDER BY e.position`,
    );
    if (first) {
      const { key, body } = objectOf([first, ...rest]);
      await bucket.put(key, body);
    }
    await this.database.prisma.archiveOutbox.deleteMany({ where: { batch } }).catch(rethrowAsOutage);
    return first ? rest.length + 1 : 0;
  }

  private async unfinishedBatch(): Promise<bigint | undefined> {
    const { _min } = await this.database.prisma.archiveOutbox
      .aggregate({ _min: { batch: true } })
      .catch(rethrowAsOutage);
    return _min.batch ?? undefined;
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
