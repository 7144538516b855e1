import { Module } from '@nestjs/common';
import { CalendarModule } from '../calendar/calendar.module.js';
import { Background } from '../platform/background.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { ClustersController } from './clusters.controller.js';
import { FleetService } from './fleet.service.js';
import { SnapshotRepository } from './snapshot.repository.js';

const RENEW_EVERY_MS = 4000;

@Module({
  imports: [CalendarModule, UpgradesModule],
  controllers: [ClustersController],
  providers: [FleetService, SnapshotRepository],
})
export class FleetModule {
  constructor(fleet: FleetService, background: Background) {
    background.repeat('Reading the fleet', RENEW_EVERY_MS, () => fleet.renew());
  }
}
