import { Body, Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import type { Caller } from '../../contract/caller.js';
import { type CampaignPlan, campaignPlanSchema, campaignSchema, scheduleSchema } from '../../contract/campaign.js';
import { optional } from '../../contract/fields.js';
import { intentSchema } from '../../contract/intent.js';
import { type Plan, planSchema } from '../../contract/plan.js';
import { validate } from '../../contract/validate.js';
import { Route, Who } from '../../platform/http/route.js';
import { PlannerService } from '../../upgrades/planning/planner.service.js';
import { CampaignsService } from '../campaigns.service.js';
import { SchedulesService } from '../schedules.service.js';

const kindSchema = z.looseObject({ kind: optional(z.enum(['Upgrade', 'Campaign', 'Schedule'])) });

/** The kind may be left out, as on the other routes. */
function kindOf(body: unknown): 'Upgrade' | 'Campaign' | 'Schedule' {
  const { kind, cluster, waves, intent, window } = validate(kindSchema, body);
  if (kind ?? cluster ?? !(waves ?? intent)) return kind ?? 'Upgrade';
  return window ? 'Schedule' : 'Campaign';
}

@ApiTags('plans')
@Controller('v1/plans')
export class PlansController {
  constructor(
    private readonly planner: PlannerService,
    private readonly campaigns: CampaignsService,
    private readonly schedules: SchedulesService,
  ) {}

  @Post()
  @Route({
    summary: 'Plan an intent, a campaign or the next run of a schedule, and write nothing',
    access: 'viewer',
    body: z.union([intentSchema, campaignSchema, scheduleSchema]),
    answer: z.union([planSchema, campaignPlanSchema]),
  })
  plan(@Body() body: unknown = {}, @Who() caller: Caller): Promise<Plan | CampaignPlan> {
    switch (kindOf(body)) {
      case 'Upgrade':
        return this.planner.preview(validate(intentSchema, body), caller);
      case 'Campaign':
        return this.campaigns.preview(validate(campaignSchema, body), caller);
      case 'Schedule':
        return this.schedules.preview(validate(scheduleSchema, body), caller);
    }
  }
}
