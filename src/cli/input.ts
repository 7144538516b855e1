import { createReadStream } from 'node:fs';
import { messageOf } from '../contract/errors.js';
import { refusedInput } from './failure.js';

const READ_FAULTS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory; name one file',
  EACCES: 'permission is denied',
};

export const sourceOf = (file: string): string => (file === '-' ? 'stdin' : file);

export function cannotRead(path: string, error: unknown): Error {
  const cause = READ_FAULTS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
  return refusedInput(`Cannot read ${path}: ${cause}.`);
}

/** Stops one byte past the limit, so that an endless input is refused too. */
export async function readBytes(file: string, limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-' ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  } catch (error) {
    throw cannotRead(file, error);
  }
  return Buffer.concat(chunks);
}
