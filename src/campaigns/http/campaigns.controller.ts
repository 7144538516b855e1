import { Controller, Get, Param, Post, Put, Res } from '@nestjs/common';
import { ApiHeader, ApiResponse, ApiTags } from '@nestjs/swagger';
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
const Steers = (summary: string, body: z.ZodType = commandBodySchema): MethodDecorator =>
  Route({ summary, access: 'operator', body, answer: campaignAnswerSchema });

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
    summary: 'Submit a campaign; an equal one changes nothing, and a different one is refused',
    access: 'operator',
    body: campaignSchema,
    answer: campaignAnswerSchema,
  })
  @ApiHeader({ name: 'Prefer', required: false, description: 'With respond-async it is planned after the answer.' })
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
  @Steers('Let a wave start, now or when its turn comes, or go on with a newer fix pack', approveBodySchema)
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
  @Steers('Resume a paused campaign')
  resume(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'resume' }, who);
  }

  @Post(':name/retry')
  @Steers('Check the clusters that halted it again, and go on')
  retry(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'retry' }, who);
  }

  @Post(':name/skip')
  @Steers('Go on without the clusters that halted it')
  skip(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'skip' }, who);
  }

  @Post(':name/abort')
  @Steers('End a campaign, and abort its upgrades')
  abort(@Param('name') name: string, @ValidBody(commandBodySchema) body: Body, @Who() who: Caller): Promise<Campaign> {
    return this.campaigns.command(name, { ...body, name: 'abort' }, who);
  }
}
