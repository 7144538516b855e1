import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Database } from '../platform/database/database.js';
import { Route } from '../platform/http/route.js';
import { databaseUnavailable } from '../platform/store/postgres-store.js';

@ApiTags('health')
@Controller()
export class HealthController {
  constructor(private readonly database: Database) {}

  @Get('healthz')
  @Route({ summary: 'The process is alive', access: 'public' })
  alive(): { status: string } {
    return { status: 'ok' };
  }

  @Get('readyz')
  @Route({ summary: 'The database answers', access: 'public' })
  async ready(): Promise<{ status: string }> {
    if (!(await this.database.reachable())) throw databaseUnavailable(undefined);
    return { status: 'ok' };
  }
}
