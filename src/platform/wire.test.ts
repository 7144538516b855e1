import { describe, expect, it } from '@jest/globals';
import { count, faultIn, text, textMap, verbatim, wire, wireWithNulls } from './wire.js';

describe('the schema of an answer', () => {
  const fields = { name: text, labels: textMap };

  it('reads null as absent, and keeps the fields that it does not name', () => {
    const answer = { name: null, labels: { tier: 'web', gone: null }, other: null };
    expect(wire(fields).parse(answer)).toStrictEqual({ labels: { tier: 'web' }, other: null });
  });

  it.each([{}, { name: null }, { labels: {} }, { name: '', other: { deep: null } }])(
    'leaves %j as it is where it will be written back',
    (answer) => {
      expect(wireWithNulls(fields).parse(answer)).toStrictEqual(answer);
      expect(verbatim(wire(fields)).parse(structuredClone(answer))).toStrictEqual(answer);
    },
  );

  it('names the place of a fault, and not its value', () => {
    const { error } = wire({ user: wire({ id: count }) }).safeParse({ user: { id: 'secret' } });
    expect(faultIn(error)).toBe('user.id: expected number, received string');
  });

  it('refuses a count that would exhaust the memory', () => {
    expect(count.safeParse(2 ** 31).success).toBe(false);
  });
});
