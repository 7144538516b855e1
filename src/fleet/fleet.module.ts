import { Module, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import { ClustersService } from '../clusters/clusters.service.js';
import { Database } from '../platform/database/database.js';
import { repeat } from '../platform/repeat.js';
import { Runtime } from '../platform/runtime.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { ClustersController } from './clusters.controller.js';
import { FleetService } from './fleet.service.js';
import { PostgresReadings } from './postgres-readings.js';

const RENEW_EVERY_MS = 4000;

@Module({
  controllers: [ClustersController],
  providers: [
    {
      provide: FleetService,
      inject: [Runtime, ClustersService, UpgradeRepository, CalendarService, Database],
      useFactory: (
        { clock, log }: Runtime,
        clusters: ClustersService,
        repository: UpgradeRepository,
        calendar: CalendarService,
        { prisma }: Database,
      ) => new FleetService({ clusters, repository, calendar, saved: new PostgresReadings(prisma), clock, log }),
    },
  ],
})
export class FleetModule implements OnApplicationBootstrap, OnModuleDestroy {
  private stop: (() => Promise<void>) | undefined;

  constructor(
    private readonly fleet: FleetService,
    private readonly runtime: Runtime,
  ) {}

  onApplicationBootstrap(): void {
    this.stop = repeat('Reading the fleet', RENEW_EVERY_MS, this.runtime.log, () => this.fleet.renew());
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop?.();
  }
}
