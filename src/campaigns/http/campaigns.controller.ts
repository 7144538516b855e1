import { Controller, Get, Param, Post, Put, Res } from '@nestjs/common';
import { ApiResponse, ApiTags } from '@nestjs/swagger';
import type { Response } from 'express';
import type { z } from 'zod';
import type { Caller } from '../../contract/caller.js';
import {
  approveBodySchema,
  type Campaign,
  campaignAnswerSchema,
  type CampaignDocument,
  type CampaignQuery,
  campaignQuerySchema,
  campaignSchema,
} from '../../contract/campaign.js';
import { type Page, pageOf } from '../../contract/page.js';
import { commandBodySchema } from '../../contract/upgrade.js';
import { Route, ValidBody, ValidQuery, Who } from '../../platform/http/route.js';
import { CampaignsService } from '../campaigns.service.js';

type Body = z.output<typeof commandBodySchema>;
const Steers = (summary: string, details?: string, body: z.ZodType = commandBodySchema): MethodDecorator =>
  Route({ summary, details, access: 'operator', body, answer: campaignAnswerSchema });

@ApiTags('campaigns')
@Controller('v1/campaigns')
export class CampaignsController {
  constructor(private readonly campaigns: CampaignsService) {}

  @Get()
  @Route({
    summary: 'List campaigns, newest first',
    access: 'viewer',
    query: campaignQuerySchema,
    answer: pageOf(campaignAnswerSchema),
  })
  list(@ValidQuery(campaignQuerySchema) query: CampaignQuery, @Who() caller: Caller): Promise<Page<Campaign>> {
    return this.campaigns.list(query, caller);
  }

  @Get(':name')
  @Route({ summary: 'Read a campaign', access: 'viewer', answer: campaignAnswerSchema })
  get(@Param('name') name: string, @Who() caller: Caller): Promise<Campaign> {
    return this.campaigns.get(name, caller);
  }

  @Put(':name')
  @Route({
    summary: 'Submit a campaign',
    details:
      'An equal document under the same name changes nothing, and a different one is refused with `CAMPAIGN_EXISTS`. The answer waits until every cluster has been planned, which takes minutes for a large fleet.',
    access: 'operator',
    body: campaignSchema,
    headers: {
      Prefer:
        "With `respond-async` it answers 202 as soon as the clusters' names are checked. The campaign then waits with the reason `PLANNING`, and counts its progress in `planning`.",
    },
    answer: campaignAnswerSchema,
  })
  @ApiResponse({ status: 202, description: 'The campaign, whose clusters are yet to be planned' })
  async put(
    @Param('name') name: string,
    @ValidBody(campaignSchema) document: CampaignDocument,
    @Who() caller: Caller,
    @Res() response: Response,
  ): Promise<void> {
    const planLater = /(^|,)\s*respond-async\s*($|[,;])/i.test(response.req.header('prefer') ?? '');
    const campaign = await this.campaigns.put(name, document, caller, { planLater });
    if (planLater && campaign.planning) response.status(202).set('Preference-Applied', 'respond-async');
    response.json(campaign);
  }

  @Post(':name/approve')
  @Steers(
    'Approve a wave',
    'The wave starts now, or when its turn comes. It also lets a campaign go on that waits because IBM has released a newer fix pack than earlier waves ran.',
    approveBodySchema,
  )
  approve(
    @Param('name') name: string,
    @ValidBody(approveBodySchema) body: z.output<typeof approveBodySchema>,
    @Who() who: Caller,
  ): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'approve' }, who);
  }

  @Post(':name/pause')
  @Steers('Start no more clusters, and pause its upgrades')
  pause(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'pause' }, who);
  }

  @Post(':name/resume')
  @Steers('Resume a paused campaign', 'Its upgrades resume too, except those that a person had paused before.')
  resume(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'resume' }, who);
  }

  @Post(':name/retry')
  @Steers('Check the clusters that halted it again, and go on')
  retry(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'retry' }, who);
  }

  @Post(':name/skip')
  @Steers('Go on without the clusters that halted it', 'The campaign will end as `partial`.')
  skip(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'skip' }, who);
  }

  @Post(':name/abort')
  @Steers('End a campaign, and abort its upgrades', 'Their steps in flight are finished first.')
  abort(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'abort' }, who);
  }
}
