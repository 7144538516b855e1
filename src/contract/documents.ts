import {
  type Alias,
  Composer,
  type CST,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import type { z } from 'zod';
import { BareScalar, settleScalars } from './bare-scalars.js';
import { DroverError } from './errors.js';
import { shown } from './fields.js';

export const LARGEST_FILE_BYTES = 1024 * 1024;
const DEEPEST_NESTING = 32;
const MOST_ALIASES = 1000;
const MOST_DOCUMENTS = 1000;
const QUOTE_IT = 'If it is meant as text, put it in quotes.';

export interface UserDocument {
  value: unknown;
  line: number;
  /** The value with each bare scalar read as text where the schema expects text. */
  valueFor(schema: z.ZodType): unknown;
  /** The line of the field at this JSON pointer, or of the nearest field around it. */
  lineOf(pointer: string): number;
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || first === 0 ? 'utf-16be' : 'utf-8';
}

function decode(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** JSON is mostly written by programs, which may already have turned 1.40 into 1.4. */
function isJson({ contents }: Document): boolean {
  const key = isMap(contents) && contents.flow ? contents.items[0]?.key : undefined;
  return isScalar(key) && key.type === 'QUOTE_DOUBLE';
}

function targetsOfAliases(document: Document): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

const SLIPS: [RegExp, string][] = [
  [/^\s*```/, 'This is a Markdown fence. Remove the lines that start with ```.'],
  [/^\s*\/[/*]/, 'Comments start with #.'],
  [/(^ *|[:-])\u00a0/, 'This line holds a no-break space, as text copied from a page may. Type a plain space.'],
];

function explain({ code, message, pos: [offset] }: YAMLError, text: string): string {
  const [line = ''] = text.slice(text.slice(0, offset).lastIndexOf('\n') + 1).split('\n', 1);
  const slip = SLIPS.find(([pattern]) => pattern.test(line));
  if (slip) return slip[1];
  return ['BLOCK_AS_IMPLICIT_KEY', 'MULTILINE_IMPLICIT_KEY', 'BAD_SCALAR_START'].includes(code)
    ? `${message}. Check the indentation and the space after each colon. Text that holds ": " or starts with a symbol needs quotes.`
    : `${message}.`;
}

/** What is known while one document is turned into values. */
interface Walk {
  json: boolean;
  targets: Map<Alias, Node | undefined>;
  lines: Map<string, number>;
}

class FileReader {
  private readonly lineCounter = new LineCounter();
  private expandedSize = 0;

  constructor(private readonly source: string) {}

  read(text: string): UserDocument[] {
    const composer = new Composer({ schema: 'core', resolveKnownTags: false, uniqueKeys: false });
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

  private document(document: Document, text: string): UserDocument[] {
    const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
    if (tag) throw this.unreadable(tag.pos[0], `YAML reads ${shown(text.slice(...tag.pos))} as a tag. ${QUOTE_IT}`);
    const [error] = document.errors;
    if (error) throw this.unreadable(error.pos[0], explain(error, text));
    const start = document.contents?.range?.[0] ?? 0;
    const walk: Walk = { json: isJson(document), targets: targetsOfAliases(document), lines: new Map() };
    if (walk.targets.size > MOST_ALIASES)
      throw this.pastLimit(start, `The document has more than the limit of ${MOST_ALIASES} aliases.`);
    const tree = this.value(document.contents, '', 0, walk);
    if (tree === null) return [];
    const line = this.lineAt(start);
    const lineOf = (pointer: string): number =>
      pointer.startsWith('/') ? (walk.lines.get(pointer) ?? lineOf(pointer.slice(0, pointer.lastIndexOf('/')))) : line;
    return [{ value: settleScalars(tree), line, valueFor: (schema) => settleScalars(tree, schema), lineOf }];
  }

  private value(node: unknown, pointer: string, depth: number, walk: Walk): unknown {
    if (!isNode(node)) return null;
    const offset = node.range?.[0] ?? 0;
    if (!walk.lines.has(pointer)) walk.lines.set(pointer, this.lineAt(offset));
    if (isAlias(node)) {
      const target = walk.targets.get(node);
      if (!target)
        throw this.unreadable(offset, `YAML reads ${shown(`*${node.source}`)} as an alias with no anchor. ${QUOTE_IT}`);
      return this.value(target, pointer, depth, walk);
    }
    this.count(offset, isScalar(node) ? String(node.source) : '');
    if (isScalar(node)) {
      const { value, source } = node;
      const isTyped = typeof value === 'number' || typeof value === 'boolean';
      return isTyped ? new BareScalar(String(source), value, walk.json) : value;
    }
    if (depth >= DEEPEST_NESTING) throw this.tooDeep(offset);
    if (isSeq(node)) return node.items.map((item, index) => this.value(item, `${pointer}/${index}`, depth + 1, walk));
    return this.map(node, pointer, depth + 1, walk);
  }

  private map(node: YAMLMap, pointer: string, depth: number, walk: Walk): Record<string, unknown> {
    const own = new Map<string, unknown>();
    const merged: [string, unknown][][] = [];
    for (const { key, value } of node.items) {
      const offset = (isNode(key) ? key : node).range?.[0] ?? 0;
      if (!isScalar(key))
        throw this.unreadable(offset, 'A field name must be plain text. Is a {{ placeholder }} still to be filled in?');
      const name = String(key.source);
      this.count(offset, name);
      if (name === '<<' && key.type === 'PLAIN') {
        for (const map of [this.value(value, pointer, depth, walk)].flat()) {
          if (map === null || Object.getPrototypeOf(map) !== Object.prototype)
            throw this.unreadable(offset, '"<<" merges maps only.');
          merged.unshift(Object.entries(map as object));
        }
        continue;
      }
      if (own.has(name))
        throw this.unreadable(
          offset,
          `The field ${shown(name)} is given twice. Remove one, or put "---" between two documents.`,
        );
      const field = `${pointer}/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`;
      walk.lines.set(field, this.lineAt(offset));
      own.set(name, this.value(value, field, depth, walk));
    }
    return Object.fromEntries([...merged.flat(), ...own]);
  }

  private count(offset: number, text: string): void {
    this.expandedSize += text.length + 1;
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

/** The documents of a YAML or JSON file, without the empty ones. */
export function readDocuments(bytes: Uint8Array, source: string): UserDocument[] {
  if (bytes.length > LARGEST_FILE_BYTES)
    throw new DroverError('too-large', 'FILE_TOO_LARGE', `${source} is larger than the limit of 1 MiB.`);
  const text = decode(bytes)?.replace(/\r\n?/g, '\n');
  if (text === undefined || text.includes('\0')) {
    const message = `${source} is not UTF-8 or UTF-16 text. Save the file as UTF-8.`;
    throw new DroverError('unreadable', 'UNREADABLE_FILE', message);
  }
  // Files that were joined keep a byte-order mark each.
  return new FileReader(source).read(text.replace(/^\ufeff/gm, ''));
}
