import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import type { PoolConfig } from 'pg';
import { lockDirectory } from './directory-lock.js';

/** The message types of PostgreSQL's extended protocol: Parse, Bind, Describe, Execute, Close and Flush. */
const EXTENDED_QUERY_MESSAGES = 'PBDECH';

export interface Embedded {
  connection: PoolConfig;
  stop(): Promise<void>;
}

async function open(path: string): Promise<PGlite> {
  if (!existsSync(path)) {
    // Made aside and then moved, so that a crash during the first start leaves no half-made database.
    const draft = `${path}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    await rename(draft, path);
  }
  return PGlite.create(path);
}

/**
 * The socket server takes turns between clients message by message, except inside a transaction. But all of them share one
 * unnamed statement, so one client would get another's rows. Passing a query off as a transaction until its Sync stops that.
 */
function keepQueriesWhole(db: PGlite): void {
  const [execute, isInTransaction] = [db.execProtocolRawStream.bind(db), db.isInTransaction.bind(db)];
  let midQuery = false;
  db.execProtocolRawStream = (message, options) => {
    midQuery = EXTENDED_QUERY_MESSAGES.includes(String.fromCharCode(message[0] ?? 0));
    return execute(message, options);
  };
  db.isInTransaction = () => midQuery || isInTransaction();
}

/** PostgreSQL in this process, behind a Unix socket in a private directory, since it has no authentication. */
export async function startEmbedded(dataDir: string): Promise<Embedded> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockDirectory(dataDir);
  const db = await open(join(dataDir, 'database'));
  // All clients share one session, so the queue cannot set its own search path.
  await db.exec("SET search_path TO public, bullmq; SET timezone TO 'UTC'");
  keepQueriesWhole(db);
  const socketDir = await mkdtemp(join(tmpdir(), 'drover-'));
  const server = new PGLiteSocketServer({ db, path: join(socketDir, '.s.PGSQL.5432'), maxConnections: 32 });
  await server.start();
  return {
    connection: {
      host: socketDir,
      port: 5432,
      user: 'postgres',
      database: 'postgres',
      ssl: false,
      max: 1,
      idleTimeoutMillis: 0,
    },
    async stop() {
      await server.stop();
      await db.close();
      await rm(socketDir, { recursive: true, force: true });
      await unlock();
    },
  };
}
