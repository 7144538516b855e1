import { styleText } from 'node:util';

type Style = Parameters<typeof styleText>[0];

// Colour is added to finished lines, after users' control characters were escaped.
const HIGHLIGHTS: [RegExp, Style][] = [
  [/^\s*(Error:|Blocker \S+|Halted \S+|Blocked:|Not clear:)|(?<=: | {2})(halted|failed)(?=,| {2}|$)/g, 'red'],
  [/^\s*(Warning \S+|~(?= ))|(?<=: | {2})(paused|partial|aborted|skipped)(?=,| {2}|$)/g, 'yellow'],
  [/^Clear:|█+|(?<=: | {2})(succeeded|done)(?=,| {2}|$)/g, 'green'],
  [/(?<=: | {2})(running|draining|updating|soaking)(?=,| {2}|$)|(?<=^ +)drover .*/g, 'cyan'],
  [/^Plan:|^[A-Z#]+( {1,}[A-Z]+)+$/g, 'bold'],
];

const widthOf = (stream: NodeJS.WriteStream): number => stream.columns || 80;

function coloured(stream: NodeJS.WriteStream, line: string): string {
  if (!stream.hasColors()) return line;
  return HIGHLIGHTS.reduce(
    (text, [pattern, style]) => text.replace(pattern, (match) => styleText(style, match, { validateStream: false })),
    line,
  );
}

/** Breaks prose between words and keeps its indentation. Table rows and commands to copy stay whole. */
function wrapped(line: string, width: number): string[] {
  const text = line.trimStart();
  if (line.length <= width || text.includes('  ') || text.startsWith('drover ')) return [line];
  const margin = line.slice(0, line.length - text.length);
  const pieces = text.match(new RegExp(`\\S.{0,${Math.max(width - margin.length - 1, 20)}}(?= |$)|\\S+`, 'g'));
  return pieces?.map((piece) => margin + piece) ?? [line];
}

export const forTerminal = (stream: NodeJS.WriteStream, lines: string[]): string[] =>
  lines.flatMap((line) => wrapped(line, widthOf(stream))).map((line) => coloured(stream, line));

export const canRedraw = (stream: NodeJS.WriteStream): boolean => stream.isTTY && process.env.TERM !== 'dumb';

/** Owns the lines at the bottom of a terminal, which each `draw` replaces. */
export class LiveRegion {
  private height = 0;

  constructor(private readonly stream: NodeJS.WriteStream) {}

  /** Counts the rows that are left on the screen below these lines. */
  roomBelow(lines: string[]): number {
    return (this.stream.rows || 24) - 1 - forTerminal(this.stream, lines).length;
  }

  /** The lines must hold no control characters. What does not fit is cut, since it could not be erased again. */
  draw(lines: string[]): void {
    const width = widthOf(this.stream);
    const rows = lines
      .flatMap((line) => wrapped(line, width))
      .slice(0, this.roomBelow([]))
      .map((row) => coloured(this.stream, row.length > width ? `${row.slice(0, width - 1)}…` : row));
    const erase = this.height > 0 ? `\x1b[${this.height}A\r\x1b[J` : '';
    // Wide characters take more columns than they count, and must not wrap either.
    const [noWrap, wrap] = ['\x1b[?7l', '\x1b[?7h'];
    this.stream.write(erase + noWrap + rows.map((row) => `${row}\n`).join('') + wrap);
    this.height = rows.length;
  }
}
