import { setTimeout } from 'node:timers/promises';
import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Database } from '../platform/database/database.js';
import { Route } from '../platform/http/route.js';
import { Shutdown, shuttingDown } from '../platform/shutdown.js';
import { databaseUnavailable } from '../platform/store/postgres-store.js';

const PATIENCE_MS = 3000;

@ApiTags('health')
@Controller()
export class HealthController {
  constructor(
    private readonly database: Database,
    private readonly shutdown: Shutdown,
  ) {}

  @Get('healthz')
  @Route({
    summary: 'The liveness probe',
    details: 'It answers 200 for as long as the process runs.',
    access: 'public',
  })
  alive(): { status: string } {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Route({
    summary: 'The readiness probe',
    details:
      'It answers 200 if the database answers within 3 seconds, and 503 if not or while the process shuts down. An outage of a provider, the queue, the archive or a notification target does not make Drover unready.',
    access: 'public',
  })
  async ready(): Promise<{ status: string }> {
    if (this.shutdown.begun) throw shuttingDown();
    // A database that hangs is as unready as one that refuses.
    const tooLate = setTimeout(PATIENCE_MS, false, { ref: false });
    if (!(await Promise.race([this.database.reachable(), tooLate]))) throw databaseUnavailable(undefined);
    return { status: 'ok' };
  }
}
