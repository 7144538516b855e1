import { Controller, Get, Headers, Param, Post, Req, Res } from '@nestjs/common';
import { ApiHeader, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { z } from 'zod';
import type { Caller } from '../../contract/caller.js';
import { DroverError, invalidField } from '../../contract/errors.js';
import { eventSchema } from '../../contract/event.js';
import { type Intent, intentSchema } from '../../contract/intent.js';
import { type Page, pageOf } from '../../contract/page.js';
import {
  commandBodySchema,
  type EventQuery,
  eventQuerySchema,
  type RevertBody,
  revertBodySchema,
  skipBodySchema,
  type Upgrade,
  type UpgradeQuery,
  upgradeQuerySchema,
  upgradeSchema,
} from '../../contract/upgrade.js';
import { type AuthenticatedRequest, Route, ValidBody, ValidQuery, Who } from '../../platform/http/route.js';
import { EventStreams } from './event-stream.js';
import { SubmissionsService, type Submitted } from '../submissions.service.js';
import { UpgradesService } from '../upgrades.service.js';

type Body = z.output<typeof skipBodySchema>;
const LONGEST_KEY = 255;
const Steers = (summary: string, body: z.ZodType = commandBodySchema): MethodDecorator =>
  Route({ summary, access: 'operator', body, answer: upgradeSchema });
const Starts = (summary: string, body: z.ZodType, access: 'operator' | 'admin' = 'operator'): MethodDecorator =>
  Route({ summary, access, body, status: 202, answer: upgradeSchema });

@ApiTags('upgrades')
@Controller('v1')
export class UpgradesController {
  constructor(
    private readonly submissions: SubmissionsService,
    private readonly upgrades: UpgradesService,
    private readonly streams: EventStreams,
  ) {}

  @Post('upgrades')
  @Starts('Submit an intent; 200 answers with an equal, earlier one', intentSchema)
  @ApiHeader({ name: 'Idempotency-Key', required: false })
  async submit(
    @ValidBody(intentSchema) intent: Intent,
    @Who() caller: Caller,
    @Res() response: Response,
  ): Promise<void> {
    const key = response.req.header('idempotency-key') || undefined;
    if (key && key.length > LONGEST_KEY) {
      throw new DroverError(
        'invalid',
        'INVALID_INPUT',
        `Idempotency-Key is longer than the limit of ${LONGEST_KEY} characters.`,
      );
    }
    // The prefix keeps clients' keys apart from those that campaigns use.
    await this.answer(
      response,
      caller,
      await this.submissions.submit(intent, caller, { idempotencyKey: key && `client:${key}` }),
    );
  }

  @Get('upgrades')
  @Route({
    summary: 'List upgrades, newest first',
    access: 'viewer',
    query: upgradeQuerySchema,
    answer: pageOf(upgradeSchema),
  })
  list(@ValidQuery(upgradeQuerySchema) query: UpgradeQuery, @Who() caller: Caller): Promise<Page<Upgrade>> {
    return this.upgrades.list(query, caller);
  }

  @Get('upgrades/:id')
  @Route({ summary: 'Read an upgrade', access: 'viewer', answer: upgradeSchema })
  get(@Param('id') id: string, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.get(id, caller);
  }

  @Get('upgrades/:id/events')
  @Route({
    summary: 'List its events, or stream them with Accept: text/event-stream',
    access: 'viewer',
    query: eventQuerySchema,
    answer: pageOf(eventSchema),
  })
  @ApiHeader({ name: 'last-event-id', required: false })
  async events(
    @Param('id') id: string,
    @ValidQuery(eventQuerySchema) query: EventQuery,
    @Req() request: AuthenticatedRequest,
    @Res() response: Response,
    @Headers('last-event-id') lastEventId?: string,
  ): Promise<void> {
    const { caller, headers, stillAuthenticated } = request;
    if (!headers.accept?.includes('text/event-stream'))
      return void response.json(await this.upgrades.events(id, query, caller));
    if (query.type)
      throw invalidField('INVALID_INPUT', '/type', 'Filters the list only, since a stream has every event.');
    const after = lastEventId || query.cursor || '0';
    if (!/^\d{1,9}$/.test(after))
      throw new DroverError('invalid', 'INVALID_INPUT', 'Last-Event-ID must be the sequence of an event.');
    await this.streams.follow((await this.upgrades.get(id, caller)).id, Number(after), response, stillAuthenticated);
  }

  @Post('upgrades/:id/pause')
  @Steers('Pause after the step in flight')
  pause(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'pause' }, caller);
  }

  @Post('upgrades/:id/resume')
  @Steers('Resume a paused upgrade')
  resume(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'resume' }, caller);
  }

  @Post('upgrades/:id/retry')
  @Steers('Check again, and go on with a halted upgrade')
  retry(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'retry' }, caller);
  }

  @Post('upgrades/:id/skip')
  @Steers('Leave a node as it is, and go on with a halted upgrade', skipBodySchema)
  skip(@Param('id') id: string, @ValidBody(skipBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'skip' }, caller);
  }

  @Post('upgrades/:id/abort')
  @Steers('End an upgrade, starting nothing new')
  abort(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'abort' }, caller);
  }

  @Post('upgrades/:id/approve')
  @Steers("Approve somebody else's upgrade")
  approve(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'approve' }, caller);
  }

  @Post('upgrades/:id/revert')
  @Starts('Start an upgrade that restores what this one changed', revertBodySchema)
  async revert(
    @Param('id') id: string,
    @ValidBody(revertBodySchema) body: RevertBody,
    @Who() caller: Caller,
    @Res() response: Response,
  ): Promise<void> {
    await this.answer(response, caller, await this.submissions.revert(id, caller, body));
  }

  @Post('clusters/:ref/hand-back')
  @Starts(
    "Lift the holds of ended upgrades, after which the provider finishes without Drover's checks",
    commandBodySchema,
    'admin',
  )
  async handBack(
    @Param('ref') ref: string,
    @ValidBody(commandBodySchema) body: Body,
    @Who() caller: Caller,
    @Res() response: Response,
  ): Promise<void> {
    await this.answer(response, caller, await this.submissions.handBack(ref, caller, body.reason));
  }

  private async answer(response: Response, caller: Caller, { state, created }: Submitted): Promise<void> {
    const upgrade = await this.upgrades.present(state, caller);
    response
      .status(created ? 202 : 200)
      .location(`/v1/upgrades/${state.id}`)
      .json(upgrade);
  }
}
