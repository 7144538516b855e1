import { z } from 'zod';
import { DroverError } from '../../contract/errors.js';
import type { StoredEvent } from '../../contract/event.js';
import { LAST_INSTANT } from '../../contract/fields.js';
import { Prisma, type PrismaClient } from '../database/generated/client.js';
import {
  type Append,
  type Due,
  type Progress,
  Store,
  type Stream,
  type StreamFilter,
  type StreamQuery,
} from './store.js';

const { sql, raw, join, empty } = Prisma;

type StreamRow = Omit<Stream, 'position' | 'wakeAt'> & { position: bigint; wakeAt: Date | null };
type DueRow = { id: string; wakeAt: Date };

const HEAD = raw(
  'id, kind, position, version, hash, schema_version AS "schemaVersion", status, wake_at AS "wakeAt", nudges',
);
const COLUMNS = {
  kind: 'kind',
  status: 'status',
  ticket: 'ticket',
  parent: 'parent',
  awaits: 'awaits',
  fingerprint: 'fingerprint',
} as const;

const toStream = (row: StreamRow): Stream => ({
  ...row,
  position: Number(row.position),
  wakeAt: row.wakeAt?.getTime() ?? null,
});
const toDue = ({ id, wakeAt }: DueRow): Due => ({ id, wakeAt: wakeAt.getTime() });
// An instant is sent as text, so that neither the host's nor the server's time zone affects it. PostgreSQL cannot read
// JavaScript's text for a year past 9999, so a later wake-up is set for the end of that year.
const instant = (ms: number | null): Prisma.Sql =>
  sql`${ms === null ? null : new Date(Math.min(ms, LAST_INSTANT)).toISOString()}::timestamptz`;

function where(filter: StreamFilter): Prisma.Sql {
  const tests = Object.entries(COLUMNS).flatMap(([key, column]) => {
    const value = filter[key as keyof typeof COLUMNS];
    return value === undefined ? [] : [sql`${raw(column)} = ${value}`];
  });
  if (filter.ended !== undefined) tests.push(raw(filter.ended ? 'ended' : 'NOT ended'));
  // Processes of release 0.1.0 write a key to the stream's own column only.
  if (filter.idempotencyKey !== undefined)
    tests.push(sql`id = COALESCE(
      (SELECT id FROM public.streams WHERE idempotency_key = ${filter.idempotencyKey}),
      (SELECT stream_id FROM public.idempotency_keys WHERE key = ${filter.idempotencyKey}))`);
  if (filter.ids) tests.push(sql`id = ANY(${filter.ids}::text[])`);
  if (filter.idPrefix) tests.push(sql`id LIKE ${`${filter.idPrefix.replace(/[\\%_]/g, '\\$&')}%`}`);
  // With plain equality the index also gives the order.
  if (filter.clusters?.length === 1) tests.push(sql`cluster = ${filter.clusters[0]}`);
  else if (filter.clusters) tests.push(sql`cluster = ANY(${filter.clusters}::text[])`);
  return join([raw('TRUE'), ...tests], ' AND ');
}

const nextWake = (readNudges: number, wakeAt: number | null): Prisma.Sql =>
  sql`CASE WHEN nudges = ${readNudges} THEN ${instant(wakeAt)} ELSE LEAST(wake_at, ${instant(wakeAt)}) END`;

function writeStream({ id, kind, read, events, hash, schemaVersion, state, index, wakeAt }: Append): Prisma.Sql {
  const columns = raw(
    'version, hash, schema_version, state, status, ended, cluster, tenure, ticket, parent, awaits, fingerprint, idempotency_key',
  );
  const { status, ended, cluster, tenure, ticket, parent, awaits, fingerprint, idempotencyKey } = index;
  const values = join([
    read.version + events.length,
    hash,
    schemaVersion,
    sql`${JSON.stringify(state)}::json`,
    ...[status, ended, cluster, tenure, ticket, parent, awaits, fingerprint, idempotencyKey].map(
      (value) => value ?? null,
    ),
  ]);
  return read.version === 0
    ? sql`INSERT INTO public.streams (id, kind, wake_at, ${columns}) VALUES (${id}, ${kind}, ${instant(wakeAt)}, ${values})
          ON CONFLICT DO NOTHING`
    : sql`UPDATE public.streams SET (${columns}) = (${values}), wake_at = ${nextWake(read.nudges, wakeAt)}
          WHERE id = ${id} AND version = ${read.version}`;
}

/** A new stream's key goes into the table of all keys too, whose primary key settles a race with `addIdempotencyKey`. */
const claimKey = ({ read, index: { idempotencyKey } }: Append): Prisma.Sql =>
  read.version === 0 && idempotencyKey !== undefined
    ? sql`keyed AS (INSERT INTO public.idempotency_keys (key, stream_id) SELECT ${idempotencyKey}, id FROM stream),`
    : empty;

/** How Prisma reports that a statement broke one of the rules of `StreamIndex`, which means that another writer came first. */
const lostRace = z.object({
  meta: z.object({
    driverAdapterError: z.object({
      cause: z.object({ kind: z.literal('UniqueConstraintViolation'), table: z.enum(['streams', 'idempotency_keys']) }),
    }),
  }),
});

/**
 * Raw SQL is used where one statement has to compare and write atomically, where a filter is shared with such a statement,
 * and on the path of every reconcile, which has to be fast and independent of the session's time zone.
 */
export class PostgresStore extends Store {
  constructor(private readonly prisma: PrismaClient) {
    super();
  }

  private async query<Row>(statement: Prisma.Sql): Promise<Row[]> {
    try {
      return await this.prisma.$queryRaw<Row[]>(statement);
    } catch (error) {
      if (lostRace.safeParse(error).success) return [];
      throw databaseUnavailable(error);
    }
  }

  async load(id: string): Promise<Stream | undefined> {
    const [row] = await this.query<StreamRow>(sql`SELECT ${HEAD}, state FROM public.streams WHERE id = ${id}`);
    return row && toStream(row);
  }

  async find({ newestFirst, cursor, limit, ...filter }: StreamQuery): Promise<Stream[]> {
    const past = cursor === undefined ? empty : sql`AND position ${raw(newestFirst ? '<' : '>')} ${cursor}`;
    const rows = await this.query<StreamRow>(sql`
      SELECT ${HEAD}, state FROM public.streams WHERE ${where(filter)} ${past}
      ORDER BY position ${raw(newestFirst ? 'DESC' : 'ASC')} LIMIT ${limit ?? null}`);
    return rows.map(toStream);
  }

  async lastLockHolders(clusters: string[]): Promise<Stream[]> {
    const rows = await this.query<StreamRow>(sql`
      SELECT last.* FROM unnest(${clusters}::text[]) AS wanted(key), LATERAL (
        SELECT ${HEAD}, state FROM public.streams WHERE cluster = wanted.key AND tenure IS NOT NULL ORDER BY tenure DESC LIMIT 1
      ) last`);
    return rows.map(toStream);
  }

  async newestByCluster(kind: string): Promise<Stream[]> {
    const rows = await this.query<StreamRow>(sql`
      SELECT ${HEAD}, state FROM public.streams
      WHERE position IN (SELECT max(position) FROM public.streams WHERE kind = ${kind} GROUP BY cluster)`);
    return rows.map(toStream);
  }

  async events(id: string, afterSequence = 0, limit?: number): Promise<StoredEvent[]> {
    const rows = await this.prisma.event
      .findMany({ where: { streamId: id, sequence: { gt: afterSequence } }, orderBy: { sequence: 'asc' }, take: limit })
      .catch(rethrowAsOutage);
    return rows.map(toStoredEvent);
  }

  progress(ids: string[]): Promise<Progress[]> {
    return this.query(sql`SELECT id, version, ended FROM public.streams WHERE id = ANY(${ids}::text[])`);
  }

  async addIdempotencyKey(id: string, key: string): Promise<boolean> {
    const added = await this.query(sql`
      INSERT INTO public.idempotency_keys (key, stream_id)
      SELECT ${key}, ${id} WHERE NOT EXISTS (SELECT FROM public.streams WHERE idempotency_key = ${key})
      ON CONFLICT DO NOTHING RETURNING key`);
    return added.length > 0;
  }

  async append(append: Append): Promise<Stream | undefined> {
    const column = (pick: (event: StoredEvent) => string | number): string[] =>
      append.events.map((event) => String(pick(event)));
    const [row] = await this.query<StreamRow>(sql`
      WITH stream AS (${writeStream(append)} RETURNING ${HEAD}), ${claimKey(append)}
      appended AS (
        INSERT INTO public.events (stream_id, sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash)
        SELECT stream.id, e.sequence::int, e.type, e.schema_version::int, e.at::timestamptz, e.actor_type, e.actor_name,
               e.data::json, e.previous_hash, e.hash
        FROM stream, unnest(
          ${column((e) => e.sequence)}::text[], ${column((e) => e.type)}::text[], ${column((e) => e.schemaVersion)}::text[],
          ${column((e) => e.at)}::text[], ${column((e) => e.actor.type)}::text[], ${column((e) => e.actor.name)}::text[],
          ${column((e) => JSON.stringify(e.data))}::text[], ${column((e) => e.previousHash)}::text[], ${column((e) => e.hash)}::text[]
        ) AS e(sequence, type, schema_version, at, actor_type, actor_name, data, previous_hash, hash)
      )
      SELECT * FROM stream`);
    return row && toStream({ ...row, state: append.state });
  }

  async reschedule(
    read: Pick<Stream, 'id' | 'version' | 'nudges'>,
    wakeAt: number | null,
  ): Promise<number | null | undefined> {
    const [row] = await this.query<{ wakeAt: Date | null }>(sql`
      UPDATE public.streams SET wake_at = ${nextWake(read.nudges, wakeAt)}
      WHERE id = ${read.id} AND version = ${read.version} RETURNING wake_at AS "wakeAt"`);
    return row && (row.wakeAt?.getTime() ?? null);
  }

  async wake(filter: StreamFilter, at: number): Promise<Due[]> {
    // Locking in one order keeps two overlapping wake-ups from deadlocking.
    const rows = await this.query<DueRow>(sql`
      UPDATE public.streams SET nudges = nudges + 1, wake_at = LEAST(wake_at, ${instant(at)})
      WHERE id IN (SELECT id FROM public.streams WHERE ${where({ ...filter, ended: false })} ORDER BY id FOR NO KEY UPDATE)
      RETURNING id, wake_at AS "wakeAt"`);
    return rows.map(toDue);
  }

  async quarantine(id: string, wakeAt: number): Promise<void> {
    await this.prisma.stream
      .updateMany({ where: { id }, data: { status: 'halted', wakeAt: new Date(wakeAt) } })
      .catch(rethrowAsOutage);
  }

  async book(key: string, from: number, lengthMs: number, latest: number): Promise<number | undefined> {
    const [row] = await this.query<{ until: number }>(sql`
      INSERT INTO public.turns AS turns (key, booked_until) VALUES (${key}, ${from + lengthMs})
      ON CONFLICT (key) DO UPDATE SET booked_until = GREATEST(turns.booked_until, ${from}) + ${lengthMs}
      WHERE turns.booked_until <= ${latest} RETURNING booked_until AS until`);
    return row && row.until - lengthMs;
  }

  async readMemo(key: string, knownAt = -1): Promise<unknown> {
    const row = await this.prisma.memo.findUnique({ where: { key, at: { not: knownAt } } }).catch(rethrowAsOutage);
    return row?.value;
  }

  async writeMemo(key: string, at: number, value: object): Promise<void> {
    await this.query(sql`
      INSERT INTO public.memos (key, at, value) VALUES (${key}, ${at}, ${JSON.stringify(value)}::json)
      ON CONFLICT (key) DO UPDATE SET at = EXCLUDED.at, value = EXCLUDED.value`);
  }

  async due(before: number, limit: number): Promise<Due[]> {
    const rows = await this.query<DueRow>(sql`
      SELECT id, wake_at AS "wakeAt" FROM public.streams WHERE wake_at <= ${instant(before)} ORDER BY wake_at LIMIT ${limit}`);
    return rows.map(toDue);
  }
}

export function toStoredEvent(row: Prisma.EventModel): StoredEvent {
  const { streamId, sequence, type, schemaVersion, previousHash, hash } = row;
  const actor = { type: row.actorType, name: row.actorName };
  return {
    streamId,
    sequence,
    type,
    schemaVersion,
    at: row.at.toISOString(),
    actor,
    data: row.data as StoredEvent['data'],
    previousHash,
    hash,
  };
}

export function rethrowAsOutage(cause: unknown): never {
  throw databaseUnavailable(cause);
}

export function databaseUnavailable(cause: unknown): DroverError {
  const message = 'The database did not answer. Try again; if this lasts, check PostgreSQL and DATABASE_URL.';
  return Object.assign(new DroverError('unavailable', 'DATABASE_UNAVAILABLE', message), { cause });
}
