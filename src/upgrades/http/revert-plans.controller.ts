import { Controller, Param, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../../contract/caller.js';
import { type Plan, planSchema } from '../../contract/plan.js';
import { type RevertBody, revertBodySchema } from '../../contract/upgrade.js';
import { Route, ValidBody, Who } from '../../platform/http/route.js';
import { SubmissionsService } from '../submissions.service.js';

@ApiTags('upgrades')
@Controller('v1')
export class RevertPlansController {
  constructor(private readonly submissions: SubmissionsService) {}

  @Post('upgrades/:id/revert/plan')
  @Route({
    summary: 'Show what a revert would do',
    details: 'It takes the same body as the revert, and changes nothing.',
    access: 'operator',
    body: revertBodySchema,
    answer: planSchema,
  })
  plan(@Param('id') id: string, @ValidBody(revertBodySchema) body: RevertBody, @Who() caller: Caller): Promise<Plan> {
    return this.submissions.planRevert(id, caller, body);
  }
}
