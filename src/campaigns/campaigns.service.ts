import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CalendarService } from '../calendar/calendar.service.js';
import { type Caller, roleRefusal } from '../contract/caller.js';
import {
  type Campaign,
  type CampaignDocument,
  campaignName,
  type CampaignPlan,
  type CampaignQuery,
} from '../contract/campaign.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { type Page, toPage } from '../contract/page.js';
import type { Finding } from '../contract/problem.js';
import { validate } from '../contract/validate.js';
import { Clock } from '../platform/clock.js';
import { canonicalJson } from '../platform/json.js';
import { mayReach } from '../platform/patterns.js';
import type { Stream } from '../platform/store/store.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignPlannerService, type Waves } from './campaign-planner.service.js';
import { type CampaignCommand, decideCommand, refusalOf } from './engine/commands.js';
import { campaignId, type CampaignState, scheduleId } from './engine/state.js';
import { forecastCampaign } from './forecast.js';
import { presentCampaign } from './http/present.js';
import { ForecastService } from '../upgrades/planning/forecast/forecast.service.js';

export function checkName(name: string, inDocument: string | undefined): void {
  validate(z.object({ name: campaignName }), { name });
  if (inDocument !== undefined && inDocument !== name)
    throw invalidField('INVALID_INPUT', '/name', `${shown(inDocument)} differs from ${shown(name)} in the URL.`);
}

export function refuseBlocked(findings: Finding[]): void {
  const blockers = blockersIn(findings).map(({ message, hint }) => `${message} ${hint}`);
  if (blockers.length > 0) throw new DroverError('invalid', 'PLAN_BLOCKED', blockers.join(' '), { findings });
}

/** A caller with a cluster limit sees a campaign only if it may reach every cluster in it. */
const maySee = (caller: Caller, { waves }: CampaignState): boolean =>
  waves.every(({ members, leftOut }) => [...members, ...leftOut].every(({ cluster }) => mayReach(caller, cluster)));

/** Plans, submits, reads and steers campaigns on behalf of a caller. */
@Injectable()
export class CampaignsService {
  constructor(
    private readonly repository: CampaignRepository,
    private readonly planner: CampaignPlannerService,
    private readonly forecasts: ForecastService,
    private readonly calendar: CalendarService,
    private readonly clock: Clock,
  ) {}

  async preview(document: Waves, caller: Caller): Promise<CampaignPlan> {
    const { forecasts, calendar, clock } = this;
    return forecastCampaign(await this.planner.plan(document, caller), forecasts, await calendar.read(), clock.now());
  }

  async put(name: string, { name: inDocument, intent, waves }: CampaignDocument, caller: Caller): Promise<Campaign> {
    checkName(name, inDocument);
    const document = { intent, waves };
    // A repeat is answered even while the provider is down.
    const state = (await this.find(name)) ?? (await this.submit(name, document, caller)) ?? (await this.find(name));
    if (state && maySee(caller, state) && canonicalJson(state.document) === canonicalJson(document))
      return this.present(state, caller);
    const message = `There is already a different campaign ${shown(name)}, and a campaign never changes. Give this one a new name.`;
    throw new DroverError('conflict', 'CAMPAIGN_EXISTS', message);
  }

  /** Undefined when the name is taken, or the schedule has a campaign that has not ended. */
  async submit(name: string, document: Waves, caller: Caller, schedule?: string): Promise<CampaignState | undefined> {
    const { waves, findings } = await this.planner.plan(document, caller, { lenient: schedule !== undefined });
    refuseBlocked(findings);
    const { actor, role, clusters } = caller;
    const event = this.repository.stamp(
      {
        type: 'CampaignSubmitted',
        data: { name, document, caller: { actor, role, clusters }, schedule, waves, findings },
      },
      schedule ? { type: 'schedule', name: schedule } : actor,
    );
    return (await this.repository.append(campaignId(name), undefined, [event], this.clock.now()))?.state;
  }

  async get(name: string, caller: Caller): Promise<Campaign> {
    return this.present(await this.require(name, caller), caller);
  }

  /** Says why a caller that knows a campaign from one of its upgrades may not read it. */
  async readRefusal(name: string, caller: Caller): Promise<string | undefined> {
    const state = caller.clusters && (await this.find(name));
    return state && !maySee(caller, state) ? 'It also has clusters that this token does not reach.' : undefined;
  }

  /** Newest first. */
  async list({ status, schedule, limit, cursor }: CampaignQuery, caller: Caller): Promise<Page<Campaign>> {
    const filter = { status, parent: schedule && scheduleId(schedule), newestFirst: true, limit: limit + 1 };
    const visible: Stream<CampaignState>[] = [];
    let batch = await this.repository.findReadable({
      ...filter,
      cursor: cursor === undefined ? undefined : Number(cursor),
    });
    while (visible.push(...batch.filter(({ state }) => maySee(caller, state))) <= limit && batch.length > limit)
      batch = await this.repository.findReadable({ ...filter, cursor: batch.at(-1)?.position });
    const page = toPage(
      visible,
      limit,
      (stream) => stream.position,
      (stream) => this.present(stream.state, caller),
    );
    return { ...page, items: await Promise.all(page.items) };
  }

  async command(name: string, command: Omit<CampaignCommand, 'actor'>, caller: Caller): Promise<Campaign> {
    const { actor } = caller;
    const known = await this.require(name, caller);
    const written = await this.repository.update(
      campaignId(name),
      actor,
      async (state = known) => {
        const open = (await this.repository.upgradesOf(state)).upgrades.filter(({ ended }) => !ended);
        return decideCommand(state, { ...command, actor }, open);
      },
      { wake: true },
    );
    return this.present(written?.state ?? known, caller);
  }

  private async present(state: CampaignState, caller: Caller): Promise<Campaign> {
    const campaign = presentCampaign(state, (await this.repository.upgradesOf(state)).upgrades);
    const actions = campaign.actions.map((action) => ({
      ...action,
      refusal: roleRefusal(caller, 'operator', 'Giving a command') ?? refusalOf(state, action.name, caller.actor),
    }));
    return { ...campaign, actions };
  }

  private async find(name: string): Promise<CampaignState | undefined> {
    return (await this.repository.load(campaignId(name)))?.state;
  }

  private async require(name: string, caller: Caller): Promise<CampaignState> {
    const state = await this.find(name);
    if (state && maySee(caller, state)) return state;
    const message = `There is no campaign ${shown(name)}. "drover campaigns" lists them.`;
    throw new DroverError('not-found', 'UNKNOWN_CAMPAIGN', message);
  }
}
