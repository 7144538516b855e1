import { stringify } from 'csv-stringify/sync';
import { visible } from './visible.js';

// Some spreadsheets trim a cell before they look for a formula.
const cell = (text: string): string => visible(text).replace(/^(?=\s*[=+\-@＝＋－＠])/, "'");

/** Cells are quoted, so that a spreadsheet that splits at semicolons finds no new cell inside a text. */
export const csv = (rows: string[][]): string =>
  stringify(
    rows.map((row) => row.map(cell)),
    { quoted_match: /[;\s]/ },
  );

export type Cell = string | null | undefined;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Text that makes no link, image, mention, HTML or new cell. An underscore inside a word is harmless. */
export const escaped = (text: Cell): string =>
  visible(text ?? '')
    .replace(/[\\`*[\]|~#$@]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? '');

const row = (cells: Cell[]): string => `| ${cells.map(escaped).join(' | ')} |`;

export const markdownTable = (header: string[], rows: Cell[][]): string[] =>
  [header, header.map(() => '---'), ...rows].map(row);
