import { Controller, Delete, Get, Param, Put } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import {
  type Occurrence,
  type OccurrenceQuery,
  occurrenceQuerySchema,
  occurrenceSchema,
  type WindowAnswer,
  windowAnswerSchema,
  type WindowDocument,
  windowSchema,
} from '../contract/calendar.js';
import type { Caller } from '../contract/caller.js';
import { type SetQuery, setQuerySchema } from '../contract/diff.js';
import { fields } from '../contract/fields.js';
import { type Page, pageFields, pageOf, type PageQuery, slicePage } from '../contract/page.js';
import { Route, ValidBody, ValidQuery, Who } from '../platform/http/route.js';
import { CalendarService } from './calendar.service.js';
import { presentSpan } from './present.js';

const querySchema = fields(pageFields);
const answer = windowAnswerSchema;

@ApiTags('windows')
@Controller('v1/windows')
export class WindowsController {
  constructor(private readonly calendar: CalendarService) {}

  @Get()
  @Route({ summary: 'List the maintenance windows', access: 'viewer', query: querySchema, answer: pageOf(answer) })
  async list(@ValidQuery(querySchema) query: PageQuery, @Who() caller: Caller): Promise<Page<WindowAnswer>> {
    return slicePage(await this.calendar.listWindows(caller), query);
  }

  @Get(':name')
  @Route({ summary: 'Read a window', access: 'viewer', answer })
  get(@Param('name') name: string, @Who() caller: Caller): Promise<WindowAnswer> {
    return this.calendar.getWindow(name, caller);
  }

  @Get(':name/occurrences')
  @Route({
    summary: 'List the next openings of a window',
    access: 'viewer',
    query: occurrenceQuerySchema,
    answer: pageOf(occurrenceSchema),
  })
  async occurrences(
    @Param('name') name: string,
    @ValidQuery(occurrenceQuerySchema) { from, count }: OccurrenceQuery,
    @Who() caller: Caller,
  ): Promise<Page<Occurrence>> {
    const spans = await this.calendar.occurrences(name, from ? Date.parse(from) : undefined, count, caller);
    return { items: spans.map(presentSpan), next: null };
  }

  @Put(':name')
  @Route({
    summary: 'Save a window',
    details:
      'Creating or changing one needs an admin, so an operator can only save an equal document, which records nothing. A change applies at once, also to upgrades that are waiting.',
    access: 'operator',
    body: windowSchema,
    query: setQuerySchema,
    answer,
  })
  put(
    @Param('name') name: string,
    @ValidBody(windowSchema) window: WindowDocument,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<WindowAnswer> {
    return this.calendar.putWindow(name, window, caller, set);
  }

  @Delete(':name')
  @Route({
    summary: 'Delete a window',
    details:
      'It is refused with `WINDOW_IN_USE` while an unfinished upgrade, a campaign or a schedule needs the window.',
    access: 'admin',
    query: setQuerySchema,
    answer,
  })
  delete(
    @Param('name') name: string,
    @ValidQuery(setQuerySchema) { set }: SetQuery,
    @Who() caller: Caller,
  ): Promise<WindowAnswer> {
    return this.calendar.deleteWindow(name, caller, set);
  }
}
