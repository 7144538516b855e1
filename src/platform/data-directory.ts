import { access, constants, mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { DroverError, messageOf } from '../contract/errors.js';

export const dataDirectoryFault = (dataDir: string, cause: string): DroverError =>
  new DroverError(
    'unavailable',
    'DATA_DIR_UNWRITABLE',
    `Could not write in the data directory ${dataDir}: ${cause}. Check its owner, permissions and free space, or choose another with --data-dir or DROVER_DATA_DIR.`,
  );

/** Makes the data directory and runs `work`, and names the directory and its setting if the system refuses either. */
export async function inDataDirectory<Result>(dataDir: string, work: () => Promise<Result>): Promise<Result> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    return await work();
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? dataDirectoryFault(dataDir, messageOf(error)) : error;
  }
}

/** Throws the system's error for a file or directory under `path` that cannot be read and written. */
export async function checkWritable(path: string): Promise<void> {
  const names = await readdir(path, { recursive: true });
  await Promise.all(['.', ...names].map((name) => access(join(path, name), constants.R_OK | constants.W_OK)));
}
