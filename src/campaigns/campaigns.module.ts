import { Module } from '@nestjs/common';
import { CalendarModule } from '../calendar/calendar.module.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { UpgradesService } from '../upgrades/upgrades.service.js';
import { CampaignPlannerService } from './campaign-planner.service.js';
import { CampaignReconciler } from './campaign.reconciler.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignsService } from './campaigns.service.js';
import { CampaignsController } from './http/campaigns.controller.js';
import { PlansController } from './http/plans.controller.js';
import { SchedulesController } from './http/schedules.controller.js';
import { SetsController } from './http/sets.controller.js';
import { PlansService } from './plans.service.js';
import { ScheduleReconciler } from './schedule.reconciler.js';
import { ScheduleRepository } from './schedule.repository.js';
import { SchedulesService } from './schedules.service.js';

@Module({
  imports: [CalendarModule, UpgradesModule],
  providers: [
    CampaignRepository,
    ScheduleRepository,
    CampaignPlannerService,
    CampaignsService,
    SchedulesService,
    PlansService,
    CampaignReconciler,
    ScheduleReconciler,
  ],
  exports: [CampaignRepository, PlansService, CampaignsService, SchedulesService, ScheduleReconciler],
})
export class CampaignsModule {}

@Module({
  imports: [CalendarModule, CampaignsModule, UpgradesModule],
  controllers: [PlansController, SetsController, CampaignsController, SchedulesController],
})
export class CampaignsApiModule {
  constructor(upgrades: UpgradesService, campaigns: CampaignsService) {
    upgrades.campaignRefusal = (name, caller) => campaigns.readRefusal(name, caller);
  }
}
