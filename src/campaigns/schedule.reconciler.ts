import { Injectable } from '@nestjs/common';
import { CalendarService } from '../calendar/calendar.service.js';
import type { Span } from '../calendar/occurrences.js';
import type { Caller } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import type { Problem } from '../contract/problem.js';
import { iso } from '../platform/clock.js';
import { Dispatcher, type Reconciler } from '../platform/queue/dispatcher.js';
import { Runtime } from '../platform/runtime.js';
import { SYSTEM } from '../platform/store/stream-repository.js';
import type { Stream } from '../platform/store/store.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignsService } from './campaigns.service.js';
import { nextOpening, runName, type ScheduleEvent, scheduleKind, type ScheduleState } from './engine/schedule.js';
import { campaignId, scheduleId } from './engine/state.js';
import { problemOf } from './fault.js';
import { ScheduleRepository } from './schedule.repository.js';
import { campaignOf } from './schedules.service.js';

const AGAIN_MS = { provider: 60_000, other: 900_000 };

const MISSED: Problem = {
  code: 'MISSED',
  message: 'Drover was not running while the window was open.',
  hint: 'The next opening starts a campaign as usual.',
};

interface Decision {
  event?: ScheduleEvent;
  wakeAt: number | null;
}

/** Reconciles one schedule. The campaign is created first and recorded after, since creating it can be repeated. */
@Injectable()
export class ScheduleReconciler implements Reconciler {
  /** Each of these throws if the caller who saved a schedule has since lost the rights to run it. */
  readonly callerChecks: ((caller: Caller) => Promise<void>)[] = [];

  constructor(
    private readonly schedules: ScheduleRepository,
    private readonly repository: CampaignRepository,
    private readonly campaigns: CampaignsService,
    private readonly calendar: CalendarService,
    private readonly runtime: Runtime,
    dispatcher: Dispatcher,
  ) {
    calendar.dependants.push(scheduleKind.name);
    dispatcher.register(scheduleKind.name, this);
  }

  async reconcile(stored: Stream): Promise<void> {
    const stream = await this.schedules.open(stored);
    const { event, wakeAt } = await this.decide(stream).catch((error: unknown) =>
      // The instant that it was due at is kept, so that an opening which passes meanwhile is listed.
      this.delay(stream.state, this.dueAt(stream), error),
    );
    const events = event ? [this.schedules.stamp(event, SYSTEM)] : [];
    await this.schedules.append(stream.id, stream, events, wakeAt);
  }

  private dueAt({ state, wakeAt }: Stream<ScheduleState>): number {
    return Math.min(this.runtime.clock.now(), state.delay ? Date.parse(state.delay.opening) : (wakeAt ?? Infinity));
  }

  private async decide(stream: Stream<ScheduleState>): Promise<Decision> {
    const { state } = stream;
    const now = this.runtime.clock.now();
    const window = state.deleted ? undefined : (await this.calendar.read()).window(state.window);
    if (!window) return { wakeAt: null };
    const next = nextOpening(window, state, now);
    // The opening that it was due for, which is over if the service has been down since.
    const due = nextOpening(window, state, this.dueAt(stream));
    if (due && due.end <= now) {
      const through = Math.min(now, (next?.start ?? Infinity) - 1);
      return this.close(state, due, through, state.delay?.problem ?? MISSED);
    }
    if (next && next.start <= now) return this.open(state, next);
    return { event: state.delay && { type: 'ScheduleRecovered', data: {} }, wakeAt: next?.start ?? null };
  }

  private async open(state: ScheduleState, opening: Span): Promise<Decision> {
    const now = this.runtime.clock.now();
    try {
      for (const check of this.callerChecks) await check(state.caller);
      const [going] = await this.repository.find({ parent: scheduleId(state.name), ended: false });
      if (!going)
        await this.campaigns.submit(runName(state.name, opening.start), campaignOf(state), state.caller, {
          schedule: state.name,
        });
      const message = `${going ? `Campaign ${going.state.name}` : 'The last campaign'} had not ended yet.`;
      const hint = 'Its upgrades go on in this opening. The first opening after its end starts a new campaign.';
      return await this.close(state, opening, now, { code: 'STILL_GOING', message, hint });
    } catch (error) {
      return this.delay(state, opening.start, error, opening.end);
    }
  }

  /** Shows the error as the schedule's problem, and tries again later. */
  private delay({ name, delay }: ScheduleState, opening: number, error: unknown, latest = Infinity): Decision {
    const { clock, log, settings } = this.runtime;
    const problem = problemOf(error, 'It tries again while the window is open.');
    const kind = error instanceof DroverError ? error.kind : undefined;
    const isKnown = delay?.problem.code === problem.code;
    if (!kind && !isKnown) log.error({ schedule: name, err: error }, 'A schedule met a fault');
    const againMs = Math.min(
      AGAIN_MS[kind === 'provider' ? 'provider' : 'other'],
      (settings.pollIntervalMs ?? Infinity) * 10,
    );
    return {
      event: isKnown ? undefined : { type: 'RunDelayed', data: { opening: iso(opening), problem } },
      wakeAt: Math.min(clock.now() + againMs, latest),
    };
  }

  /** Records the opening's campaign, whoever created it, or else why it has none. */
  private async close({ name }: ScheduleState, { start }: Span, through: number, problem: Problem): Promise<Decision> {
    const campaign = runName(name, start);
    const data = { opening: iso(start), through: iso(through) };
    const event: ScheduleEvent = (await this.repository.load(campaignId(campaign)))
      ? { type: 'RunStarted', data: { ...data, campaign } }
      : { type: 'RunSkipped', data: { ...data, problem } };
    return { event, wakeAt: this.runtime.clock.now() };
  }
}
