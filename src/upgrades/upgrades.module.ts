import { Module } from '@nestjs/common';
import { UpgradesController } from './http/upgrades.controller.js';

@Module({ controllers: [UpgradesController] })
export class UpgradesModule {}
