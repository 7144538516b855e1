import { type Entry, KINDS } from '../contract/codes/entry.js';
import { SUBJECTS } from '../contract/codes/table.js';

const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

const section = ([code, { kinds, meaning, action, see }]: [string, Entry]): string[] => [
  `### ${code}`,
  `*${kinds.join(', ')}.* ${meaning}`,
  `**What to do:** ${action}${see ? ` See [${see.split('#')[0]}](${see}).` : ''}`,
];

/** Gives the text of docs/codes.md. */
export function codesPage(): string {
  const blocks = [
    '<!-- Generated from src/contract/codes by scripts/codes.js. Do not edit. -->',
    '# Codes',
    'Every finding, wait, halt and error has a code. `drover explain CODE` prints its entry with no server, and a server\n' +
      'shows it at `/codes/CODE`. The message and the hint that come with a code name the node, pod or setting at fault.',
    [
      '| Kind | Is |',
      '| --- | --- |',
      ...Object.entries(KINDS).map(([kind, meaning]) => `| ${kind} | ${meaning} |`),
    ].join('\n'),
    Object.keys(SUBJECTS)
      .map((subject) => `- [${subject}](#${anchorOf(subject)})`)
      .join('\n'),
    ...Object.entries(SUBJECTS).flatMap(([subject, entries]) => [
      `## ${subject}`,
      ...Object.entries<Entry>(entries).flatMap(section),
    ]),
  ];
  return `${blocks.join('\n\n')}\n`;
}
