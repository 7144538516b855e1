import { Module } from '@nestjs/common';
import { CampaignsController } from './campaigns.controller.js';
import { PlansController } from './plans.controller.js';
import { SchedulesController } from './schedules.controller.js';

@Module({ controllers: [PlansController, CampaignsController, SchedulesController] })
export class CampaignsModule {}
