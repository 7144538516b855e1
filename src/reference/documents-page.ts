import { FILE_SCHEMAS } from '../cli/document-file.js';
import { MOST_FILES } from '../cli/document-paths.js';
import { DEEPEST_NESTING, LARGEST_FILE_BYTES, MOST_ALIASES, MOST_DOCUMENTS } from '../contract/documents.js';
import { LARGEST_BODY_BYTES } from '../platform/http/body.js';
import { MIB } from '../platform/transport.js';
import { fieldOf, fieldTable, formsOf, itemOf, sectionsByType, shapeOf } from './fields.js';
import { code, count, described, linkTo, page, table } from './markdown.js';

const KINDS: Record<keyof typeof FILE_SCHEMAS, string> = {
  Upgrade: 'One change to one cluster. It states an outcome, so applying it twice is safe.',
  Window: 'The recurring hours in which nodes may be taken out of service.',
  Freeze: 'A period in which no node may be taken out of service.',
  Campaign: 'One change to many clusters, in waves. Each cluster gets an ordinary upgrade.',
  Schedule: 'A campaign that starts anew each time a window opens.',
};

const TYPES = [
  ['name', 'A string of up to 253 characters.'],
  [
    'pattern',
    "A name that may use `*`, `?`, `{a,b}`, `[a-c]` and `[^a-c]` to match clusters. `connection:prod-*` matches within one connection, and a cluster's id matches only in full. A leading `!` leaves out, and a list of nothing but those starts from every cluster.",
  ],
  ['duration', 'Such as `500ms`, `90s`, `1h30m` or `7d`, and at most `366d`. A timeout must be longer than `0s`.'],
  ['instant', 'A date and time with an offset, such as `2027-01-09T02:00:00+01:00`, up to the year 9999.'],
  ['date', 'Such as `2027-01-09`.'],
];

const LIMITS = [
  ['A file, also with its aliases expanded', `${LARGEST_FILE_BYTES / MIB} MiB`],
  ['One document, as a request to the API', `${LARGEST_BODY_BYTES / 1024} KiB`],
  ['Nesting', `${DEEPEST_NESTING} levels`],
  ['Aliases in a document', count(MOST_ALIASES)],
  ['Files in one command', count(MOST_FILES)],
  ['Documents in all those files', count(MOST_DOCUMENTS)],
];

function upgradeSections(): string[] {
  const upgrade = shapeOf(FILE_SCHEMAS.Upgrade);
  const change = fieldOf(upgrade, 'change');
  const types = formsOf(change).map((form) => String(fieldOf(form, 'type').const));
  return [
    '## Upgrade',
    KINDS.Upgrade,
    fieldTable(upgrade, { elsewhere: { change: linkTo('change'), rollout: linkTo('rollout') } }),
    '### change',
    `Its ${code('type')} says which other fields it has: ${types.map((type) => linkTo(`type: ${type}`, code(type))).join(', ')}.`,
    ...sectionsByType(change, '####', { elsewhere: { changes: `list of ${linkTo('change', 'changes')}` } }),
    '### rollout',
    described('rollout', fieldOf(upgrade, 'rollout').description),
    fieldTable(fieldOf(upgrade, 'rollout')),
  ];
}

export function documentsPage(): string {
  const campaign = shapeOf(FILE_SCHEMAS.Campaign);
  const elsewhere = { intent: linkTo('Upgrade'), waves: `list of ${linkTo('waves')}` };
  const waves = fieldOf(campaign, 'waves');
  return page('Documents', 'the schemas in src/contract', [
    '`drover plan -f` and `drover apply -f` read these documents from YAML or JSON files, with `---` between two in one file. ' +
      'The API takes the same fields. [examples/](../../examples) has a file for each kind, and [schemas/](../../schemas) has their JSON Schemas for editors.',
    table(
      ['Kind', 'Is'],
      Object.entries(KINDS).map(([kind, meaning]) => [linkTo(kind), meaning]),
    ),
    `${linkTo('Types')} explains the types in the tables. A number after a type bounds its value, its length or its items.`,
    ...upgradeSections(),
    '## Window',
    `${KINDS.Window} Give \`start\` and \`end\`, or else \`cron\` and \`duration\`. Openings that touch or overlap count as one.`,
    fieldTable(shapeOf(FILE_SCHEMAS.Window)),
    '## Freeze',
    KINDS.Freeze,
    fieldTable(shapeOf(FILE_SCHEMAS.Freeze)),
    '## Campaign',
    KINDS.Campaign,
    fieldTable(campaign, { elsewhere }),
    '### waves',
    `A campaign or a schedule has up to ${formsOf(waves)[0]?.maxItems} waves.`,
    fieldTable(itemOf(waves), { elsewhere }),
    '## Schedule',
    KINDS.Schedule,
    fieldTable(shapeOf(FILE_SCHEMAS.Schedule), { elsewhere }),
    '## Types',
    table(['Type', 'Is'], TYPES),
    '## Limits',
    table(['What', 'At most'], LIMITS),
    '[How Drover reads a file](limits.md#files) says what needs quotes.',
  ]);
}
