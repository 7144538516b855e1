import { Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../contract/caller.js';
import { type Intent, intentSchema } from '../contract/intent.js';
import { type Plan, planSchema } from '../contract/plan.js';
import { Route, ValidBody, Who } from '../platform/http/route.js';
import { Planner } from '../upgrades/planner.js';

@ApiTags('plans')
@Controller('v1/plans')
export class PlansController {
  constructor(private readonly planner: Planner) {}

  @Post()
  @Route({ summary: 'Plan an intent, and write nothing', access: 'viewer', body: intentSchema, answer: planSchema })
  plan(@ValidBody(intentSchema) intent: Intent, @Who() caller: Caller): Promise<Plan> {
    return this.planner.preview(intent, caller);
  }
}
