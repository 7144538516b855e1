import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../../contract/caller.js';
import { type Schedule, scheduleAnswerSchema, type ScheduleDocument, scheduleSchema } from '../../contract/campaign.js';
import { type SetQuery, setQuerySchema } from '../../contract/diff.js';
import { fields } from '../../contract/fields.js';
import { type Page, pageFields, pageOf, type PageQuery, slicePage } from '../../contract/page.js';
import { Route, ValidBody, ValidQuery, Who } from '../../platform/http/route.js';
import { SchedulesService } from '../schedules.service.js';

const query = fields(pageFields);
const answer = scheduleAnswerSchema;

@ApiTags('schedules')
@Controller('v1/schedules')
export class SchedulesController {
  constructor(private readonly schedules: SchedulesService) {}

  @Get()
  @Route({ summary: 'List schedules', access: 'viewer', query, answer: pageOf(answer) })
  async list(@ValidQuery(query) page: PageQuery, @Who() caller: Caller): Promise<Page<Schedule>> {
    return slicePage(await this.schedules.list(caller), page);
  }

  @Get(':name')
  @Route({
    summary: 'Read a schedule, with its last runs',
    details: '`runs` holds the last 20 openings, newest first.',
    access: 'viewer',
    answer,
  })
  get(@Param('name') name: string, @Who() caller: Caller): Promise<Schedule> {
    return this.schedules.get(name, caller);
  }

  @Put(':name')
  @Route({
    summary: 'Create or replace a schedule',
    details:
      'Its campaigns run with the role and the cluster limit of whoever saved it last. If it is first saved while its window is open, it runs at once.',
    access: 'operator',
    body: scheduleSchema,
    query: setQuerySchema,
    answer,
  })
  put(
    @Param('name') name: string,
    @ValidBody(scheduleSchema) document: ScheduleDocument,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<Schedule> {
    return this.schedules.put(name, document, caller, set);
  }

  @Delete(':name')
  @Route({
    summary: 'Delete a schedule; a campaign that it has started goes on',
    access: 'operator',
    query: setQuerySchema,
    answer,
  })
  delete(
    @Param('name') name: string,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<Schedule> {
    return this.schedules.delete(name, caller, set);
  }
}
