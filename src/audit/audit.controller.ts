import { pipeline } from 'node:stream/promises';
import { Controller, Get, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import { type AuditQuery, auditQuerySchema, type Verification, verificationSchema } from '../contract/audit.js';
import { invalidField } from '../contract/errors.js';
import { eventSchema } from '../contract/event.js';
import { pageOf } from '../contract/page.js';
import { type AuthenticatedRequest, Route, ValidQuery } from '../platform/http/route.js';
import { Store } from '../platform/store/store.js';
import { UpgradesService } from '../upgrades/upgrades.service.js';
import { AuditLog, type Entry } from './audit-log.js';
import { csvLines, jsonLines } from './formats/lines.js';
import { markdownReport } from './formats/report.js';
import { Verifier } from './verifier.js';

const TYPES = { json: 'application/json', jsonl: 'application/x-ndjson', csv: 'text/csv', markdown: 'text/markdown' };
type Format = keyof typeof TYPES;

function acceptedFormat(request: AuthenticatedRequest): Format {
  const type = request.accepts(Object.values(TYPES));
  return (Object.keys(TYPES) as Format[]).find((format) => TYPES[format] === type) ?? 'json';
}

async function sendLines(batches: AsyncGenerator<Entry[]>, format: 'jsonl' | 'csv', response: Response): Promise<void> {
  const render = (entries: Entry[], isFirst: boolean): string =>
    format === 'csv' ? csvLines(entries, isFirst) : jsonLines(entries.map(({ event }) => event));
  // A failure before the first batch is still a problem document. A later one cuts the connection, so it cannot pass for the end.
  const first = (await batches.next()).value as Entry[];
  response.type(TYPES[format]).write(render(first, true));
  await pipeline(async function* () {
    for await (const entries of batches) yield render(entries, false);
  }, response).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}

@ApiTags('audit')
@Controller('v1')
export class AuditController {
  constructor(
    private readonly log: AuditLog,
    private readonly verifier: Verifier,
    private readonly upgrades: UpgradesService,
    private readonly store: Store,
  ) {}

  @Get('events')
  @Route({
    summary: 'List or export all events, oldest first',
    details:
      'Only admins see the events of tokens, and a token with a cluster limit sees only those of upgrades. CSV has the columns `at`, `streamId`, `sequence`, `type`, `actorType`, `actorName`, `cluster`, `ticket`, `reason`, `data` and `hash`. Do not poll it as a feed, since an event that is being stored as you read can land behind your cursor.',
    access: 'viewer',
    query: auditQuerySchema,
    answer: pageOf(eventSchema),
  })
  async events(
    @ValidQuery(auditQuerySchema) query: AuditQuery,
    @Req() request: AuthenticatedRequest,
    @Res() response: Response,
  ): Promise<void> {
    const { caller } = request;
    const { format = acceptedFormat(request) } = query;
    const upgrade = query.upgrade === undefined ? undefined : await this.upgrades.get(query.upgrade, caller);
    const filter = { ...query, streamId: upgrade?.id };
    if (format === 'json') return void response.json(await this.log.page(filter, query, caller));
    if (format !== 'markdown') return sendLines(this.log.batches(filter, caller), format, response);
    if (!upgrade)
      throw invalidField('INVALID_INPUT', '/upgrade', 'Is required, since a report covers one upgrade. Give its id.');
    response.type(TYPES.markdown).send(markdownReport(upgrade, await this.store.events(upgrade.id)));
  }

  @Get('audit/verification')
  @Route({
    summary: 'Check the hash chains, and compare every event with the archive',
    details: 'It names the first fault of each stream, oldest first. Each call reads the whole archive.',
    access: 'admin',
    everyCluster: true,
    answer: verificationSchema,
  })
  verify(): Promise<Verification> {
    return this.verifier.verify();
  }
}
