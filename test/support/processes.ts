import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

export const findProgram = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Returns a `describe` that is skipped if one of the programs is missing. */
export const describeWith = (...programs) =>
  programs.every(findProgram) ? globalThis.describe : globalThis.describe.skip;

const PORTS_PER_WORKER = 1000;
const firstPort = 11_000 + (Number(process.env.JEST_WORKER_ID ?? 0) % 20) * PORTS_PER_WORKER;
let portsTried = randomInt(PORTS_PER_WORKER);

/**
 * A server can take seconds to bind its port, and meanwhile any connection could take one that the kernel hands out.
 * So each Jest worker has its own range below those.
 */
export async function freePort() {
  const port = firstPort + (portsTried++ % PORTS_PER_WORKER);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if (error.code === 'EADDRINUSE') return freePort();
    throw error;
  }
  await once(server.close(), 'close');
  return port;
}

/** Polls until the answer is truthy, and returns it. */
export async function eventually(ask, timeoutMs = 120_000) {
  const end = Date.now() + timeoutMs;
  for (let cause; ; await setTimeout(50)) {
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > end) throw new Error(`Never true: ${ask}`, { cause });
  }
}

/** Owns what a test starts, and ends it in reverse order. */
export class Scope {
  cleanups = [];

  defer(cleanup) {
    this.cleanups.unshift(cleanup);
  }

  directory() {
    const path = mkdtempSync(join(tmpdir(), 'drover-test-'));
    chmodSync(path, 0o755);
    this.defer(() => rmSync(path, { recursive: true, force: true }));
    return path;
  }

  spawn(program, args, { stopWith = 'SIGKILL', ...options } = {}) {
    const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'pipe'], ...options });
    const handle = { child, stdout: '', stderr: '', exited: once(child, 'close').then(([status]) => status) };
    child.stdout.on('data', (chunk) => (handle.stdout += chunk));
    child.stderr.on('data', (chunk) => (handle.stderr += chunk));
    handle.stop = (signal = stopWith) => {
      child.kill(signal);
      return handle.exited;
    };
    this.defer(() => handle.stop());
    return handle;
  }

  async close() {
    for (const cleanup of this.cleanups.splice(0)) await cleanup();
  }
}
