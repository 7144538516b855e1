import { Inject, Module } from '@nestjs/common';
import { CampaignsModule } from '../campaigns/campaigns.module.js';
import { Clock } from '../platform/clock.js';
import { Database } from '../platform/database/database.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Runtime } from '../platform/runtime.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { checkArchive } from './archive/archive-check.js';
import { archiveSettings } from './archive/archive-settings.js';
import { Archiver } from './archive/archiver.js';
import { Bucket } from './archive/bucket.js';
import { AuditLog } from './audit-log.js';
import { AuditController } from './audit.controller.js';
import { NodeAuditService } from './nodes/node-audit.service.js';
import { NodeRowsService } from './nodes/node-rows.service.js';
import { NodesController } from './nodes/nodes.controller.js';
import { Verifier } from './verifier.js';

/** `Bucket` is injected as null when no archive is set. */
function createBucket(runtime: Runtime): Bucket | null {
  const archive = archiveSettings(runtime.settings.env, runtime.config);
  return archive ? new Bucket(archive, runtime) : null;
}

@Module({
  providers: [AuditLog, Verifier, Archiver, { provide: Bucket, inject: [Runtime], useFactory: createBucket }],
  exports: [AuditLog, Verifier, Bucket],
})
export class AuditModule {
  constructor(
    @Inject(Bucket) bucket: Bucket | null,
    archiver: Archiver,
    database: Database,
    clock: Clock,
    diagnostics: Diagnostics,
  ) {
    diagnostics.add('archive', async () => [await checkArchive(bucket, database, clock.now(), archiver.lastError)]);
  }
}

@Module({
  imports: [AuditModule, CampaignsModule, UpgradesModule],
  controllers: [AuditController, NodesController],
  providers: [NodeAuditService, NodeRowsService],
})
export class AuditApiModule {}
