import { Module } from '@nestjs/common';
import { Gauge } from 'prom-client';
import type { Drift } from '../contract/drift.js';
import { DriftService } from '../fleet/drift.service.js';
import { FleetModule } from '../fleet/fleet.module.js';
import { defined } from './definitions.js';
import { Metrics } from './metrics.js';
import { MetricsModule } from './metrics.module.js';

const STATES = { matching: true, drifted: false, unknown: null };

/** Only a process that serves the API keeps readings, so only it has this gauge. */
@Module({ imports: [FleetModule, MetricsModule] })
export class DriftMetricsModule {
  constructor(drift: DriftService, { registry }: Metrics) {
    new Gauge({
      ...defined<'gauge'>('drover_schedule_clusters'),
      registers: [registry],
      async collect() {
        // Without the database there are no series, and the rest of the scrape must still be answered.
        const schedules = await drift.all().catch(() => new Map<string, Drift[]>());
        this.reset();
        for (const [schedule, items] of schedules)
          for (const [state, value] of Object.entries(STATES))
            this.set({ schedule, state }, items.filter(({ matches }) => matches === value).length);
      },
    });
  }
}
