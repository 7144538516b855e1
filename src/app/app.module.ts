import { type DynamicModule, Module } from '@nestjs/common';
import { AuditApiModule, AuditModule } from '../audit/audit.module.js';
import { AuthApiModule, AuthModule } from '../auth/auth.module.js';
import { CalendarApiModule, CalendarModule } from '../calendar/calendar.module.js';
import { CampaignsApiModule, CampaignsModule } from '../campaigns/campaigns.module.js';
import { ClustersModule } from '../clusters/clusters.module.js';
import { DiagnosticsModule } from '../diagnostics/diagnostics.module.js';
import { FleetModule } from '../fleet/fleet.module.js';
import { DriftMetricsModule } from '../metrics/drift-metrics.module.js';
import { MetricsModule } from '../metrics/metrics.module.js';
import { MonitoringModule } from '../monitoring/monitoring.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import type { Config } from '../platform/config.js';
import type { Database } from '../platform/database/database.js';
import type { Log } from '../platform/log.js';
import { QueueModule } from '../platform/queue/queue.module.js';
import type { Settings } from '../platform/settings.js';
import { UpgradesApiModule, UpgradesModule } from '../upgrades/upgrades.module.js';
import { CodesController } from './codes.controller.js';
import { createProviders } from './connections.js';
import { ConsoleModule } from './console.module.js';
import { HealthController } from './health.controller.js';
import { Housekeeping } from './housekeeping.js';
import { RuntimeModule } from './runtime.module.js';

export const FEATURES = [
  CalendarModule,
  UpgradesModule,
  MonitoringModule,
  CampaignsModule,
  AuthModule,
  AuditModule,
  NotificationsModule,
  MetricsModule,
];
/** A worker leaves these out, and so answers only probes and metrics. */
export const API = [
  AuditApiModule,
  UpgradesApiModule,
  FleetModule,
  DriftMetricsModule,
  CalendarApiModule,
  CampaignsApiModule,
  AuthApiModule,
  DiagnosticsModule,
  ConsoleModule,
];

@Module({ controllers: [HealthController, CodesController], providers: [Housekeeping] })
export class AppModule {
  static async forRoot(settings: Settings, config: Config, database: Database, log: Log): Promise<DynamicModule> {
    return {
      module: AppModule,
      imports: [
        RuntimeModule.forRoot(settings, config, database, log),
        await QueueModule.forRoot(settings, database),
        ClustersModule.forRoot(createProviders),
        ...FEATURES,
        ...(settings.role === 'worker' ? [] : API),
      ],
    };
  }
}
