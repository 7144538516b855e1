import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import {
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import type { z } from 'zod';
import { BareScalar, settleScalars } from './bare-scalars.js';
import { DroverError } from './errors.js';
import { shown } from './fields.js';

export const LARGEST_FILE_BYTES = 1024 * 1024;
export const DEEPEST_NESTING = 32;
export const MOST_ALIASES = 1000;
export const MOST_DOCUMENTS = 1000;
const QUOTE_IT = 'If it is meant as text, put it in quotes.';

export interface UserDocument {
  value: unknown;
  /** Returns the value, with each unquoted number or boolean read as text where the schema expects text. */
  valueFor(schema: z.ZodType): unknown;
  /** Returns the line of the field at this JSON pointer, or of the nearest field around it. */
  lineOf(pointer: string): number;
}

/** JSON is mostly written by programs, which may already have turned 1.40 into 1.4. */
function isJson({ contents }: Document): boolean {
  const key = isMap(contents) && contents.flow ? contents.items[0]?.key : undefined;
  return isScalar(key) && key.type === 'QUOTE_DOUBLE';
}

const FOREIGN_COMMENT = /^\s*\/[/*]/;
const USE_HASH = 'Comments start with #.';

const COMMON_MISTAKES: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown fence. Remove the lines that start with ```.'],
  [FOREIGN_COMMENT, USE_HASH],
  [/(^ *|[:-])\u00a0/, 'This line holds a no-break space, as text copied from a page may. Type a plain space.'],
];

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.slice(0, offset).lastIndexOf('\n') + 1).split('\n', 1);
  const mistake = COMMON_MISTAKES.find(([pattern]) => pattern.test(line));
  if (mistake) return mistake[1];
  return ['BLOCK_AS_IMPLICIT_KEY', 'MULTILINE_IMPLICIT_KEY', 'BAD_SCALAR_START'].includes(code)
    ? `${message}. Check the indentation and the space after each colon. Text that holds ": " or starts with a symbol needs quotes.`
    : `${message}.`;
}

/** Says where a value is written, and how large and deep it is once its aliases are expanded. */
interface Outline {
  offset: number;
  size: number;
  depth: number;
  isMap: boolean;
  parts: Map<string, Outline>;
  merged: Outline[];
}

const partOf = ({ parts, merged }: Outline, name: string): Outline | undefined =>
  parts.get(name) ?? merged.map((map) => partOf(map, name)).find(Boolean);

function offsetOf(outline: Outline, [name, ...rest]: string[]): number {
  const part = name === undefined ? undefined : partOf(outline, name.replaceAll('~1', '/').replaceAll('~0', '~'));
  return part ? offsetOf(part, rest) : outline.offset;
}

class FileReader {
  private readonly lineCounter = new LineCounter();
  private aliases = 0;
  private readonly anchors = new Map<string, Outline>();
  private expandedSize = 0;

  constructor(private readonly source: string) {}

  read(text: string): UserDocument[] {
    const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false, merge: true });
    const documents = [...composer.compose(this.tokens(text), true, text.length)];
    if (documents.length > MOST_DOCUMENTS)
      throw this.pastLimit(0, `The file has more than the limit of ${MOST_DOCUMENTS} documents.`);
    return documents.flatMap((document) => this.document(document, text));
  }

  /** Limits are checked token by token, before a deep or repetitive file can cost time. */
  private *tokens(text: string): Generator<CST.Token> {
    const parser = new Parser(this.lineCounter.addNewLine);
    this.lineCounter.addNewLine(0);
    for (const lexeme of new Lexer().lex(text)) {
      yield* parser.next(lexeme);
      // Beside the collections, the stack holds the document and a scalar.
      if (parser.stack.length > DEEPEST_NESTING + 2) throw this.tooDeep(parser.offset);
    }
    yield* parser.end();
  }

  private document(document: Document.Parsed, text: string): UserDocument[] {
    const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (tag) throw this.unreadable(tag.pos[0], `YAML reads ${shown(text.slice(...tag.pos))} as a tag. ${QUOTE_IT}`);
    const [error] = document.errors;
    if (error) throw this.unreadable(error.pos[0], explain(error, text));
    this.anchors.clear();
    this.aliases = 0;
    const outline = this.check(document.contents, isJson(document));
    if (this.aliases > MOST_ALIASES)
      throw this.pastLimit(outline.offset, `The document has more than the limit of ${MOST_ALIASES} aliases.`);
    // The library's own limit counts the uses of an anchor and not their size, which has been checked instead.
    const tree: unknown = document.toJS({ maxAliasCount: -1 });
    if (tree === null) return [];
    const lineOf = (pointer: string): number => this.lineAt(offsetOf(outline, pointer.split('/').slice(1)));
    return [{ value: settleScalars(tree), valueFor: (schema) => settleScalars(tree, schema), lineOf }];
  }

  /** Refuses what `yaml` would misread or spend too long on, and makes each bare scalar keep its text. */
  private check(node: ParsedNode | null, json: boolean): Outline {
    const offset = node?.range[0] ?? 0;
    if (isAlias(node)) {
      const target = this.anchors.get(node.source);
      if (!target)
        throw this.unreadable(offset, `YAML reads ${shown(`*${node.source}`)} as an alias with no anchor. ${QUOTE_IT}`);
      if (target.depth > DEEPEST_NESTING) throw this.tooDeep(offset);
      this.aliases += 1;
      this.count(offset, target.size);
      return { ...target, offset };
    }
    // The depth is endless until the value is complete, so that an alias inside its own anchor is refused.
    const outline: Outline = { offset, size: 0, depth: Infinity, isMap: isMap(node), parts: new Map(), merged: [] };
    if (node?.anchor) this.anchors.set(node.anchor, outline);
    const sizeBefore = this.expandedSize;
    this.count(offset, isScalar(node) ? node.source.length + 1 : 1);
    if (isMap(node)) this.checkFields(node, outline, json);
    else if (isSeq(node)) node.items.forEach((item, index) => outline.parts.set(`${index}`, this.check(item, json)));
    else if (typeof node?.value === 'number' || typeof node?.value === 'boolean')
      node.value = new BareScalar(node.source, node.value, json);
    const below = [...outline.parts.values(), ...outline.merged];
    outline.depth = below.reduce((most, { depth }) => Math.max(most, depth + 1), isScalar(node) || !node ? 0 : 1);
    outline.size = this.expandedSize - sizeBefore;
    if (outline.depth > DEEPEST_NESTING) throw this.tooDeep(offset);
    return outline;
  }

  private checkFields(node: YAMLMap.Parsed, { parts, merged }: Outline, json: boolean): void {
    for (const { key, value } of node.items) {
      const [offset] = key.range;
      if (!isScalar(key))
        throw this.unreadable(offset, 'A field name must be plain text. Is a {{ placeholder }} still to be filled in?');
      if (key.type === 'PLAIN' && FOREIGN_COMMENT.test(key.source)) throw this.unreadable(offset, USE_HASH);
      this.check(key, json);
      // A name such as 010 must not be read as a number.
      const name = (key.value = key.source);
      if (name === '<<' && key.type === 'PLAIN') {
        const source = this.check(value, json);
        const maps = source.isMap || source.depth === 0 ? [source] : [...source.parts.values()];
        if (!maps.every((map) => map.isMap)) throw this.unreadable(offset, '"<<" merges maps only.');
        maps.forEach((map) => merged.push(map));
      } else if (parts.has(name)) {
        const message = `The field ${shown(name)} is given twice. Remove one, or put "---" between two documents.`;
        throw this.unreadable(offset, message);
      } else parts.set(name, { ...this.check(value, json), offset });
    }
  }

  private count(offset: number, size: number): void {
    this.expandedSize += size;
    if (this.expandedSize > LARGEST_FILE_BYTES)
      throw this.pastLimit(offset, 'With its aliases expanded, the file is larger than the limit of 1 MiB.');
  }

  private lineAt(offset: number): number {
    return this.lineCounter.linePos(offset).line;
  }

  private unreadable(offset: number, message: string): DroverError {
    return new DroverError('unreadable', 'UNREADABLE_FILE', `${this.source}:${this.lineAt(offset)}: ${message}`);
  }

  private pastLimit(offset: number, message: string): DroverError {
    return new DroverError('too-large', 'FILE_TOO_LARGE', `${this.source}:${this.lineAt(offset)}: ${message}`);
  }

  private tooDeep(offset: number): DroverError {
    return this.pastLimit(offset, `The nesting is deeper than the limit of ${DEEPEST_NESTING} levels.`);
  }
}

/** Reads the documents of a YAML or JSON file, and leaves out the empty ones. */
export function readDocuments(bytes: Uint8Array, source: string): UserDocument[] {
  if (bytes.length > LARGEST_FILE_BYTES)
    throw new DroverError('too-large', 'FILE_TOO_LARGE', `${source} is larger than the limit of 1 MiB.`);
  // Without a byte-order mark, the YAML specification reads UTF-16 off the zero byte of the first character.
  const unmarked = ['utf-16be', 'utf-16le'][bytes.indexOf(0)];
  const text = legacyHookDecode(bytes, unmarked).replace(/\r\n?/g, '\n');
  // The decoder puts U+FFFD in place of bytes that it cannot read.
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes))) {
    const message = `${source} is not UTF-8 or UTF-16 text. Save the file as UTF-8.`;
    throw new DroverError('unreadable', 'UNREADABLE_FILE', message);
  }
  // Files that were joined keep a byte-order mark each.
  return new FileReader(source).read(text.replace(/^\ufeff/gm, ''));
}
