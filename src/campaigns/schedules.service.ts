import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import type { CalendarSnapshot } from '../calendar/snapshot.js';
import type { Caller } from '../contract/caller.js';
import type { CampaignPlan, Schedule, ScheduleDocument, SharedIntent } from '../contract/campaign.js';
import type { Diff } from '../contract/diff.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { Clock, iso } from '../platform/clock.js';
import { diffOf, requireInSet, setAfterSaving } from '../platform/diff.js';
import { canonicalJson } from '../platform/json.js';
import { asField } from '../upgrades/planning/planner.service.js';
import { CampaignPlannerService, type Waves } from './campaign-planner.service.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignsService, checkName, checkOverrides, refuseBlocked } from './campaigns.service.js';
import { nextOpening, type ScheduleEvent, type ScheduleState, type ScheduleTerms } from './engine/schedule.js';
import { scheduleId } from './engine/state.js';
import { ScheduleRepository } from './schedule.repository.js';

type Terms = Pick<ScheduleTerms, 'window' | 'intent' | 'waves'>;

const termsOf = ({ window, intent = {}, waves, clusters = [] }: ScheduleDocument): Terms => ({
  window,
  intent,
  waves: waves ?? [{ name: 'all', clusters }],
});

/** Its upgrades obey its window, unless the intent names another. */
export const campaignOf = ({ window, intent, waves }: Terms): Waves => ({
  intent: { ...intent, window: intent.window ?? window },
  waves,
});

/** Patterns may come to match any cluster, so a limited caller sees only what was saved under the same limit. */
const maySee = ({ clusters }: Caller, { caller, deleted }: ScheduleState): boolean =>
  !deleted && (!clusters || canonicalJson(clusters.toSorted()) === canonicalJson(caller.clusters?.toSorted()));

type Saved = Omit<ScheduleTerms, 'caller'>;

/** Gives the schedule as it stands, if it does, and as it would be saved. */
function savingOf(wanted: Saved, state: ScheduleState | undefined, caller: Caller): { standing?: Saved; saved: Saved } {
  if (!state || state.deleted) return { saved: wanted };
  const { name, window, intent, waves, set } = state;
  if (!maySee(caller, state))
    throw new DroverError('conflict', 'SCHEDULE_EXISTS', `The name ${shown(name)} is taken. Choose another.`);
  const standing = { name, window, intent, waves, set };
  return { standing, saved: { ...wanted, set: setAfterSaving('Schedule', standing, wanted) } };
}

/** Saves, reads and deletes schedules on behalf of a caller. */
@Injectable()
export class SchedulesService {
  constructor(
    private readonly repository: ScheduleRepository,
    private readonly campaignRepository: CampaignRepository,
    private readonly campaigns: CampaignsService,
    private readonly planner: CampaignPlannerService,
    private readonly calendar: CalendarService,
    private readonly clock: Clock,
  ) {
    calendar.windowUsers.push(({ name }) => this.usersOf(name));
  }

  /** The plan of the next run, as the clusters are now. */
  async preview(document: ScheduleDocument, caller: Caller): Promise<CampaignPlan> {
    await asField('/window', this.calendar.getWindow(document.window));
    return this.campaigns.preview(campaignOf(termsOf(document)), caller);
  }

  async diff(document: ScheduleDocument, caller: Caller, set?: string): Promise<Pick<Diff, 'action' | 'fields'>> {
    const { name = '' } = document;
    const stream = await this.repository.load(scheduleId(name));
    const { standing, saved } = savingOf({ name, ...termsOf(document), set }, stream?.state, caller);
    return diffOf(standing, saved);
  }

  async put(name: string, document: ScheduleDocument, caller: Caller, set?: string): Promise<Schedule> {
    checkName(name, document.name);
    const { actor, role, clusters } = caller;
    const save = async (state: ScheduleState | undefined): Promise<ScheduleEvent[]> => {
      const { standing, saved } = savingOf({ name, ...termsOf(document), set }, state, caller);
      const data = { ...saved, caller: { actor, role, clusters } };
      if (standing && canonicalJson({ ...state, ...data }) === canonicalJson(state)) return [];
      checkOverrides(data, caller);
      await asField('/window', this.calendar.getWindow(data.window));
      refuseBlocked((await this.planner.plan(campaignOf(data), caller)).findings);
      return [{ type: 'ScheduleSaved', data }];
    };
    await this.repository.update(scheduleId(name), actor, save, { wake: true });
    return this.get(name, caller);
  }

  async get(name: string, caller: Caller): Promise<Schedule> {
    return this.present(await this.stateOf(name, caller), await this.calendar.readable());
  }

  async stateOf(name: string, caller: Caller): Promise<ScheduleState> {
    return this.require(name, (await this.repository.load(scheduleId(name)))?.state, caller);
  }

  /** Every schedule that stands, whoever may see it. */
  async states(): Promise<ScheduleState[]> {
    return (await this.repository.findReadable({ ended: false })).map(({ state }) => state);
  }

  async list(caller: Caller): Promise<Schedule[]> {
    const calendar = await this.calendar.readable();
    return (await this.states())
      .flatMap((state) => (maySee(caller, state) ? this.present(state, calendar) : []))
      .sort((a, b) => a.name.localeCompare(b.name));
  }

  /** A campaign that it has started goes on. */
  async delete(name: string, caller: Caller, set?: string): Promise<Schedule> {
    const last = await this.get(name, caller);
    await this.repository.update(scheduleId(name), caller.actor, (state) => {
      requireInSet('Schedule', this.require(name, state, caller), set);
      return [{ type: 'ScheduleDeleted', data: {} }];
    });
    return { ...last, nextRun: null };
  }

  /** Names the schedules and open campaigns that need this window. */
  private async usersOf(window: string): Promise<string[]> {
    const namesIt = ({ intent }: { intent?: SharedIntent }): boolean => intent?.window === window;
    const schedules = (await this.repository.find({ ended: false })).filter(
      ({ state }) => state.window === window || [state, ...state.waves].some(namesIt),
    );
    const campaigns = (await this.campaignRepository.find({ ended: false })).filter(({ state }) =>
      state.waves.some(namesIt),
    );
    return [...schedules, ...campaigns].map(({ kind, state }) => `${kind} ${state.name}`);
  }

  private require(name: string, state: ScheduleState | undefined, caller: Caller): ScheduleState {
    if (state && maySee(caller, state)) return state;
    const message = `There is no schedule ${shown(name)}. "drover schedules" lists them.`;
    throw new DroverError('not-found', 'UNKNOWN_SCHEDULE', message);
  }

  private present(state: ScheduleState, calendar: CalendarSnapshot): Schedule {
    const { name, intent, waves, runs, delay, caller, savedAt } = state;
    const window = calendar.window(state.window);
    const next = window && nextOpening(window, state, this.clock.now());
    return {
      name,
      window: state.window,
      intent,
      waves,
      set: state.set,
      nextRun: next ? iso(next.start) : null,
      problem: delay?.problem ?? null,
      runs,
      submittedBy: caller.actor,
      submittedAt: iso(savedAt),
    };
  }
}
