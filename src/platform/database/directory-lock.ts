import { once } from 'node:events';
import { realpath, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { DroverError } from '../../contract/errors.js';
import { sha256 } from '../json.js';

const LONGEST_SOCKET_PATH = 100;

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * The lock is a listening socket. It dies with its process, so a restart after `kill -9` need not wait for it to go
 * stale, and a process that is merely stopped still holds it.
 */
export async function lockDirectory(directory: string): Promise<() => Promise<void>> {
  const inside = join(await realpath(directory), 'lock');
  const path =
    Buffer.byteLength(inside) <= LONGEST_SOCKET_PATH ? inside : `/tmp/drover-${sha256(inside).slice(0, 32)}.lock`;
  const inUse = new DroverError(
    'conflict',
    'DATA_DIR_IN_USE',
    `Another Drover is using ${directory}. Stop it, or choose another --data-dir.`,
  );
  if (await answers(path)) throw inUse;
  await rm(path, { force: true });
  const server = createServer((socket) => socket.destroy())
    .listen(path)
    .unref();
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) =>
    Promise.reject(error.code === 'EADDRINUSE' ? inUse : error),
  );
  return () => new Promise((resolve) => server.close(() => resolve()));
}
