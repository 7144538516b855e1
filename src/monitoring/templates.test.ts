import { describe, expect, it } from '@jest/globals';
import { fillMatcher, formatMatcher } from './matchers.js';
import { fillQuery } from './promql.js';

describe('a name in a query', () => {
  const values = { cluster: 'a.b"\'`\\$1' };

  it.each([
    ['up{c="${cluster}"}', 'up{c="a.b\\"\'`\\\\$1"}'],
    ["up{c!='${cluster}'}", "up{c!='a.b\"\\'`\\\\$1'}"],
    ['up{c=`\\d${cluster}`}', 'up{c="\\\\da.b\\"\'`\\\\$1"}'],
    ['up{c!~ # it\'s\n "x|${cluster}"}', 'up{c!~ # it\'s\n "x|a\\\\.b\\"\'`\\\\\\\\\\\\$1"}'],
    ['up{a=~"=~", c="x\\"${cluster}"}', 'up{a=~"=~", c="x\\"a.b\\"\'`\\\\$1"}'],
  ])('is escaped for its place in %s', (query, filled) => {
    expect(fillQuery(query, values)).toBe(filled);
  });

  it('is a replacement and a regex in label_replace, whose own groups stay', () => {
    expect(
      fillQuery('label_replace(f(u{a="1",b="2"}, 1), "d", "${1}${cluster}", "s", "${cluster}")', { cluster: '$.' }),
    ).toBe('label_replace(f(u{a="1",b="2"}, 1), "d", "${1}$$.", "s", "\\\\$\\\\.")');
  });
});

describe('a name in a matcher', () => {
  it.each(['c="${cluster}"', "c = '${cluster}'", 'c=`${cluster}`', 'c=${cluster}'])('is text in %s', (matcher) => {
    expect(formatMatcher(fillMatcher(matcher, { cluster: 'a."\\\n' }))).toBe('c="a.\\"\\\\\\n"');
  });

  it('matches only itself in a regex', () => {
    expect(fillMatcher('c!~"\\d-${cluster}"', { cluster: 'a.b|c' })).toEqual({
      name: 'c',
      value: '\\d-a\\.b\\|c',
      isRegex: true,
      isEqual: false,
    });
  });
});
