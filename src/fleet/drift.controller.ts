import { Controller, Get, Param } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Caller } from '../contract/caller.js';
import { type DriftPage, driftPageSchema } from '../contract/drift.js';
import { fields } from '../contract/fields.js';
import { pageFields, type PageQuery } from '../contract/page.js';
import { Route, ValidQuery, Who } from '../platform/http/route.js';
import { DriftService } from './drift.service.js';

const query = fields(pageFields);

@ApiTags('schedules')
@Controller('v1/schedules')
export class DriftController {
  constructor(private readonly drift: DriftService) {}

  @Get(':name/drift')
  @Route({
    summary: "Compare a schedule's clusters with it",
    details:
      'It has an item for each cluster of the next run, from stored readings, and `problems` for the connections that did not answer. A reading that is over a day old, or whose renewal failed, can show differences but never a match.',
    access: 'viewer',
    query,
    answer: driftPageSchema,
  })
  list(@Param('name') name: string, @ValidQuery(query) page: PageQuery, @Who() caller: Caller): Promise<DriftPage> {
    return this.drift.list(name, page, caller);
  }
}
