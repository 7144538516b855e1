import { type DynamicModule, Module } from '@nestjs/common';
import { Metrics } from '../metrics/metrics.js';
import { MetricsModule } from '../metrics/metrics.module.js';
import { ObservedStore } from '../metrics/observed-store.js';
import { Background } from '../platform/background.js';
import { Clock, systemClock } from '../platform/clock.js';
import { Config } from '../platform/config.js';
import { Database } from '../platform/database/database.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Log } from '../platform/log.js';
import { createNetworkTransport } from '../platform/network-transport.js';
import { Dispatcher } from '../platform/queue/dispatcher.js';
import { ReconcileQueue } from '../platform/queue/reconcile-queue.js';
import { Runtime } from '../platform/runtime.js';
import type { Settings } from '../platform/settings.js';
import { Shutdown } from '../platform/shutdown.js';
import { Store } from '../platform/store/store.js';

@Module({})
export class RuntimeModule {
  /** Gives every module the real outside world, and the registries that features add themselves to. */
  static forRoot(settings: Settings, config: Config, database: Database, log: Log): DynamicModule {
    const createRuntime = (
      store: Store,
      { enqueue }: ReconcileQueue,
      metrics: Metrics,
      shutdown: Shutdown,
    ): Runtime => {
      const transport = shutdown.transport(metrics.timed(createNetworkTransport()));
      const clock = shutdown.clock(systemClock);
      return { settings, config, store, enqueue, transport, clock, random: Math.random, log };
    };
    const providers = [
      { provide: Config, useValue: config },
      { provide: Database, useValue: database },
      { provide: Log, useValue: log },
      { provide: Clock, useValue: systemClock },
      { provide: Store, useExisting: ObservedStore },
      { provide: Runtime, inject: [Store, ReconcileQueue, Metrics, Shutdown], useFactory: createRuntime },
      ReconcileQueue,
      Dispatcher,
      Diagnostics,
      Background,
      Shutdown,
    ];
    return { module: RuntimeModule, global: true, imports: [MetricsModule], providers, exports: providers };
  }
}
