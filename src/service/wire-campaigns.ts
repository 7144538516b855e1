import { tokenKind, tokenStreamId } from '../auth/token-stream.js';
import { CampaignJournal } from '../campaigns/campaign-journal.js';
import { CampaignPass } from '../campaigns/campaign-pass.js';
import { CampaignPlanner } from '../campaigns/campaign-planner.js';
import { Campaigns } from '../campaigns/campaigns.js';
import { campaignKind } from '../campaigns/engine/evolve.js';
import { scheduleKind } from '../campaigns/engine/schedule.js';
import { campaignPermit } from '../campaigns/permit.js';
import { SchedulePass } from '../campaigns/schedule-pass.js';
import { Schedules } from '../campaigns/schedules.js';
import type { Caller } from '../contract/caller.js';
import type { SharedIntent } from '../contract/campaign.js';
import { DroverError } from '../contract/errors.js';
import { canonicalJson } from '../platform/json.js';
import type { Runtime } from '../platform/runtime.js';
import { Journal } from '../platform/store/journal.js';
import type { Engine } from './core.js';
import type { CalendarParts } from './wire-calendar.js';

export interface CampaignParts {
  campaigns: Campaigns;
  schedules: Schedules;
}

/** A schedule acts for the token that saved it, so it must not outlive that token's rights. */
function standing(runtime: Runtime): (caller: Caller) => Promise<void> {
  const tokens = new Journal(tokenKind, runtime);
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

export function wireCampaigns(runtime: Runtime, engine: Engine, { calendar }: CalendarParts): CampaignParts {
  const { clock } = runtime;
  const { dispatcher, rules } = engine;
  const campaignJournal = new CampaignJournal(runtime, engine.journal);
  const scheduleJournal = new Journal(scheduleKind, runtime);
  const planner = new CampaignPlanner({ ...engine, calendar, clock });
  const campaigns = new Campaigns(campaignJournal, planner, { rules, calendar, clock });
  const campaignPass = new CampaignPass(campaignJournal, engine, runtime);
  const schedulePass = new SchedulePass(
    scheduleJournal,
    campaignJournal,
    campaigns,
    calendar,
    standing(runtime),
    runtime,
  );
  dispatcher.register(campaignKind.name, async (stream) => campaignPass.run(await campaignJournal.open(stream)));
  dispatcher.register(scheduleKind.name, async (stream) => schedulePass.run(await scheduleJournal.open(stream)));
  rules.permits.push(campaignPermit(campaignJournal));
  calendar.dependants.push(scheduleKind.name);
  calendar.windowUsers.push(async ({ name }) => {
    const namesIt = ({ intent }: { intent?: SharedIntent }): boolean => intent?.window === name;
    const schedules = (await scheduleJournal.find({ ended: false })).filter(
      ({ state }) => state.window === name || [state, ...state.waves].some(namesIt),
    );
    const open = (await campaignJournal.find({ ended: false })).filter(({ state }) => state.waves.some(namesIt));
    return [...schedules, ...open].map(({ kind, state }) => `${kind} ${state.name}`);
  });
  return { campaigns, schedules: new Schedules(scheduleJournal, campaigns, planner, calendar, clock) };
}
