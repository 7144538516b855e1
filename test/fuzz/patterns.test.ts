import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import picomatch from 'picomatch';
import { compileGlob } from '../../src/platform/glob.js';

/** Release 0.1.0 matched like this, and what it stored has to keep its meaning. */
const released = (pattern) => picomatch.makeRe(pattern, { bash: true, dot: true, nonegate: true, noextglob: true });

const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });

function compare(patterns, names) {
  const seen = { matches: 0, misses: 0 };
  const property = fc.property(patterns, fc.array(names, { minLength: 20, maxLength: 20 }), (pattern, some) => {
    const [matches, expected] = [compileGlob(pattern), released(pattern)];
    const differing = [pattern, ...some].filter((name) => {
      seen[expected.test(name) ? 'matches' : 'misses'] += 1;
      return matches(name) !== expected.test(name);
    });
    expect({ pattern, differing }).toEqual({ pattern, differing: [] });
  });
  fc.assert(property, { seed: 7420, numRuns: 3000 });
  return seen;
}

it('matches globs, braces and classes as the release did', () => {
  const plain = ['a', 'b', '1', '-', '.', '/', ':a', '*', '*', '**', '?', '\\*', '{1..3}', '{a..c}', '(a|b)', '(?!a)'];
  const classes = ['[ab]', '[a-c]', '[^a]', '[!a]', '[0-9]+', '[[:digit:]]', '[]a]', '[a-]'];
  const joined = (part) => fc.array(part, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
  const braces = (part) => fc.array(fc.oneof(joined(part), fc.constant('')), { maxLength: 3 }).map((all) => `{${all}}`);
  const flat = fc.constantFrom(...plain, ...classes);
  const seen = compare(joined(fc.oneof(flat, flat, braces(fc.oneof(flat, braces(flat))))), textOf('aab12-./:', 5));
  expect(Math.min(seen.matches, seen.misses)).toBeGreaterThan(3000);
});

it('reads stray and unbalanced symbols as the release did', () => {
  // The release hung on patterns that end in four backslashes.
  const patterns = textOf('aab**??[]{}(),|+^$!."\\/-', 8).filter((pattern) => !pattern.endsWith('\\\\\\\\'));
  expect(compare(patterns, textOf('aaabb[]{},|+./-', 3)).matches).toBeGreaterThan(1000);
});
