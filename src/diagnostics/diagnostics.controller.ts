import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { z } from 'zod';
import type { Caller } from '../contract/caller.js';
import { type DiagnosticsReport, diagnosticsSchema } from '../contract/diagnostics.js';
import { fields, name } from '../contract/fields.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Route, ValidQuery, Who } from '../platform/http/route.js';

const querySchema = fields({
  cluster: name.optional().describe('Check only the clusters that this name or pattern matches.'),
});

@ApiTags('health')
@Controller('v1/diagnostics')
export class DiagnosticsController {
  constructor(private readonly diagnostics: Diagnostics) {}

  @Get()
  @Route({
    summary: "Check the database, the queue, each connection and each cluster's Kubernetes API",
    details: 'This is what `drover doctor` shows. It changes nothing.',
    access: 'viewer',
    query: querySchema,
    answer: diagnosticsSchema,
  })
  run(@ValidQuery(querySchema) query: z.output<typeof querySchema>, @Who() caller: Caller): Promise<DiagnosticsReport> {
    return this.diagnostics.run(caller, query.cluster);
  }
}
