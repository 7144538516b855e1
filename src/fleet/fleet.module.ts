import { Module } from '@nestjs/common';
import { CalendarModule } from '../calendar/calendar.module.js';
import { CampaignsModule } from '../campaigns/campaigns.module.js';
import { Background } from '../platform/background.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { ClustersController } from './clusters.controller.js';
import { DriftController } from './drift.controller.js';
import { DriftService } from './drift.service.js';
import { FleetService } from './fleet.service.js';
import { SnapshotRepository } from './snapshot.repository.js';
import { UndoneService } from './undone.service.js';

const RENEW_EVERY_MS = 4000;

@Module({
  imports: [CalendarModule, CampaignsModule, UpgradesModule],
  controllers: [ClustersController, DriftController],
  providers: [FleetService, DriftService, UndoneService, SnapshotRepository],
  exports: [DriftService],
})
export class FleetModule {
  constructor(fleet: FleetService, background: Background) {
    background.repeat('Reading the fleet', RENEW_EVERY_MS, () => fleet.renew());
  }
}
