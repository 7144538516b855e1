import { forTerminal } from './terminal.js';

/** Escapes control characters, so that text from a user or a provider cannot steer the terminal. */
export const plain = (text: string): string =>
  text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

function write(stream: NodeJS.WriteStream, lines: string[]): void {
  const safe = lines.map(plain);
  stream.write((stream.isTTY ? forTerminal(stream, safe) : safe).map((line) => `${line}\n`).join(''));
}

/** Results go to standard output, one argument a line. */
export const print = (...lines: string[]): void => write(process.stdout, lines);

/** Progress and errors go to standard error. */
export const tell = (...lines: string[]): void => write(process.stderr, lines);

let jsonPrinted = false;

/** Standard output holds one JSON value, so an error that follows an answer adds no second one. */
export function printJson(value: unknown): void {
  if (!jsonPrinted) process.stdout.write(`${JSON.stringify(value, null, 2).split('\n').map(plain).join('\n')}\n`);
  jsonPrinted = true;
}

export const indent = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

/** Joins blocks of lines, with an empty line between those that have any. */
export const paragraphs = (...blocks: string[][]): string[] =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ['', ...block] : block));

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function table(header: string[], rows: string[][]): string[] {
  const all = [header, ...rows].map((row) => row.map(plain));
  const widths = header.map((_, column) => all.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0));
  return all.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

export interface JsonOption {
  json?: boolean;
}

export interface FormatOption extends JsonOption {
  format?: 'text' | 'markdown';
}

/** Prints the API's answer with --json, and otherwise its rendering for people. */
export function show<Answer>({ json }: JsonOption, answer: Answer, render: (answer: Answer) => string[]): void {
  if (json) printJson(answer);
  else print(...render(answer));
}
