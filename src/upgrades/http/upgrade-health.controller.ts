import { Controller, Get, Param } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../../contract/caller.js';
import { type Health, healthSchema } from '../../contract/health.js';
import { Route, Who } from '../../platform/http/route.js';
import { HealthService } from '../health.service.js';

@ApiTags('upgrades')
@Controller('v1')
export class UpgradeHealthController {
  constructor(private readonly health: HealthService) {}

  @Get('upgrades/:id/health')
  @Route({
    summary: 'Show the workloads that an upgrade waits for, and its checks',
    details:
      "They are read at that moment. Each of the `workloads` comes with a pod's reason, or `workloadsProblem` says why they cannot be read. `checks` has each check's value, until the upgrade has ended.",
    access: 'viewer',
    answer: healthSchema,
  })
  read(@Param('id') id: string, @Who() caller: Caller): Promise<Health> {
    return this.health.of(id, caller);
  }
}
