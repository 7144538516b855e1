import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import { MetricsController } from './metrics.controller.js';
import { Metrics } from './metrics.js';
import { ObservedStore } from './observed-store.js';
import { StateGauges } from './state-gauges.js';

@Module({
  imports: [AuditModule, NotificationsModule],
  controllers: [MetricsController],
  providers: [Metrics, ObservedStore, StateGauges],
  exports: [Metrics, ObservedStore],
})
export class MetricsModule {}
