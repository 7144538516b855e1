import { Module } from '@nestjs/common';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { ChecksService } from './checks.service.js';
import { SilencesService } from './silences.service.js';

@Module({ imports: [UpgradesModule], providers: [ChecksService, SilencesService] })
export class MonitoringModule {}
