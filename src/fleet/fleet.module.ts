import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Calendar } from '../calendar/calendar.js';
import { Clusters } from '../clusters/clusters.js';
import { Database } from '../platform/database/database.js';
import { repeat } from '../platform/repeat.js';
import { Runtime } from '../platform/runtime.js';
import { UpgradeJournal } from '../upgrades/upgrade-journal.js';
import { ClustersController } from './clusters.controller.js';
import { Fleet } from './fleet.js';
import { PostgresReadings } from './postgres-readings.js';

const RENEW_EVERY_MS = 4000;

@Module({
  controllers: [ClustersController],
  providers: [
    {
      provide: Fleet,
      inject: [Runtime, Clusters, UpgradeJournal, Calendar, Database],
      useFactory: (
        { clock, log }: Runtime,
        clusters: Clusters,
        journal: UpgradeJournal,
        calendar: Calendar,
        { prisma }: Database,
      ) => new Fleet({ clusters, journal, calendar, saved: new PostgresReadings(prisma), clock, log }),
    },
  ],
})
export class FleetModule implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => Promise<void>) | undefined;

  constructor(
    private readonly fleet: Fleet,
    private readonly runtime: Runtime,
  ) {}

  onApplicationBootstrap(): void {
    this.stop = repeat('Reading the fleet', RENEW_EVERY_MS, this.runtime.log, () => this.fleet.renew());
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop?.();
  }
}
