import { tokenKind, tokenStreamId } from '../auth/token-stream.js';
import { CampaignRepository } from '../campaigns/campaign.repository.js';
import { CampaignReconciler } from '../campaigns/campaign.reconciler.js';
import { CampaignPlannerService } from '../campaigns/campaign-planner.service.js';
import { CampaignsService } from '../campaigns/campaigns.service.js';
import { campaignKind } from '../campaigns/engine/evolve.js';
import { scheduleKind } from '../campaigns/engine/schedule.js';
import { campaignGate } from '../campaigns/campaign.gate.js';
import { ScheduleReconciler } from '../campaigns/schedule.reconciler.js';
import { SchedulesService } from '../campaigns/schedules.service.js';
import type { Caller } from '../contract/caller.js';
import type { SharedIntent } from '../contract/campaign.js';
import { DroverError } from '../contract/errors.js';
import { canonicalJson } from '../platform/json.js';
import type { Runtime } from '../platform/runtime.js';
import { StreamRepository } from '../platform/store/stream-repository.js';
import type { Engine } from './core.js';

export interface CampaignParts {
  campaigns: CampaignsService;
  schedules: SchedulesService;
}

/** A schedule acts for the token that saved it, so it must not outlive that token's rights. */
function standing(runtime: Runtime): (caller: Caller) => Promise<void> {
  const tokens = new StreamRepository(tokenKind, runtime);
  return async ({ actor, role, clusters }) => {
    const token = actor.type === 'token' ? (await tokens.load(tokenStreamId(actor.name)))?.state : undefined;
    if (!token) return;
    const expired = token.expiresAt && Date.parse(token.expiresAt) <= runtime.clock.now();
    if (!token.revoked && !expired && canonicalJson([token.role, token.clusters]) === canonicalJson([role, clusters]))
      return;
    const message = `Token ${actor.name}, which saved this schedule, was revoked or has expired. Apply the schedule again with a valid token.`;
    throw new DroverError('forbidden', 'TOKEN_ENDED', message);
  };
}

export function wireCampaigns(runtime: Runtime, engine: Engine): CampaignParts {
  const { clock } = runtime;
  const { dispatcher, gates, calendar, forecasts, reconciler } = engine;
  const campaignRepository = new CampaignRepository(runtime, engine.repository);
  const scheduleRepository = new StreamRepository(scheduleKind, runtime);
  const planner = new CampaignPlannerService({ ...engine, calendar, clock });
  const campaigns = new CampaignsService(campaignRepository, planner, { forecasts, calendar, clock });
  const campaignReconciler = new CampaignReconciler(campaignRepository, engine, runtime);
  const scheduleReconciler = new ScheduleReconciler(
    scheduleRepository,
    campaignRepository,
    campaigns,
    calendar,
    standing(runtime),
    runtime,
  );
  dispatcher.register(campaignKind.name, async (stream) =>
    campaignReconciler.run(await campaignRepository.open(stream)),
  );
  dispatcher.register(scheduleKind.name, async (stream) =>
    scheduleReconciler.run(await scheduleRepository.open(stream)),
  );
  gates.add(campaignGate(campaignRepository));
  reconciler.onReport = (id, fact) => campaignReconciler.receive(id, fact);
  calendar.dependants.push(scheduleKind.name);
  calendar.windowUsers.push(async ({ name }) => {
    const namesIt = ({ intent }: { intent?: SharedIntent }): boolean => intent?.window === name;
    const schedules = (await scheduleRepository.find({ ended: false })).filter(
      ({ state }) => state.window === name || [state, ...state.waves].some(namesIt),
    );
    const open = (await campaignRepository.find({ ended: false })).filter(({ state }) => state.waves.some(namesIt));
    return [...schedules, ...open].map(({ kind, state }) => `${kind} ${state.name}`);
  });
  return { campaigns, schedules: new SchedulesService(scheduleRepository, campaigns, planner, calendar, clock) };
}
