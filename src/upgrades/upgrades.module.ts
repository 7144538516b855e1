import { Module } from '@nestjs/common';
import { CalendarModule } from '../calendar/calendar.module.js';
import { GateList } from './gates/gate-list.js';
import { HealthService } from './health.service.js';
import { HooksService } from './hooks.service.js';
import { EventStreams } from './http/event-stream.js';
import { RevertPlansController } from './http/revert-plans.controller.js';
import { UpgradeHealthController } from './http/upgrade-health.controller.js';
import { UpgradesController } from './http/upgrades.controller.js';
import { ForecastService } from './planning/forecast/forecast.service.js';
import { PlannerService } from './planning/planner.service.js';
import { PlanRules } from './planning/rules.js';
import { SubmissionsService } from './submissions.service.js';
import { UpgradeReconciler } from './upgrade.reconciler.js';
import { UpgradeRepository } from './upgrade.repository.js';
import { UpgradesService } from './upgrades.service.js';

@Module({
  imports: [CalendarModule],
  providers: [
    GateList,
    PlanRules,
    UpgradeRepository,
    ForecastService,
    PlannerService,
    SubmissionsService,
    UpgradesService,
    UpgradeReconciler,
    HooksService,
  ],
  exports: [
    GateList,
    PlanRules,
    UpgradeRepository,
    ForecastService,
    PlannerService,
    SubmissionsService,
    UpgradesService,
    UpgradeReconciler,
  ],
})
export class UpgradesModule {}

@Module({
  imports: [UpgradesModule],
  controllers: [UpgradesController, RevertPlansController, UpgradeHealthController],
  providers: [EventStreams, HealthService],
})
export class UpgradesApiModule {}
