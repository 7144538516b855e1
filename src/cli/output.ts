/** Users' and providers' text stays text: no control character of theirs reaches the terminal. */
export const plain = (text: string): string =>
  text.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** Results go to standard output, one argument a line. */
export const print = (...lines: string[]): void =>
  void process.stdout.write(lines.map((line) => `${plain(line)}\n`).join(''));

/** Progress and errors go to standard error. */
export const tell = (...lines: string[]): void =>
  void process.stderr.write(lines.map((line) => `${plain(line)}\n`).join(''));

export const printJson = (value: unknown): void => print(...JSON.stringify(value, null, 2).split('\n'));

export function table(header: string[], rows: string[][]): string[] {
  const all = [header, ...rows].map((row) => row.map(plain));
  const widths = header.map((_, column) => Math.max(...all.map((row) => row[column]?.length ?? 0)));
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

/** The API's answer with --json, and otherwise its rendering for people. */
export function show<Answer>({ json }: JsonOption, answer: Answer, render: (answer: Answer) => string[]): void {
  if (json) printJson(answer);
  else print(...render(answer));
}
