import { hash } from 'node:crypto';

function withSortedKeys(value: unknown): unknown {
  if (typeof value !== 'object' || !value || value instanceof Date) return value;
  if (Array.isArray(value)) return value.map(withSortedKeys);
  let sorted: Record<string, unknown> = {};
  for (const key of Object.keys(value).sort()) {
    const field = withSortedKeys(Reflect.get(value, key));
    // Assigning to this key would set the prototype.
    if (key === '__proto__') sorted = { ...sorted, [key]: field };
    else sorted[key] = field;
  }
  return sorted;
}

/** JSON with sorted keys and without undefined fields, so that equal values give equal text. */
export const canonicalJson = (value: unknown): string => JSON.stringify(withSortedKeys(value));

export const sha256 = (text: string): string => hash('sha256', text);

/** Gateways answer with HTML or nothing at all; that reads as undefined. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) as unknown;
  } catch {
    return undefined;
  }
}
