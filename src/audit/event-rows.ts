import type { StoredEvent } from '../contract/event.js';
import type { Database } from '../platform/database/database.js';
import { Prisma } from '../platform/database/generated/client.js';
import { rethrowAsOutage, toStoredEvent } from '../platform/store/postgres-store.js';

export const { sql } = Prisma;
export type Sql = Prisma.Sql;

/** A statement that selects these has to name `public.events` as `e`. */
export const EVENT_COLUMNS = Prisma.raw(`e.position, e.stream_id AS "streamId", e.sequence, e.type,
  e.schema_version AS "schemaVersion", e.at, e.actor_type AS "actorType", e.actor_name AS "actorName", e.data,
  e.previous_hash AS "previousHash", e.hash`);

export const rowsOf = <Row>({ prisma }: Database, statement: Sql): Promise<Row[]> =>
  prisma.$queryRaw<Row[]>(statement).catch(rethrowAsOutage);

export type EventRow<Extra = object> = Extra & { position: number; event: StoredEvent };

/** Runs a statement that selects `EVENT_COLUMNS`, and perhaps more. */
export async function eventRows<Extra = object>(database: Database, statement: Sql): Promise<EventRow<Extra>[]> {
  const rows = await rowsOf<Prisma.EventModel & Extra>(database, statement);
  return rows.map((row) => ({ ...row, position: Number(row.position), event: toStoredEvent(row) }));
}
