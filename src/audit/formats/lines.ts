import type { StoredEvent } from '../../contract/event.js';
import { csv } from '../../platform/tables.js';
import { visible } from '../../platform/visible.js';
import type { Entry } from '../audit-log.js';

export const jsonLines = (events: StoredEvent[]): string =>
  events.map((event) => `${visible(JSON.stringify(event))}\n`).join('');

/** What a person gave as the reason for this event, if anything. */
export function reasonOf({ actor, data }: StoredEvent): string {
  const { intent } = (data.document ?? data) as { intent?: object };
  const { reason } = (intent ?? data) as { reason?: unknown };
  return actor.type !== 'system' && typeof reason === 'string' ? reason : '';
}

const COLUMNS: Record<string, (entry: Entry) => string> = {
  at: ({ event }) => event.at,
  streamId: ({ event }) => event.streamId,
  sequence: ({ event }) => String(event.sequence),
  type: ({ event }) => event.type,
  actorType: ({ event }) => event.actor.type,
  actorName: ({ event }) => event.actor.name,
  cluster: ({ cluster }) => cluster ?? '',
  ticket: ({ ticket }) => ticket ?? '',
  reason: ({ event }) => reasonOf(event),
  data: ({ event }) => JSON.stringify(event.data),
  hash: ({ event }) => event.hash,
};

export function csvLines(entries: Entry[], withHeader: boolean): string {
  const rows = entries.map((entry) => Object.values(COLUMNS).map((read) => read(entry)));
  return csv(withHeader ? [Object.keys(COLUMNS), ...rows] : rows);
}
