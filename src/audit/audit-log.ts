import { Injectable } from '@nestjs/common';
import { type Caller, hasRole } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import type { StoredEvent } from '../contract/event.js';
import { type Page, type PageQuery, toPage } from '../contract/page.js';
import { Database } from '../platform/database/database.js';
import { matchesCluster, mayReach } from '../platform/patterns.js';
import { EVENT_COLUMNS, type EventRow, eventRows, rowsOf, type Sql, sql } from './event-rows.js';

const BATCH = 1000;

export interface AuditFilter {
  from?: string;
  to?: string;
  cluster?: string;
  actor?: string;
  ticket?: string;
  streamId?: string;
  type?: string;
}

/** An event, with the cluster's name and the ticket of its stream. */
export interface Entry {
  event: StoredEvent;
  cluster: string | undefined;
  ticket: string | null;
}

type Row = EventRow<{ cluster: string | null; ticket: string | null }>;
type KnownClusters = Map<string, ClusterRef>;

// PostgreSQL refuses the year 0 and some offsets that RFC 3339 allows.
const instant = (text: string): Sql => sql`to_timestamp(${Date.parse(text)}::float8 / 1000)`;

function conditions(filter: AuditFilter, caller: Caller, known: KnownClusters): Sql {
  const { from, to, cluster, actor, ticket, streamId, type } = filter;
  const keys = [...known]
    .filter(([, ref]) => mayReach(caller, ref) && (!cluster || matchesCluster([cluster], ref)))
    .map(([key]) => key);
  const tests = [
    from && sql`e.at >= ${instant(from)}`,
    to && sql`e.at < ${instant(to)}`,
    actor && sql`e.actor_name = ${actor}`,
    ticket && sql`s.ticket = ${ticket}`,
    streamId && sql`e.stream_id = ${streamId}`,
    type && sql`e.type = ${type}`,
    (cluster ?? caller.clusters) && sql`s.cluster = ANY(${keys}::text[])`,
    !hasRole(caller, 'admin') && sql`s.kind <> 'token'`,
  ];
  return tests.reduce<Sql>((all, test) => (test ? sql`${all} AND ${test}` : all), sql`TRUE`);
}

/** The events of every stream that a caller may see, oldest first. It asks no provider. */
@Injectable()
export class AuditLog {
  constructor(private readonly database: Database) {}

  async page(filter: AuditFilter, { limit, cursor }: PageQuery, caller: Caller): Promise<Page<StoredEvent>> {
    const known = (filter.cluster ?? caller.clusters) ? await this.knownClusters() : new Map<string, ClusterRef>();
    const rows = await this.rows(conditions(filter, caller, known), Number(cursor ?? 0), limit + 1);
    return toPage(
      rows,
      limit,
      ({ position }) => position,
      ({ event }) => event,
    );
  }

  /** Yields every matching event in batches, and at least one batch. */
  async *batches(filter: AuditFilter, caller: Caller): AsyncGenerator<Entry[]> {
    const known = await this.knownClusters();
    const where = conditions(filter, caller, known);
    for (let after: number | undefined = 0; after !== undefined;) {
      const rows: Row[] = await this.rows(where, after, BATCH);
      yield rows.map(({ event, cluster, ticket }) => ({ event, ticket, cluster: known.get(cluster ?? '')?.name }));
      after = rows[BATCH - 1]?.position;
    }
  }

  private rows(where: Sql, after: number, limit: number): Promise<Row[]> {
    return eventRows(
      this.database,
      sql`SELECT ${EVENT_COLUMNS}, s.cluster, s.ticket FROM public.events e JOIN public.streams s ON s.id = e.stream_id
          WHERE e.position > ${after}::bigint AND ${where} ORDER BY e.position LIMIT ${limit}`,
    );
  }

  /** Gives each cluster by its key, with the name that it had at its latest upgrade. */
  private async knownClusters(): Promise<KnownClusters> {
    const rows = await rowsOf<{ key: string; data: { cluster: ClusterRef } }>(
      this.database,
      sql`SELECT latest.cluster AS key, e.data FROM (
            SELECT DISTINCT ON (cluster) cluster, id FROM public.streams WHERE kind = 'upgrade' ORDER BY cluster DESC, position DESC
          ) latest JOIN public.events e ON e.stream_id = latest.id AND e.sequence = 1`,
    );
    return new Map(rows.map(({ key, data }) => [key, data.cluster]));
  }
}
