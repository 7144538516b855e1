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
import { type Finding, warning } from '../contract/problem.js';
import type { Wait } from '../contract/upgrade.js';
import { validate } from '../contract/validate.js';
import { Clock } from '../platform/clock.js';
import { canonicalJson } from '../platform/json.js';
import { mayReach } from '../platform/patterns.js';
import type { Stream } from '../platform/store/store.js';
import { SYSTEM } from '../platform/store/stream-repository.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { refuseOverride } from '../upgrades/domain/overrides.js';
import { asField } from '../upgrades/planning/planner.service.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignPlannerService, type Waves } from './campaign-planner.service.js';
import { type CampaignCommand, decideCommand, refusalOf } from './engine/commands.js';
import { following, PLANNING } from './engine/prepare.js';
import { campaignId, type CampaignState, scheduleId } from './engine/state.js';
import { mergeIntents } from './engine/waves.js';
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

/** A campaign that planning refused has done nothing, so its name is free for the mended document. */
const frees = (caller: Caller, state: CampaignState): boolean => state.refusal !== undefined && maySee(caller, state);

export function checkOverrides({ intent, waves }: Waves, caller: Caller): void {
  for (const wave of waves) refuseOverride(mergeIntents(intent, wave.intent), caller);
}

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
    const planned = await this.planner.plan(document, caller);
    const findings = await this.inViewOfPredecessor(planned.findings, document, caller);
    return forecastCampaign({ ...planned, findings }, forecasts, await calendar.read(), clock.now());
  }

  /** With `planLater` it answers once the clusters are known, and the campaign plans them itself. */
  async put(name: string, given: CampaignDocument, caller: Caller, { planLater = false } = {}): Promise<Campaign> {
    checkName(name, given.name);
    if (given.after === name) throw invalidField('INVALID_INPUT', '/after', 'A campaign cannot follow itself.');
    const document = { after: given.after, intent: given.intent, waves: given.waves };
    // A repeat is answered even while the provider is down.
    const state =
      (await this.findStanding(name, caller)) ??
      (await this.submit(name, document, caller, { planLater })) ??
      (await this.find(name));
    if (state && maySee(caller, state) && canonicalJson(state.document) === canonicalJson(document))
      return this.present(state, caller);
    const message = `There is already a different campaign ${shown(name)}, and a campaign never changes. Give this one a new name.`;
    throw new DroverError('conflict', 'CAMPAIGN_EXISTS', message);
  }

  /** Undefined when the name is taken, or the schedule has a campaign that has not ended. */
  async submit(
    name: string,
    document: Waves,
    caller: Caller,
    { schedule, planLater }: { schedule?: string; planLater?: boolean },
  ): Promise<CampaignState | undefined> {
    const { planner, repository } = this;
    checkOverrides(document, caller);
    const wait = (await this.waitForPredecessor(document, caller)) ?? (planLater ? PLANNING : undefined);
    const { waves, findings } = wait
      ? await planner.assign(document, caller)
      : await planner.plan(document, caller, { lenient: schedule !== undefined });
    refuseBlocked(findings);
    const earlier = await repository.load(campaignId(name));
    if (earlier && !frees(caller, earlier.state)) return undefined;
    const { actor, role, clusters } = caller;
    const unplanned = wait && true;
    const data = { name, document, caller: { actor, role, clusters }, schedule, waves, findings, unplanned };
    const events = [
      repository.stamp({ type: 'CampaignSubmitted', data }, schedule ? { type: 'schedule', name: schedule } : actor),
      ...(wait ? [repository.stamp({ type: 'CampaignWaitChanged', data: wait }, SYSTEM)] : []),
    ];
    return (await repository.append(campaignId(name), earlier, events, this.clock.now()))?.state;
  }

  /** Finds the campaign that has this name for good. */
  async findStanding(name: string, caller: Caller): Promise<CampaignState | undefined> {
    const state = await this.find(name);
    return state && frees(caller, state) ? undefined : state;
  }

  async get(name: string, caller: Caller): Promise<Campaign> {
    return this.present(await this.require(name, caller), caller);
  }

  /** Says why a caller that knows a campaign from one of its upgrades may not read it. */
  async readRefusal(name: string, caller: Caller): Promise<string | undefined> {
    const state = caller.clusters && (await this.find(name));
    return state && !maySee(caller, state) ? 'It also has clusters that this token has no access to.' : undefined;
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
    const lacksRole = roleRefusal(caller, 'operator', 'Giving a command');
    const actions = campaign.actions.map((action) => ({
      ...action,
      refusal: lacksRole ?? refusalOf(state, action.name, caller.actor),
    }));
    const waves = campaign.waves.map((wave, index) =>
      wave.approvable
        ? { ...wave, approvalRefusal: lacksRole ?? refusalOf(state, 'approve', caller.actor, state.waves[index]) }
        : wave,
    );
    return { ...campaign, actions, waves };
  }

  private async find(name: string): Promise<CampaignState | undefined> {
    return (await this.repository.load(campaignId(name)))?.state;
  }

  /** Undefined when nothing has to succeed first, or it already has. */
  private async waitForPredecessor({ after }: Pick<Waves, 'after'>, caller: Caller): Promise<Wait | undefined> {
    if (after === undefined) return undefined;
    const { ended } = await asField('/after', this.require(after, caller));
    if (!ended) return following(after);
    if (ended.status === 'succeeded') return undefined;
    const message = `Campaign ${after} has ended as ${ended.status}, so it will never succeed. Remove the field.`;
    throw invalidField('PREDECESSOR_FAILED', '/after', message);
  }

  /** The predecessor may be submitted only just before, and will change what the clusters can take. */
  private async inViewOfPredecessor(findings: Finding[], { after }: Waves, caller: Caller): Promise<Finding[]> {
    if (after === undefined) return findings;
    const predecessor = await this.find(after);
    const known = predecessor && maySee(caller, predecessor) ? predecessor : undefined;
    if (known && !(await this.waitForPredecessor({ after }, caller))) return findings;
    const message = `This plan shows the clusters as they are now. They are planned anew once campaign ${after} has succeeded.`;
    const hint = known
      ? 'A cluster that is left out here may be able to take the change by then.'
      : `There is no campaign ${shown(after)} yet. Apply it first, or above this one in the same file.`;
    return [...findings.filter(({ code }) => code !== 'NO_CLUSTERS'), warning('PLANNED_LATER', message, hint)];
  }

  private async require(name: string, caller: Caller): Promise<CampaignState> {
    const state = await this.find(name);
    if (state && maySee(caller, state)) return state;
    const message = `There is no campaign ${shown(name)}. "drover campaigns" lists them.`;
    throw new DroverError('not-found', 'UNKNOWN_CAMPAIGN', message);
  }
}
