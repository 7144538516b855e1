import { createHash } from 'node:crypto';

/** JSON with sorted keys and without undefined fields, so that equal values give equal text. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Gateways answer with HTML or nothing at all; that reads as undefined. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) as unknown;
  } catch {
    return undefined;
  }
}
