import { LineCounter, parseAllDocuments } from 'yaml';
import { DroverError } from './errors.js';

export interface UserDocument {
  value: unknown;
  line: number;
}

/** The documents of a YAML or JSON file, without the empty ones. */
export function readDocuments(bytes: Uint8Array, source: string): UserDocument[] {
  const lineCounter = new LineCounter();
  return parseAllDocuments(new TextDecoder().decode(bytes), { lineCounter, prettyErrors: false }).flatMap(
    (document) => {
      const [error] = document.errors;
      if (error)
        throw new DroverError(
          'unreadable',
          'UNREADABLE_FILE',
          `${source}:${lineCounter.linePos(error.pos[0]).line}: ${error.message}.`,
        );
      const value = document.toJS() as unknown;
      return value === null ? [] : [{ value, line: lineCounter.linePos(document.contents?.range[0] ?? 0).line }];
    },
  );
}
