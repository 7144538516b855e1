import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { canonicalJson } from './json.js';

/** Stored hashes were made from this text, so it must never change. */
const asStored = (value) =>
  JSON.stringify(value, (_key, item) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );

it('gives the text that stored hashes were made from', () => {
  const key = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('__proto__', 'toString', '2', '10', 'a', 'B'));
  const anything = fc.anything({ key, withDate: true, withNullPrototype: true, withSparseArray: true });
  fc.assert(fc.property(anything, (value) => void expect(canonicalJson(value)).toBe(asStored(value))));
});

it('sorts keys at every depth, and keeps one that is named __proto__', () => {
  const value = JSON.parse('{"b":[{"z":1,"__proto__":{"y":1,"x":2}}],"a":null,"10":1,"2":1}');
  expect(canonicalJson(value)).toBe('{"2":1,"10":1,"a":null,"b":[{"__proto__":{"x":2,"y":1},"z":1}]}');
});
