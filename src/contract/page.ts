import { z } from 'zod';
import { optional } from './fields.js';

export const LARGEST_PAGE = 500;

export const pageFields = {
  limit: z.coerce.number().int().min(1).max(LARGEST_PAGE).default(100).describe('The most items in one page.'),
  cursor: optional(z.string().regex(/^\d{1,15}$/, 'Is not a cursor. Pass the "next" of the page before.')).describe(
    'The `next` of the page before.',
  ),
};
export interface PageQuery {
  limit: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const pageOf = (item: z.ZodType): z.ZodType => z.object({ items: z.array(item), next: z.string().nullable() });

/** Makes a page from rows that were fetched with one extra, which tells whether another page follows. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  cursorOf: (row: Row) => number,
  present: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(present), next: last === undefined ? null : String(cursorOf(last)) };
}

/** Cuts a page from a list that is already in memory. */
export function slicePage<Item>(all: Item[], { limit, cursor }: PageQuery): Page<Item> {
  const end = Number(cursor ?? 0) + limit;
  return { items: all.slice(end - limit, end), next: end < all.length ? String(end) : null };
}
