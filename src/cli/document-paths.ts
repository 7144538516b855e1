import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LARGEST_FILE_BYTES } from '../contract/documents.js';
import { type FileDocument, type InputFile, parseDocumentFiles } from './document-file.js';
import { refusedInput } from './failure.js';
import { cannotRead, readBytes, sourceOf } from './input.js';

export const MOST_FILES = 1000;
const DOCUMENT_FILE = /\.(ya?ml|json)$/i;

/** A path that cannot be looked at counts as a file, so that reading it names the cause. */
export const isDirectory = async (path: string): Promise<boolean> =>
  path !== '-' && (await stat(path).catch(() => undefined))?.isDirectory() === true;

/** Yields each file once, however many paths or links lead to it. Hidden entries, such as .git, are left out. */
async function* filesAt(path: string, seen: Set<string>): AsyncGenerator<string> {
  const real = await realpath(path).catch(() => path);
  if (seen.has(real)) return;
  seen.add(real);
  if (!(await isDirectory(path))) {
    yield path;
    return;
  }
  const names = await readdir(path).catch((error: unknown) => Promise.reject(cannotRead(path, error)));
  for (const name of names.filter((one) => !one.startsWith('.')).sort()) {
    const entry = join(path, name);
    // A broken link may have led to a directory, whose documents a prune would then delete.
    const found = await stat(entry).catch((error: unknown) => Promise.reject(cannotRead(entry, error)));
    if (found.isDirectory() || (found.isFile() && DOCUMENT_FILE.test(name))) yield* filesAt(entry, seen);
  }
}

/** Reads files and directories. Each has to hold a document, since an empty one is more likely a slip than a wish. */
export async function readDocumentPaths(paths: string[]): Promise<FileDocument[]> {
  const files = new Map<string, InputFile>();
  const sourcesOf = new Map(paths.map((path) => [path, new Set<string>()]));
  for (const [path, sources] of sourcesOf) {
    for await (const file of filesAt(path, new Set())) {
      const real = await realpath(file).catch(() => file);
      const input = files.get(real) ?? { source: sourceOf(file), bytes: await readBytes(file, LARGEST_FILE_BYTES) };
      sources.add(input.source);
      if (files.set(real, input).size > MOST_FILES)
        throw refusedInput(`There are more than the limit of ${MOST_FILES} files. Name fewer directories.`);
    }
  }
  const documents = parseDocumentFiles([...files.values()]);
  for (const [path, sources] of sourcesOf) {
    if (documents.some(({ source }) => sources.has(source))) continue;
    const advice = (await isDirectory(path)) ? ' Drover reads its .yaml, .yml and .json files.' : '';
    throw refusedInput(`${sourceOf(path)} holds no document.${advice}`);
  }
  return documents;
}
