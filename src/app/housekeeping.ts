import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import { Background } from '../platform/background.js';
import { iso } from '../platform/clock.js';
import { Database } from '../platform/database/database.js';
import { Runtime } from '../platform/runtime.js';

const HOUR_MS = 3_600_000;
const MEMO_LASTS_MS = 24 * HOUR_MS;
const NOTIFICATION_LASTS_DAYS = 30;

/** Keeps the tables that are not the record from growing for ever. Any number of processes may do so at once. */
@Injectable()
export class Housekeeping {
  constructor(
    private readonly database: Database,
    private readonly clusters: ClustersService,
    private readonly runtime: Runtime,
    background: Background,
  ) {
    background.repeat('Housekeeping', HOUR_MS, () => this.run());
  }

  async run(): Promise<void> {
    const { prisma, embedded } = this.database;
    const connections = this.clusters.providers.map(({ connection }) => connection);
    await prisma.memo.deleteMany({ where: { at: { lt: this.runtime.clock.now() - MEMO_LASTS_MS } } });
    await prisma.fleetReading.deleteMany({ where: { connection: { notIn: connections } } });
    await this.giveUpOldNotifications();
    if (!embedded) return;
    // The embedded database has none of the background processes that free old versions of rows and the write-ahead log.
    await prisma.$executeRaw`VACUUM`;
    await prisma.$executeRaw`CHECKPOINT`;
  }

  /** Age decides, and not this process's list of targets, since another process may already have a newer list. */
  private async giveUpOldNotifications(): Promise<void> {
    const { clock, log } = this.runtime;
    const before = iso(clock.now() - NOTIFICATION_LASTS_DAYS * 24 * HOUR_MS);
    const givenUp = await this.database.prisma.$queryRaw<{ target: string; count: number }[]>`
      WITH old AS (
        DELETE FROM public.notification_outbox o USING public.events e
        WHERE e.position = o.position AND e.at < ${before}::timestamptz RETURNING o.target
      )
      SELECT target, count(*)::int FROM old WHERE target <> '' GROUP BY target ORDER BY target`;
    for (const one of givenUp)
      log.warn(one, `Notifications that could not be delivered in ${NOTIFICATION_LASTS_DAYS} days were given up`);
  }
}
