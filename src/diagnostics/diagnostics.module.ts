import { InjectQueue } from '@nestjs/bullmq';
import { Module } from '@nestjs/common';
import { Queue } from 'bullmq';
import { ClustersService } from '../clusters/clusters.service.js';
import { Database } from '../platform/database/database.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { QUEUE } from '../platform/queue/reconcile-queue.js';
import { Runtime } from '../platform/runtime.js';
import { DiagnosticsController } from './diagnostics.controller.js';
import { probeDatabase, probeQueue } from './own-probes.js';
import { probeProviders } from './provider-probes.js';

@Module({ controllers: [DiagnosticsController] })
export class DiagnosticsModule {
  constructor(
    diagnostics: Diagnostics,
    runtime: Runtime,
    database: Database,
    clusters: ClustersService,
    @InjectQueue(QUEUE) queue: Queue,
  ) {
    diagnostics.add('database', () => probeDatabase(database));
    diagnostics.add('queue', () => probeQueue(queue, runtime));
    diagnostics.add('connections', (caller, cluster) => probeProviders(clusters, caller, cluster));
  }
}
