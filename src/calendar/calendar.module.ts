import { Module } from '@nestjs/common';
import { FreezesController } from './freezes.controller.js';
import { WindowsController } from './windows.controller.js';

@Module({ controllers: [WindowsController, FreezesController] })
export class CalendarModule {}
