import type { Finding } from '../contract/problem.js';
import { paragraphs, plain } from './output.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
const CUT = 'The rest is too long for a comment. Run the command without `--format` to see all of it.';

/** Keeps text from being read as Markdown, HTML or a mention. An underscore inside a word means nothing there. */
export const escaped = (text: string): string =>
  plain(text)
    .replace(/[\\`*[\]|~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('@', '@&#8203;');

function fenceFor(text: string, shortest: number): string {
  const runs = text.match(/`+/g) ?? [];
  return '`'.repeat(runs.reduce((longest, { length }) => Math.max(longest, length + 1), shortest));
}

export function code(text: string): string {
  const fence = fenceFor(text, 1);
  return text.includes('`') ? `${fence} ${text} ${fence}` : `\`${text}\``;
}

export function codeBlock(language: string, lines: string[]): string[] {
  const fence = fenceFor(lines.join('\n'), 3);
  return lines.length > 0 ? [fence + language, ...lines, fence] : [];
}

export const markdownTable = (header: string[], rows: string[][]): string[] =>
  [header, header.map(() => '---'), ...rows.map((row) => row.map(escaped))].map((row) => `| ${row.join(' | ')} |`);

export const blockersFirst = <Item extends Finding>(findings: Item[]): Item[] =>
  findings.toSorted((one, other) => one.severity.localeCompare(other.severity));

export const findingHeading = ({ severity, code: name }: Finding): string =>
  `#### ${severity === 'blocker' ? 'Blocker' : 'Warning'} ${code(name)}`;

/** Joins as many whole blocks as a comment takes, so what matters most has to come first. */
export function comment(blocks: string[][]): string[] {
  let length = 0;
  const kept = blocks.filter((block) => (length += block.join('\n').length + 2) <= LONGEST_COMMENT);
  return paragraphs(...kept, kept.length < blocks.length ? [CUT] : []);
}

/** A terminal gets the same text as a pipe, since breaking its lines would break the Markdown. */
export function printComment(blocks: string[][]): void {
  process.stdout.write(`${comment(blocks).map(plain).join('\n')}\n`);
}
