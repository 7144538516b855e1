import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { type FreezeAnswer, freezeAnswerSchema, type FreezeDocument, freezeSchema } from '../contract/calendar.js';
import type { Caller } from '../contract/caller.js';
import { type SetQuery, setQuerySchema } from '../contract/diff.js';
import { fields } from '../contract/fields.js';
import { type Page, pageFields, pageOf, type PageQuery, slicePage } from '../contract/page.js';
import { Route, ValidBody, ValidQuery, Who } from '../platform/http/route.js';
import { CalendarService } from './calendar.service.js';

const querySchema = fields(pageFields);
const answer = freezeAnswerSchema;

@ApiTags('freezes')
@Controller('v1/freezes')
export class FreezesController {
  constructor(private readonly calendar: CalendarService) {}

  @Get()
  @Route({ summary: 'List the freezes', access: 'viewer', query: querySchema, answer: pageOf(answer) })
  async list(@ValidQuery(querySchema) query: PageQuery, @Who() caller: Caller): Promise<Page<FreezeAnswer>> {
    return slicePage(await this.calendar.listFreezes(caller), query);
  }

  @Get(':name')
  @Route({
    summary: 'Read a freeze',
    details: 'If the caller may not delete it, `deleteRefusal` says why.',
    access: 'viewer',
    answer,
  })
  get(@Param('name') name: string, @Who() caller: Caller): Promise<FreezeAnswer> {
    return this.calendar.getFreeze(name, caller);
  }

  @Put(':name')
  @Route({
    summary: 'Save a freeze',
    details: 'An operator can create one, but changing one needs an admin. Saving an equal document records nothing.',
    access: 'operator',
    body: freezeSchema,
    query: setQuerySchema,
    answer,
  })
  put(
    @Param('name') name: string,
    @ValidBody(freezeSchema) freeze: FreezeDocument,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<FreezeAnswer> {
    return this.calendar.putFreeze(name, freeze, caller, set);
  }

  @Delete(':name')
  @Route({
    summary: 'Delete a freeze, so that the upgrades that waited for it go on',
    access: 'admin',
    query: setQuerySchema,
    answer,
  })
  delete(
    @Param('name') name: string,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<FreezeAnswer> {
    return this.calendar.deleteFreeze(name, caller, set);
  }
}
