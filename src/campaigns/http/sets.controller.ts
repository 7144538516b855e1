import { Controller, Get, Param } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../../contract/caller.js';
import { type SetMember, setMemberSchema } from '../../contract/diff.js';
import { fields } from '../../contract/fields.js';
import { type Page, pageFields, pageOf, type PageQuery, slicePage } from '../../contract/page.js';
import { Route, ValidQuery, Who } from '../../platform/http/route.js';
import { PlansService } from '../plans.service.js';

const query = fields(pageFields);

@ApiTags('plans')
@Controller('v1/sets')
export class SetsController {
  constructor(private readonly plans: PlansService) {}

  @Get(':name')
  @Route({
    summary: 'List the schedules, windows and freezes of a set, with what deleting each would take',
    access: 'viewer',
    query,
    answer: pageOf(setMemberSchema),
  })
  async list(
    @Param('name') name: string,
    @ValidQuery(query) page: PageQuery,
    @Who() caller: Caller,
  ): Promise<Page<SetMember>> {
    return slicePage(await this.plans.membersOf(name, caller), page);
  }
}
