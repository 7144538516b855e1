import { Injectable } from '@nestjs/common';
import { EVENT_COLUMNS, type EventRow, eventRows, rowsOf, type Sql, sql } from '../audit/event-rows.js';
import { Database } from '../platform/database/database.js';
import { rethrowAsOutage } from '../platform/store/postgres-store.js';

export type Delivery = EventRow<{ target: string; attempts: number }>;

const fromNow = (ms: number): Sql => sql`now() + ${ms}::float8 * interval '1 millisecond'`;

/** The events that each target has yet to hear of. Raw SQL locks rows and uses the database's clock, so workers can share it. */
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

  /** Takes the oldest delivery that is due. If this process dies, it is due again after `leaseMs`. */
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
    await this.database.prisma.notificationOutbox.deleteMany({ where: { target, position } }).catch(rethrowAsOutage);
  }

  /** Counts the deliveries that have been tried more than once. */
  async failing(): Promise<{ target: string; count: number }[]> {
    const groups = await this.database.prisma.notificationOutbox
      .groupBy({ by: ['target'], where: { attempts: { gt: 1 } }, _count: true })
      .catch(rethrowAsOutage);
    return groups.map(({ target, _count }) => ({ target, count: _count }));
  }
}
