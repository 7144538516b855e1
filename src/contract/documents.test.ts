import { describe, expect, it } from '@jest/globals';
import { parseDocumentFile } from '../cli/document-file.js';
import { readDocuments } from './documents.js';
import { intentSchema } from './intent.js';

const bodies = (content) => parseDocumentFile(Buffer.from(content), 'f.yaml').map(({ body }) => body);
const intentOf = (content) => intentSchema.parse(bodies(content)[0]);

const CLEAN = 'cluster: prod\nchange:\n  type: kubernetes-version\n  version: "1.40"\nreason: Größe\n';
const INTENT = { cluster: 'prod', change: { type: 'kubernetes-version', version: '1.40' }, reason: 'Größe' };
const PATCH = 'cluster: prod\nchange: { type: patch }\n';

describe('these read the same as a clean file', () => {
  it.each([
    ['a bare version', CLEAN.replace('"1.40"', '1.40')],
    ['a leading v', CLEAN.replace('"1.40"', 'v1.40')],
    ['a byte-order mark', `\ufeff${CLEAN}`],
    ['UTF-16 LE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
    ['UTF-16 BE', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16()],
    ['UTF-16 LE with no byte-order mark', Buffer.from(CLEAN, 'utf16le')],
    ['UTF-16 BE with no byte-order mark', Buffer.from(CLEAN, 'utf16le').swap16()],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['CR', CLEAN.replaceAll('\n', '\r')],
    ['comments and empty documents', `# one\n---\n---\n${CLEAN.replace('prod', 'prod # two')}---\n# three\n`],
    ['joined files', `\ufeff# one\n---\n\ufeff${CLEAN}`],
    ['YAML 1.1', `%YAML 1.1\n---\n${CLEAN.replace('"1.40"', '1.40')}`],
    ['flow style', '{cluster: prod, change: {type: kubernetes-version, version: 1.40}, reason: Größe}'],
    ['JSON with tabs', JSON.stringify(INTENT, null, '\t')],
  ])('%s', (_, content) => {
    expect(bodies(content).map((body) => intentSchema.parse(body))).toEqual([INTENT]);
  });
});

describe('a bare scalar', () => {
  it('keeps its text where text is meant, and is a number where a number is', () => {
    const content =
      'cluster: 007\nchange: {type: patch, atLeast: 1.40}\npools: [1e3, true, 0x1F]\nticket: 12345678901234567890\nrollout: {retries: 03}';
    expect(intentOf(content)).toEqual({
      cluster: '007',
      change: { type: 'patch', atLeast: '1.40' },
      pools: ['1e3', 'true', '0x1F'],
      ticket: '12345678901234567890',
      rollout: { retries: 3 },
    });
  });

  it('keeps its text in kubelet flags and labels, as a key too', () => {
    const flags = intentOf('cluster: a\nchange: {type: kubelet-args, set: {a: 1.10, b: 010, c: 1.5, d: false}}');
    expect(flags.change.set).toEqual(['a=1.10', 'b=010', 'c=1.5', 'd=false']);
    const labels = intentOf('cluster: a\nchange: {type: node-metadata, labels: {set: {010: 1.10, b: True}}}');
    expect(labels.change.labels.set).toEqual({ '010': '1.10', b: 'True' });
  });

  it('keeps times and dates, and versions inside a wave', () => {
    const [window, campaign] = bodies(
      'kind: Window\nname: 2027\ntimezone: UTC\nstart: 22:00\nend: 04:00\nevery: {weeks: 2, from: 2027-01-09}\n---\n' +
        'kind: Campaign\nname: c\nwaves: [{name: 1, clusters: [a], concurrency: 2, intent: {change: {type: kubernetes-version, version: 1.40}}}]',
    );
    expect(window).toMatchObject({
      name: '2027',
      start: '22:00',
      end: '04:00',
      every: { weeks: 2, from: '2027-01-09' },
    });
    expect(campaign.waves[0]).toMatchObject({ name: '1', concurrency: 2, intent: { change: { version: '1.40' } } });
  });

  it('loses nothing where no schema is known', () => {
    const [{ value }] = readDocuments(Buffer.from('{a: 3, b: 0.5, c: 1.10, d: true, e: ~}'), 'f');
    expect(value).toEqual({ a: 3, b: 0.5, c: '1.10', d: true, e: null });
  });
});

it('reads a YAML timestamp as an instant, and leaves other text that looks like one', () => {
  const at = '2027-01-09 02:00:00+01:00';
  expect(intentOf(`${PATCH}notBefore: ${at}\nreason: ${at}`)).toMatchObject({
    notBefore: '2027-01-09T02:00:00+01:00',
    reason: at,
  });
});

it('follows anchors and merge keys, and lets a field override a merged one', () => {
  const [{ waves }] = bodies(
    'kind: Campaign\nname: c\nintent: {change: {type: patch}}\nwaves:\n- &w {name: a, clusters: [a], soak: 1h}\n- {name: b, <<: *w}',
  );
  expect(waves[1]).toEqual({ name: 'b', clusters: ['a'], soak: '1h' });
});

const tenfold = (merge) =>
  Array.from({ length: 12 }, (_, level) => {
    const list = `[${Array(10).fill(`*a${level}`)}]`;
    return `a${level + 1}: &a${level + 1} ${merge ? `{<<: ${list}}` : list}`;
  }).join('\n');

it.each([
  [
    '{"cluster": "a",\n"change": {"type": "kubernetes-version", "version": 1.40}}',
    /f.yaml:2: change.version: .*ambiguous/,
  ],
  [`${PATCH}---\n${PATCH}pool: [a]`, 'f.yaml:6: pool: Unknown field "pool". Did you mean "pools"?'],
  [`${PATCH}pools:\n  - a\n  - [b]`, 'f.yaml:5: pools.1: Must be text'],
  ['\n\ncluster: a\nchange:\n  type: kubernetes-version', 'f.yaml:4: change.version: Is required'],
  ['cluster: a\n---\nchange: {type: patch}', /f.yaml:1: change: .*\nf.yaml:3: cluster: Is required/],
  ['kind: Windwo', 'f.yaml:1: kind: "Windwo" is not allowed. Did you mean "Window"?'],
  ['kind: Freeze\nreason: x', 'f.yaml:1: name: Is required'],
  [
    'kind: Freeze\nname: a\nreason: x\n---\nkind: Freeze\nname: a\nreason: y',
    'f.yaml:6: Freeze "a" is already defined',
  ],
  [`${PATCH}${PATCH}`, 'f.yaml:3: The field "cluster" is given twice'],
  [`${PATCH}__proto__: {ticket: a}`, 'f.yaml:3: __proto__: Unknown field'],
  [`${PATCH}pools: [a, !b ]`, 'f.yaml:3: YAML reads "!b" as a tag'],
  [`${PATCH}pools: [*-prod]`, 'f.yaml:3: YAML reads "*-prod" as an alias'],
  [`${PATCH}ticket: {{ ticket }}`, 'f.yaml:3: A field name must be plain text'],
  ['cluster: a\nchange:\n\ttype: patch', 'f.yaml:3: Tabs are not allowed'],
  [Buffer.from(CLEAN, 'latin1'), 'f.yaml is not UTF-8 or UTF-16 text'],
  [`${PATCH}reason: a\0b`, 'f.yaml is not UTF-8 or UTF-16 text'],
  ['cluster: a\nchange: {type: node-metadata, labels: {set: {a: b, a: c}}}', 'f.yaml:2: The field "a" is given twice'],
  [
    'cluster: a\nchange: {type: node-metadata, taints: {set: [a=b:NoSchedule, a=c:NoSchedule]}}',
    '"a:NoSchedule" is set twice',
  ],
  ...[
    ['max-pods=1", "max_pods=2', '"max-pods" is set twice'],
    ['node-labels=tier=web,tier=db', '"tier" is given twice in node-labels'],
    ['feature-gates=A=true, A=false', '"A" is given twice in feature-gates'],
    ['kube-reserved=cpu=1,memory=1Gi,cpu=2', '"cpu" is given twice in kube-reserved'],
    ['eviction-hard=memory.available<1Gi,memory.available<5%', '"memory.available" is given twice in eviction-hard'],
  ].map(([flag, cause]) => [`cluster: a\nchange: {type: kubelet-args, set: ["${flag}"]}`, cause]),
  [`\`\`\`yaml\n${PATCH}\`\`\``, 'f.yaml:1: This is a Markdown fence'],
  [PATCH.replace(' ', '\u00a0'), 'f.yaml:1: This line holds a no-break space'],
  ['// why\n{"cluster": "a"}', 'f.yaml:1: Comments start with #'],
  ['{\n  // why\n  "cluster": "a"\n}', 'f.yaml:2: Comments start with #'],
  ['name: nights\ncron: 0 2 * * *', 'f.yaml:1: kind: Is required for a Window'],
  ['# nothing\n---\n', 'f.yaml holds no document'],
  ['#'.repeat(1024 * 1024 + 1), 'larger than the limit of 1 MiB'],
  ['['.repeat(500_000), 'deeper than the limit of 32 levels'],
  ['a: &a [*a]', 'deeper than the limit of 32 levels'],
  [`a: &a x\nb: [${Array(1001).fill('*a')}]`, 'limit of 1000 aliases'],
  [`a0: &a0 ${'x'.repeat(100)}\n${tenfold(false)}`, 'With its aliases expanded'],
  [`a0: &a0 {a: ${'x'.repeat(100)}}\n${tenfold(true)}`, 'With its aliases expanded'],
  ['a: &a [{<<: *a}]', 'deeper than the limit of 32 levels'],
  ['a: &a {<<: *a}', 'deeper than the limit of 32 levels'],
  [`a: &a {b: ${'x'.repeat(2000)}}\nc: [${Array(600).fill('{<<: *a}')}]`, 'f.yaml:2: With its aliases expanded'],
  [`${PATCH}rollout:\n  <<: [a]`, 'f.yaml:4: "<<" merges maps only'],
  [`${PATCH}rollout:\n  <<:\n    soak: 1h\n    retries: many`, 'f.yaml:6: rollout.retries'],
  [`${PATCH}a: &a\n  retries: many\nrollout: *a`, 'f.yaml:4: rollout.retries'],
  ['---\n'.repeat(1001), 'limit of 1000 documents'],
])('refuses bad file %# and names the cause', (content, cause) => {
  expect(() => bodies(content)).toThrow(cause);
});

it('takes the replacement character as any other text', () => {
  expect(intentOf(`${PATCH}reason: a\ufffdb`).reason).toBe('a\ufffdb');
});

it('takes nesting up to the limit', () => {
  const nested = (depth) => Buffer.from(`${'['.repeat(depth)}a${']'.repeat(depth)}`);
  expect(readDocuments(nested(32), 'f')[0].value.flat(32)).toEqual(['a']);
  expect(() => readDocuments(nested(33), 'f')).toThrow('limit of 32');
});
