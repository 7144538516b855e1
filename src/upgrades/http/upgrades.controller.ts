import { Controller, Get, Headers, Param, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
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
const Steers = (summary: string, details?: string, body: z.ZodType = commandBodySchema): MethodDecorator =>
  Route({ summary, details, access: 'operator', body, answer: upgradeSchema });
const starts = { status: 202, answer: upgradeSchema };

@ApiTags('upgrades')
@Controller('v1')
export class UpgradesController {
  constructor(
    private readonly submissions: SubmissionsService,
    private readonly upgrades: UpgradesService,
    private readonly streams: EventStreams,
  ) {}

  @Post('upgrades')
  @Route({
    summary: 'Submit an upgrade',
    details:
      'It answers 202 with the upgrade and a `Location` once that is stored. If an upgrade that is equal in every field has not ended, it answers 200 with that one.',
    access: 'operator',
    body: intentSchema,
    headers: {
      'Idempotency-Key': `Up to ${LONGEST_KEY} characters, kept for good. A repeat is answered with 200 and the same upgrade, and the same key with another body with 422.`,
    },
    ...starts,
  })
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
    summary: "List or stream an upgrade's events",
    details:
      'With `Accept: text/event-stream` it sends server-sent events, and closes when the upgrade has ended. A stream takes no `type`. A client that reads nothing for a minute is cut off, and can take the stream up again.',
    access: 'viewer',
    query: eventQuerySchema,
    headers: { 'last-event-id': 'A stream begins after the event with this `sequence`.' },
    answer: pageOf(eventSchema),
  })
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
  @Steers('Pause an upgrade', 'The step in flight is finished, and nothing starts until it is resumed.')
  pause(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'pause' }, caller);
  }

  @Post('upgrades/:id/resume')
  @Steers('Resume a paused upgrade')
  resume(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'resume' }, caller);
  }

  @Post('upgrades/:id/retry')
  @Steers(
    'Go on with a halted upgrade',
    'Drover checks again first, and counts a node as done if it has recovered. Otherwise it tries again, with new deadlines.',
  )
  retry(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'retry' }, caller);
  }

  @Post('upgrades/:id/skip')
  @Steers(
    'Leave a node as it is, and go on with a halted upgrade',
    'The node stays as it is, even if it is down, and the upgrade will end as `partial`. After `WORKLOADS_UNHEALTHY`, it takes the workloads as they are instead.',
    skipBodySchema,
  )
  skip(@Param('id') id: string, @ValidBody(skipBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'skip' }, caller);
  }

  @Post('upgrades/:id/abort')
  @Steers(
    'End an upgrade',
    'A node that is being drained is given back, and one that the provider has begun on is finished. The upgrade always ends: lifting its holds gets at least an hour, and any that cannot be lifted stay on record for a hand-back.',
  )
  abort(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'abort' }, caller);
  }

  @Post('upgrades/:id/approve')
  @Steers("Approve somebody else's upgrade", 'It lets an upgrade start for which a policy demands a second person.')
  approve(@Param('id') id: string, @ValidBody(commandBodySchema) body: Body, @Who() caller: Caller): Promise<Upgrade> {
    return this.upgrades.command(id, { ...body, name: 'approve' }, caller);
  }

  @Post('upgrades/:id/revert')
  @Route({
    summary: 'Start an upgrade that restores what this one changed',
    details:
      'It answers 202 with the new upgrade, or 200 with a revert that is under way or has succeeded. A revert under way is superseded if the body accepts more, or has another `rollout`. Where there is no way back, as from a version, it answers 422.',
    access: 'operator',
    body: revertBodySchema,
    ...starts,
  })
  async revert(
    @Param('id') id: string,
    @ValidBody(revertBodySchema) body: RevertBody,
    @Who() caller: Caller,
    @Res() response: Response,
  ): Promise<void> {
    await this.answer(response, caller, await this.submissions.revert(id, caller, body));
  }

  @Post('clusters/:ref/hand-back')
  @Route({
    summary: 'Lift the holds that ended upgrades left on a cluster',
    details:
      "It answers 202 with an upgrade that lifts them, or 409 if there are none. The provider then finishes any half-done change without Drover's checks. It obeys neither windows nor freezes.",
    access: 'admin',
    body: commandBodySchema,
    ...starts,
  })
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
