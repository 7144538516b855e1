import { Body, Controller, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { z } from 'zod';
import { CalendarService } from '../../calendar/calendar.service.js';
import type { Caller } from '../../contract/caller.js';
import { campaignPlanSchema, campaignSchema, scheduleSchema } from '../../contract/campaign.js';
import {
  type Apply,
  applySchema,
  type DocumentPlan,
  documentPlanSchema,
  namedFreezeSchema,
  namedWindowSchema,
} from '../../contract/diff.js';
import { optional } from '../../contract/fields.js';
import { intentSchema } from '../../contract/intent.js';
import { planSchema } from '../../contract/plan.js';
import { validate } from '../../contract/validate.js';
import { Route, Who } from '../../platform/http/route.js';
import { PlansService } from '../plans.service.js';

const KINDS = ['Upgrade', 'Campaign', 'Schedule', 'Window', 'Freeze'] as const;
const DOCUMENTS: z.ZodObject[] = [intentSchema, campaignSchema, scheduleSchema, namedWindowSchema, namedFreezeSchema];
const applyField = { apply: optional(applySchema) };
const requestSchema = z.looseObject({ kind: optional(z.enum(KINDS)), ...applyField });

/** The kind of an upgrade, a campaign or a schedule may be left out, as on the other routes. */
function kindOf({ kind, cluster, waves, intent, window }: z.output<typeof requestSchema>): (typeof KINDS)[number] {
  if (kind ?? cluster ?? !(waves ?? intent)) return kind ?? 'Upgrade';
  return window ? 'Schedule' : 'Campaign';
}

@ApiTags('plans')
@Controller('v1/plans')
export class PlansController {
  constructor(
    private readonly plans: PlansService,
    private readonly calendar: CalendarService,
  ) {}

  @Post()
  @Route({
    summary: 'Show what applying a document would do, and write nothing',
    details:
      "An Upgrade's plan has `steps`, `findings`, `estimate`, `checks` and `sourceChanges`, and that of a Campaign or a Schedule has a plan for each cluster. Every plan has a `diff` with its `action`, the changed `fields`, the role that it `needs`, and a `refusal` if the caller may not apply it. To plan it together with other documents, add `apply` beside its fields, with `set`, `windows`, `freezes`, `deletedWindows` and `deletedFreezes`.",
    access: 'viewer',
    body: z.union(DOCUMENTS.map(({ shape }) => z.strictObject({ ...shape, ...applyField }))),
    answer: z.union([
      planSchema.extend(documentPlanSchema.shape),
      campaignPlanSchema.extend(documentPlanSchema.shape),
      documentPlanSchema,
    ]),
  })
  plan(@Body() body: unknown = {}, @Who() caller: Caller): Promise<DocumentPlan> {
    const { apply, ...document } = validate(requestSchema, body);
    const plan = (): Promise<DocumentPlan> => this.planOf(kindOf(document), document, caller, apply);
    return apply ? this.calendar.assuming(apply, caller, plan) : plan();
  }

  private planOf(
    kind: (typeof KINDS)[number],
    document: unknown,
    caller: Caller,
    apply?: Apply,
  ): Promise<DocumentPlan> {
    switch (kind) {
      case 'Upgrade':
        return this.plans.upgrade(validate(intentSchema, document), caller, apply);
      case 'Campaign':
        return this.plans.campaign(validate(campaignSchema, document), caller, apply);
      case 'Schedule':
        return this.plans.schedule(validate(scheduleSchema, document), caller, apply);
      case 'Window':
        return this.calendar.planWindow(validate(namedWindowSchema, document), caller, apply?.set);
      case 'Freeze':
        return this.calendar.planFreeze(validate(namedFreezeSchema, document), caller, apply?.set);
    }
  }
}
