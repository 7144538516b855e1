import { Module } from '@nestjs/common';
import { UpgradesController } from './upgrades.controller.js';

@Module({ controllers: [UpgradesController] })
export class UpgradesModule {}
