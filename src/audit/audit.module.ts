import { type DynamicModule, Module } from '@nestjs/common';
import type { Database } from '../platform/database/database.js';
import type { Diagnostics } from '../platform/diagnostics.js';
import { inBackground } from '../platform/background.js';
import type { Runtime } from '../platform/runtime.js';
import { checkArchive } from './archive/archive-check.js';
import { archiveSettings } from './archive/archive-settings.js';
import { Archiver } from './archive/archiver.js';
import { Bucket } from './archive/bucket.js';
import { AuditLog } from './audit-log.js';
import { AuditController } from './audit.controller.js';
import { Verifier } from './verifier.js';

const PAUSE_MS = 2000;

@Module({})
export class AuditModule {
  static create(runtime: Runtime, database: Database, diagnostics: Diagnostics): DynamicModule {
    const { settings, config, clock, log } = runtime;
    const archive = archiveSettings(settings.env, config);
    const bucket = archive && new Bucket(archive, runtime);
    const archiver = bucket && settings.role !== 'api' ? new Archiver(database, bucket, clock) : undefined;
    diagnostics.add('archive', async () => [await checkArchive(bucket, database, clock.now(), archiver?.lastError)]);
    return {
      module: AuditModule,
      controllers: settings.role === 'worker' ? [] : [AuditController],
      providers: [
        { provide: AuditLog, useValue: new AuditLog(database) },
        { provide: Verifier, useValue: new Verifier(database, bucket) },
        ...(archiver ? [inBackground('Archiving', PAUSE_MS, log, () => archiver.turn())] : []),
      ],
    };
  }
}
