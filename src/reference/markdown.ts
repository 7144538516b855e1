export const code = (text: string | number): string => `\`${text}\``;

/** Gives the anchor that GitHub makes of a heading. */
export const anchorOf = (heading: string): string =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');

export const linkTo = (heading: string, text = heading): string => `[${text}](#${anchorOf(heading)})`;

export const contents = (headings: string[]): string => headings.map((heading) => `- ${linkTo(heading)}`).join('\n');

export const either = (choices: string[]): string =>
  choices.length > 1 ? `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}` : choices.join('');

export const count = (value: number): string => value.toLocaleString('en');

/** Leaves out the columns that are empty in every row, and gives nothing for no rows. */
export function table(header: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const line = (cells: string[]): string => {
    const kept = cells.filter((_, column) => rows.some((row) => row[column]));
    return `| ${kept.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  };
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

/** Every description passes through here, so that nothing can be listed without one. */
export function described(subject: string, description: string | undefined): string {
  if (!description?.trim()) throw new Error(`${subject} has no description. Give it one where it is defined.`);
  return description;
}

/** A description may end with "Default: …", for editors and the OpenAPI document. A table has a column for that. */
export function splitDefault(description: string): { meaning: string; fallback: string } {
  const [, meaning = description, fallback = ''] = /^(.*) Default: (.*)\.$/s.exec(description) ?? [];
  return { meaning, fallback };
}

export const variableTable = (variables: Record<string, string>): string =>
  table(
    ['Variable', 'Default', 'Meaning'],
    Object.entries(variables).map(([name, description]) => {
      const { meaning, fallback } = splitDefault(described(name, description));
      return [code(name), fallback, meaning];
    }),
  );

export function page(title: string, source: string, blocks: string[]): string {
  const notice = `<!-- Generated from ${source} by \`npm run docs\`. Do not edit. -->`;
  return `${[`# ${title}`, notice, ...blocks].filter(Boolean).join('\n\n')}\n`;
}
