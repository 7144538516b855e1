import { Injectable } from '@nestjs/common';
import { EVENT_COLUMNS, type EventRow, eventRows, rowsOf, type Sql, sql } from '../audit/event-rows.js';
import { Database } from '../platform/database/database.js';

export type Delivery = EventRow<{ target: string; attempts: number }>;

const fromNow = (ms: number): Sql => sql`now() + ${ms}::float8 * interval '1 millisecond'`;

/** What each target has yet to hear of. Each step is one statement, so any number of workers may share it. */
@Injectable()
export class NotificationOutbox {
  constructor(private readonly database: Database) {}

  /** Gives each target its own row for every new event. */
  async address(targets: string[]): Promise<void> {
    await rowsOf(
      this.database,
      sql`WITH fresh AS (
            DELETE FROM public.notification_outbox WHERE target = '' AND position IN (
              SELECT position FROM public.notification_outbox WHERE target = '' FOR UPDATE SKIP LOCKED
            ) RETURNING position
          )
          INSERT INTO public.notification_outbox (target, position)
          SELECT target, position FROM fresh, unnest(${targets}::text[]) AS target ON CONFLICT DO NOTHING`,
    );
  }

  /** Takes the oldest that is due. If its taker dies, it is due again after `leaseMs`. */
  async claim(target: string, leaseMs: number): Promise<Delivery | undefined> {
    const [delivery] = await eventRows<Delivery>(
      this.database,
      sql`WITH claimed AS (
            UPDATE public.notification_outbox SET attempts = attempts + 1, due_at = ${fromNow(leaseMs)}
            WHERE target = ${target} AND position = (
              SELECT position FROM public.notification_outbox WHERE target = ${target} AND due_at <= now()
              ORDER BY position LIMIT 1 FOR UPDATE SKIP LOCKED
            ) RETURNING target, position, attempts
          )
          SELECT ${EVENT_COLUMNS}, claimed.target, claimed.attempts FROM claimed JOIN public.events e USING (position)`,
    );
    return delivery;
  }

  async postpone({ target, position }: Delivery, ms: number): Promise<void> {
    await rowsOf(
      this.database,
      sql`UPDATE public.notification_outbox SET due_at = ${fromNow(ms)} WHERE target = ${target} AND position = ${position}::bigint`,
    );
  }

  async remove({ target, position }: Delivery): Promise<void> {
    await rowsOf(
      this.database,
      sql`DELETE FROM public.notification_outbox WHERE target = ${target} AND position = ${position}::bigint`,
    );
  }

  /** Counts those that have been tried more than once. */
  failing(): Promise<{ target: string; count: number }[]> {
    return rowsOf(
      this.database,
      sql`SELECT target, count(*)::int FROM public.notification_outbox WHERE attempts > 1 GROUP BY target`,
    );
  }
}
