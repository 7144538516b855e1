import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { DroverError, messageOf } from '../../contract/errors.js';
import type { Log } from '../log.js';
import type { Settings } from '../settings.js';
import type { Embedded } from './embedded.js';
import { PrismaClient } from './generated/client.js';
import { migrate } from './migrate.js';

export class Database {
  private constructor(
    readonly prisma: PrismaClient,
    /** The queue connects with these when it lives in the database. */
    readonly connection: pg.PoolConfig,
    private readonly pool: pg.Pool,
    private readonly server: Embedded | undefined,
  ) {}

  /** Connects to DATABASE_URL, or starts the embedded database, and applies the migrations. */
  static async open({ databaseUrl, dataDir }: Pick<Settings, 'databaseUrl' | 'dataDir'>, log: Log): Promise<Database> {
    const server = databaseUrl ? undefined : await (await import('./embedded.js')).startEmbedded(dataDir, log);
    const connection = server?.connection ?? {
      connectionString: databaseUrl,
      max: 10,
      connectionTimeoutMillis: 5000,
      keepAlive: true,
      // Prisma reads and writes instants as if the session were in UTC.
      options: '-c TimeZone=UTC',
    };
    const pool = new pg.Pool(connection).on('error', (error) =>
      log.warn({ cause: error.message }, 'Lost a database connection'),
    );
    const database = new Database(new PrismaClient({ adapter: new PrismaPg(pool) }), connection, pool, server);
    try {
      const client = await pool.connect();
      await migrate(client).finally(() => client.release());
      return database;
    } catch (error) {
      await database.close();
      if (error instanceof DroverError || server) throw error;
      const cause = messageOf(error) || 'no connection';
      throw new DroverError(
        'unavailable',
        'DATABASE_UNAVAILABLE',
        `Could not use the database in DATABASE_URL: ${cause}.`,
      );
    }
  }

  get embedded(): boolean {
    return this.server !== undefined;
  }

  async reachable(): Promise<boolean> {
    return this.prisma.$queryRaw`SELECT 1`.then(
      () => true,
      () => false,
    );
  }

  async close(): Promise<void> {
    await this.prisma.$disconnect();
    await this.pool.end();
    await this.server?.stop();
  }
}
