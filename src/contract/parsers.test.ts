import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { selects } from '../kubernetes/objects.js';
import { matchesCluster } from '../platform/patterns.js';
import { parseVersionField } from '../providers/ibm/version.js';
import { compareVersions } from '../providers/kit/versions.js';
import { formatDuration, parseDuration } from './duration.js';
import { DroverError } from './errors.js';
import { intentSchema } from './intent.js';
import { validate } from './validate.js';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 7420, numRuns: 1000 });
const noise = (alphabet) => fc.string({ unit: fc.constantFrom(...alphabet), maxLength: 16 });

describe('durations', () => {
  it('read back as they are written', () => {
    check(fc.nat(400 * 86_400_000), (ms) => expect(parseDuration(formatDuration(ms))).toBe(ms));
  });

  it('are refused, or else the sum of their parts', () => {
    const unitMs = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
    check(noise('0123456789dhms. -'), (text) => {
      const parts = [...text.matchAll(/(\d+)(ms|[dhms])/g)];
      const whole = text !== '' && parts.map(([part]) => part).join('') === text;
      expect([
        undefined,
        ...(whole ? [parts.reduce((sum, [, count, unit]) => sum + count * unitMs[unit], 0)] : []),
      ]).toContain(parseDuration(text));
    });
  });
});

describe('IBM versions', () => {
  const parts = fc.tuple(fc.nat(9), fc.nat(120), fc.nat(120), fc.nat(9999));
  const write = ([major, minor, patch, pack], suffix = '') => `${major}.${minor}.${patch}_${pack}${suffix}`;

  it('give what runs now in every pending form', () => {
    const forms = fc.constantFrom('A', 'A (pending)', 'A --> B', 'A --> B (pending)');
    check(parts, parts, forms, fc.constantFrom('', '_openshift'), (a, b, form, suffix) => {
      const field = form.replace('A', write(a, suffix)).replace('B', write(b, suffix));
      expect(parseVersionField(field)).toMatchObject({
        running: { text: write(a, suffix), minor: a[1], fixPack: a[3] },
        pending: form !== 'A',
      });
    });
  });

  it('are ordered by number, not as text', () => {
    check(parts, parts, (a, b) => {
      const expected = a.map((part, index) => part - b[index]).find((gap) => gap !== 0) ?? 0;
      expect(Math.sign(compareVersions(write(a), write(b)))).toBe(Math.sign(expected));
    });
  });
});

describe('selectors', () => {
  const word = fc.constantFrom('a', 'b', '', 'constructor');

  it('match with an operator exactly when they do not with its opposite', () => {
    check(fc.dictionary(word, word), word, fc.array(word), (labels, key, values) => {
      const matches = (operator) => selects({ matchExpressions: [{ key, operator, values }] }, labels);
      expect(matches('In')).toBe(!matches('NotIn'));
      expect(matches('Exists')).toBe(!matches('DoesNotExist'));
    });
  });

  it('never match a cluster that they also leave out', () => {
    check(noise('ab-*?![]{},\\(|'), noise('ab-'), (pattern, name) => {
      const glob = pattern.replace(/^!+/, '');
      expect(matchesCluster([glob, `!${glob}`], { id: 'id', name, provider: 'iks', connection: 'ibm' })).toBe(false);
    });
  });
});

it('takes any JSON as an intent, or refuses it with a pointer', () => {
  const field = fc.constantFrom('change', 'pools', 'rollout', 'notBefore', 'accept', 'reason', 'cluster');
  check(field, fc.jsonValue(), (name, value) => {
    try {
      expect(validate(intentSchema, { cluster: 'a', change: { type: 'patch' }, [name]: value }).change).toBeDefined();
    } catch (error) {
      expect(error).toBeInstanceOf(DroverError);
      expect(error.details.errors[0].pointer).toContain(name);
    }
  });
});
