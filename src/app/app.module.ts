import { type DynamicModule, Module, type ValueProvider } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { AuthModule, TokensModule } from '../auth/auth.module.js';
import { CalendarModule } from '../calendar/calendar.module.js';
import { CampaignsModule } from '../campaigns/campaigns.module.js';
import { FleetModule } from '../fleet/fleet.module.js';
import { NotificationsModule } from '../notifications/notifications.module.js';
import type { Database } from '../platform/database/database.js';
import type { ReconcileQueue } from '../platform/queue/reconcile-queue.js';
import { QueueModule } from '../platform/queue/queue.module.js';
import { Runtime } from '../platform/runtime.js';
import { Store } from '../platform/store/store.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { ConsoleModule } from './console.module.js';
import { DiagnosticsModule } from '../diagnostics/diagnostics.module.js';
import type { Core } from './core.js';
import { HealthController } from './health.controller.js';
import { MetricsController } from '../metrics/metrics.controller.js';
import type { Metrics } from '../metrics/metrics.js';

interface ProcessParts {
  database: Database;
  reconcileQueue: ReconcileQueue;
  metrics: Metrics;
}

@Module({})
class CoreModule {}

@Module({ controllers: [HealthController, MetricsController] })
export class AppModule {
  /** Every object of the core can be injected by its class. */
  static async create(runtime: Runtime, core: Core, parts: ProcessParts): Promise<DynamicModule> {
    const { database, reconcileQueue, metrics } = parts;
    const objects = [...(Object.values(core) as object[]), database, reconcileQueue, metrics];
    const providers: ValueProvider[] = [
      { provide: Runtime, useValue: runtime },
      { provide: Store, useValue: runtime.store },
      ...objects.map((object) => ({ provide: object.constructor, useValue: object })),
    ];
    const everywhere = [
      AuthModule,
      AuditModule.create(runtime, database, core.diagnostics),
      NotificationsModule.create(runtime, database),
    ];
    const api = [
      UpgradesModule,
      FleetModule,
      CalendarModule,
      CampaignsModule,
      TokensModule,
      DiagnosticsModule,
      ConsoleModule,
    ];
    return {
      module: AppModule,
      imports: [
        { module: CoreModule, global: true, providers, exports: providers },
        await QueueModule.create(runtime.settings, database, runtime.log),
        ...everywhere,
        ...(runtime.settings.role === 'worker' ? [] : api),
      ],
    };
  }
}
