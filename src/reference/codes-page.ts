import { type Entry, KINDS } from '../contract/codes/entry.js';
import { SUBJECTS } from '../contract/codes/table.js';
import { contents, described, page, table } from './markdown.js';

const section = ([code, { kinds, meaning, action, see }]: [string, Entry]): string[] => [
  `### ${code}`,
  `*${kinds.join(', ')}.* ${described(code, meaning)}`,
  `**What to do:** ${described(code, action)}${see ? ` See [${see.split('#')[0]}](../${see}).` : ''}`,
];

export const codesPage = (): string =>
  page('Codes', 'src/contract/codes', [
    'Every finding, wait, halt and error has a code. `drover explain CODE` prints its entry with no server, and a server\n' +
      'shows it at `/codes/CODE`. The message and the hint that come with a code name the node, pod or setting at fault.',
    table(['Kind', 'Is'], Object.entries(KINDS)),
    contents(Object.keys(SUBJECTS)),
    ...Object.entries(SUBJECTS).flatMap(([subject, entries]) => [
      `## ${subject}`,
      ...Object.entries<Entry>(entries).flatMap(section),
    ]),
  ]);
