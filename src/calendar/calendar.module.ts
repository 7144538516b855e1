import { Module } from '@nestjs/common';
import { CalendarReconciler } from './calendar.reconciler.js';
import { CalendarService } from './calendar.service.js';
import { FreezesController } from './freezes.controller.js';
import { WindowsController } from './windows.controller.js';

@Module({ providers: [CalendarService, CalendarReconciler], exports: [CalendarService] })
export class CalendarModule {}

@Module({ imports: [CalendarModule], controllers: [WindowsController, FreezesController] })
export class CalendarApiModule {}
