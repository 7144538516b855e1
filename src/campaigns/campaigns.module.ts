import { Module } from '@nestjs/common';
import { CampaignsController } from './http/campaigns.controller.js';
import { PlansController } from './http/plans.controller.js';
import { SchedulesController } from './http/schedules.controller.js';

@Module({ controllers: [PlansController, CampaignsController, SchedulesController] })
export class CampaignsModule {}
