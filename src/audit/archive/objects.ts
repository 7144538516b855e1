import { sha256 } from '../../platform/json.js';
import type { EventRow } from '../event-rows.js';
import { jsonLines } from '../formats/lines.js';

export const PREFIX = 'events/';

const digestOf = (body: string): string => sha256(body).slice(0, 32);

/** The key ends in a digest of the content, so no upload replaces other events, even after a restore from backup. */
export function objectOf(rows: [EventRow, ...EventRow[]]): { key: string; body: string } {
  const body = jsonLines(rows.map(({ event }) => event));
  const [{ position, event }] = rows;
  const day = event.at.slice(0, 10).replaceAll('-', '/');
  return { key: `${PREFIX}${day}/${String(position).padStart(12, '0')}-${digestOf(body)}.jsonl`, body };
}

export const isAsWritten = (key: string, body: string): boolean => key.endsWith(`-${digestOf(body)}.jsonl`);
