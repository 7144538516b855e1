import { existsSync } from 'node:fs';
import { mkdtemp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PGlite, type PGliteOptions } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import type { PoolConfig } from 'pg';
import { checkWritable, dataDirectoryFault, inDataDirectory } from '../data-directory.js';
import type { Log } from '../log.js';
import { lockDirectory } from './directory-lock.js';

/** The message types of PostgreSQL's extended protocol: Parse, Bind, Describe, Execute, Close and Flush. */
const EXTENDED_QUERY_MESSAGES = 'PBDECH';

/** A line of PostgreSQL's log that tells of its end or of a failed write. The prefix keeps quoted text from passing for one. */
const FAILURE =
  /^[\d-]+ [\d:.]+ \S+ \[\d+\] (?:PANIC|FATAL|ERROR(?=: +could not (?:extend|write|create|fsync) (?:to )?(?:file|block|dir))): +(.*)/;

export interface Embedded {
  connection: PoolConfig;
  stop(): Promise<void>;
}

/**
 * PostgreSQL ends its process when it cannot write its log, and recovers at the next start. PGlite swallows that end and
 * spins without yielding, so the only way out is from inside the call that reports it.
 */
const exitOnFailure =
  (dataDir: string, log: Log) =>
  (line: string): boolean => {
    const cause = FAILURE.exec(line)?.[1];
    if (cause === undefined) return false;
    log.error({}, `The embedded database failed, so Drover exits. ${dataDirectoryFault(dataDir, cause).message}`);
    process.exit(1);
  };

async function open(path: string, options: PGliteOptions): Promise<PGlite> {
  if (!existsSync(path)) {
    // Made aside and then moved, so that a crash during the first start leaves no half-made database.
    const draft = `${path}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft, options)).close();
    await rename(draft, path);
  }
  await checkWritable(path);
  return PGlite.create(path, options);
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
export async function startEmbedded(dataDir: string, log: Log): Promise<Embedded> {
  const unlock = await inDataDirectory(dataDir, () => lockDirectory(dataDir));
  const db = await inDataDirectory(dataDir, () =>
    open(join(dataDir, 'database'), { onStderr: exitOnFailure(dataDir, log) }),
  );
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
