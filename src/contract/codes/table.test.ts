import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import type { Entry } from './entry.js';
import { explain } from './explain.js';
import { SUBJECTS } from './table.js';
import { isOverride, RISKS } from '../intent.js';

const entries = Object.values(SUBJECTS).flatMap((subject) => Object.entries<Entry>(subject));
const codes = entries.map(([code]) => code);
const source = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .filter(
    (file) => file.endsWith('.ts') && !/^(simulator|web|reference|contract\/codes)\/|generated|\.test\./.test(file),
  )
  .map((file) => readFileSync(`src/${file}`, 'utf8'))
  .join('\n');
const quoted = (text: string): string[] => text.match(/(?<=')[A-Z][A-Z_]+(?=')/g) ?? [];

describe('the table of codes', () => {
  it('has each code once', () => {
    expect(codes.filter((code, index) => codes.indexOf(code) !== index)).toEqual([]);
  });

  // The compiler cannot check a code that is written straight into a stored type, where it is any string.
  it('has every code that the source writes into an object', () => {
    const written = quoted((source.match(/\b(code|reason): .*/g) ?? []).join('\n'));
    expect(written).toEqual(expect.arrayContaining(['STEP_TIMEOUT', 'QUEUED', 'MIXED_VERSIONS']));
    expect(written.filter((code) => !codes.includes(code))).toEqual([]);
  });

  it('has no code that nothing raises', () => {
    const raised = new Set([...quoted(source), 'UNKNOWN_CODE']);
    expect(codes.filter((code) => !raised.has(code))).toEqual([]);
  });

  it('calls a risk exactly those blockers that an intent can accept', () => {
    const risks = entries.filter(([, { kinds }]) => kinds.includes('risk')).map(([code]) => code);
    expect(risks.sort()).toEqual(RISKS.filter((risk) => !isOverride(risk)).sort());
  });
});

describe('explain', () => {
  it('finds a code in any letter case', () => {
    expect(explain('Drain_blocked', 'invalid')).toMatchObject({ code: 'DRAIN_BLOCKED', kinds: ['halt'] });
  });

  it.each([
    { given: 'drain-bloked', advice: 'Did you mean DRAIN_BLOCKED?' },
    { given: 'constructor', advice: 'docs/reference/codes.md lists them all.' },
  ])('refuses $given', ({ given, advice }) => {
    expect(() => explain(given, 'invalid')).toThrow(`There is no code "${given}". ${advice}`);
  });
});
