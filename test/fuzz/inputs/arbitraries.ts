import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { parseAllDocuments } from 'yaml';

const EXAMPLES = new URL('../../../examples/', import.meta.url);

const exampleTexts = readdirSync(EXAMPLES)
  .filter((file) => file.endsWith('.yaml'))
  .map((file) => readFileSync(new URL(file, EXAMPLES), 'utf8'));

const textOf = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), maxLength, size: 'max' });

/** A short piece many times over and then a mismatch, which is what makes a regular expression backtrack. */
const repetitionOf = (units, length) =>
  fc
    .tuple(textOf(units, 2), textOf(units, 4), textOf(units, 2))
    .map(
      ([head, piece, tail]) => head + piece.repeat((length - head.length - tail.length) / (piece.length || 1)) + tail,
    );

const INSTANTS = [
  '0000-01-01T00:00:00+23:59',
  '9999-12-31T23:59:59Z',
  '9999-12-31T23:59:59-05:00',
  '2027-02-30T00:00:00Z',
];
const CRONS = ['0 0 31 2 *', '0 0 29 2 1#5', '* * * * *', '*/0 * * * *', '0 0 L * *', '@yearly', '9999-12-31T00:00:00'];
const WORDS = [
  '',
  ' ',
  '\0',
  '\ud800',
  '__proto__',
  'constructor',
  '0s',
  '366d',
  '24:00',
  '100%',
  'Etc/GMT-14',
  '*',
  '!',
];
const scalar = fc.constantFrom(
  ...INSTANTS,
  ...CRONS,
  ...WORDS,
  '9'.repeat(400),
  0,
  -1,
  0.5,
  1e308,
  2 ** 53,
  true,
  null,
);
const value = fc.oneof(
  { arbitrary: scalar, weight: 4 },
  fc.array(scalar, { maxLength: 2 }),
  fc.dictionary(fc.constantFrom(...WORDS), scalar, { maxKeys: 2 }),
  fc.jsonValue({ maxDepth: 2 }),
);

const pathsOf = (tree) =>
  Object.entries(typeof tree === 'object' ? (tree ?? {}) : {}).flatMap(([key, part]) => [
    [key],
    ...pathsOf(part).map((path) => [key, ...path]),
  ]);

function withValue(document, path, replacement) {
  const copy = structuredClone(document);
  path.slice(0, -1).reduce((tree, key) => tree[key], copy)[path.at(-1)] = replacement;
  return copy;
}

const TIMED = { notBefore: '2027-02-01T00:00:00Z', notAfter: '9999-12-31T23:59:59Z', window: 'patch-night' };
const examples = [
  ...exampleTexts.flatMap((text) => parseAllDocuments(text).map((document) => document.toJS())),
  { cluster: 'iks-vpc', change: { type: 'patch' }, ...TIMED },
  { cluster: 'iks-vpc', change: { type: 'patch' }, window: 'patch-night', notBefore: TIMED.notBefore },
];

/** An example with one field replaced, so that most of it stays valid and the odd value gets far. */
export const documents = fc
  .constantFrom(...examples)
  .chain((example) =>
    fc.tuple(fc.constantFrom(...pathsOf(example)), value).map(([path, odd]) => withValue(example, path, odd)),
  );

const YAML_PIECES = [...'[]{}:,-?&*!|>\'"#%@\t\n ', '---\n', '<<: ', '&a ', '*a', '!!', '\\u', '\ufeff'];

/** An example's text with a stretch replaced by YAML's symbols. */
export const files = fc
  .tuple(
    fc.constantFrom(...exampleTexts),
    fc.nat(400),
    fc.nat(10),
    fc.oneof({ arbitrary: textOf(YAML_PIECES, 5), weight: 9 }, repetitionOf(YAML_PIECES, 2000)),
  )
  .map(([text, at, cut, noise]) => text.slice(0, at % text.length) + noise + text.slice((at % text.length) + cut));

const GLOB_PIECES = [
  ...'a-*?[]{}(),|+^$!."\\/:',
  '{*,*}',
  '*?',
  '**',
  '..',
  '[:alpha:',
  '[:alpha:]',
  '(?',
  '\\\\',
  '\\1',
];
export const patterns = fc.oneof(textOf(GLOB_PIECES, 12), repetitionOf(GLOB_PIECES, 253));

const VERSION_PIECES = [...'0159.v_+- ', '1.33', '1.34', '.9', '+rke2r', '_openshift', ' --> ', '99999999999999999999'];
export const versions = fc.oneof(
  textOf(VERSION_PIECES, 4).map((rest) => `1.34${rest}`),
  textOf(VERSION_PIECES, 6),
  repetitionOf(VERSION_PIECES, 64),
);

const FLAG_PIECES = [...'01a=,<:;."%/- ', '1s', 'Mi', 'true', 'memory=', '0:', ':NoSchedule', 'constructor'];
export const flagValues = fc.oneof(textOf(FLAG_PIECES, 6), repetitionOf(FLAG_PIECES, 4096));
