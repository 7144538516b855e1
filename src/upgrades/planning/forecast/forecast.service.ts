import { Injectable } from '@nestjs/common';
import { CalendarService } from '../../../calendar/calendar.service.js';
import { lists, type CalendarSnapshot } from '../../../calendar/snapshot.js';
import { Timetable } from '../../../calendar/timetable.js';
import type { Window } from '../../../contract/calendar.js';
import { invalidField } from '../../../contract/errors.js';
import { shown } from '../../../contract/fields.js';
import { suggest } from '../../../contract/nearest.js';
import type { Estimate, Plan } from '../../../contract/plan.js';
import type { Finding } from '../../../contract/problem.js';
import { Clock, iso } from '../../../platform/clock.js';
import { UnreadableStream } from '../../../platform/store/stream-repository.js';
import { Store } from '../../../platform/store/store.js';
import type { Step } from '../../../providers/port/index.js';
import { upgradeKind } from '../../domain/evolve.js';
import { GateList } from '../../gates/gate-list.js';
import { BEFORE_NEW_WORK, type GateResult, PASS } from '../../gates/gate.js';
import { withReadings } from './checks.js';
import { warnOfOverride } from '../../domain/overrides.js';
import { isVisible, type UpgradeState } from '../../domain/state.js';
import { onlyRestores } from '../../domain/taken-down.js';
import { type Outlook, PlanRules, type Proposal } from '../rules.js';
import { UpgradeRepository } from '../../upgrade.repository.js';
import { StepHistory } from './step-history.js';
import { calendarFindings, overrideFindings, timeoutWarnings } from './findings.js';
import { project } from './projection.js';
import { verdictOf } from './verdict.js';

const DISPLAY_MAX_AGE_MS = 10_000;
/** A forecast follows a line of upgrades that wait for each other this far. */
const LONGEST_LINE = 5;

const earliest = ({ intent: { notBefore } }: Outlook, now: number): number =>
  notBefore ? Math.max(now, Date.parse(notBefore)) : now;

function outlookOf(state: UpgradeState): Outlook {
  const { intent, cluster, active, remaining } = state;
  return { intent, cluster, state, steps: [...active.map(({ step }) => step), ...remaining] };
}

/** Holds plans and upgrades to the calendar. */
@Injectable()
export class ForecastService {
  private readonly stepHistory: StepHistory;

  constructor(
    private readonly calendar: CalendarService,
    private readonly repository: UpgradeRepository,
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly gates: GateList,
    rules: PlanRules,
  ) {
    this.stepHistory = new StepHistory(repository, clock);
    gates.add({
      name: 'CALENDAR',
      at: BEFORE_NEW_WORK,
      check: ({ state, step }) => (step ? this.permit(state, step) : PASS),
    });
    rules.add({ name: 'calendar', check: (proposal) => this.review(proposal) });
    calendar.dependants.push(upgradeKind.name);
    calendar.windowUsers.push((window) => this.usersOf(window));
  }

  /** Asks the user's checks, for a plan that a person will read. */
  async withChecks(plan: Plan): Promise<Plan> {
    return withReadings(plan, await this.gates.readings(plan.cluster));
  }

  private async review({ intent, cluster, steps, poolSizes, caller }: Proposal): Promise<Finding[]> {
    const snapshot = await this.calendar.read();
    if (intent.window && !snapshot.window(intent.window)) {
      const known = snapshot.windows.map(({ name }) => name);
      const message = `There is no window ${shown(intent.window)}. ${suggest(intent.window, known)}`;
      throw invalidField('UNKNOWN_WINDOW', '/window', message);
    }
    const outlook = { intent, cluster, steps, poolSizes };
    const durations = await this.stepHistory.durations(outlook);
    const now = this.clock.now();
    return [
      ...warnOfOverride(intent, caller),
      ...overrideFindings(outlook, snapshot.timetable(cluster, { window: intent.window }), now),
      ...calendarFindings(outlook, snapshot.timetable(cluster, intent), durations, earliest(outlook, now)),
      ...timeoutWarnings(outlook, durations),
    ];
  }

  /** Nothing here comes from a cache, and the clock is read last so that a slow read cannot outlast a window. */
  private async permit(state: UpgradeState, step: Step): Promise<GateResult> {
    const { window, accept } = state.intent;
    const snapshot = await this.calendar.read().catch((error: unknown) => {
      if (error instanceof UnreadableStream) return error;
      throw error;
    });
    if (snapshot instanceof UnreadableStream) {
      const hint = 'No step starts while a window or a freeze cannot be read. Fix that, then retry.';
      return { is: 'fail', problem: { code: snapshot.code, message: snapshot.message, hint } };
    }
    if (window && !snapshot.window(window) && !accept?.includes('OUTSIDE_WINDOW')) {
      const message = `Window ${window} no longer exists.`;
      return { is: 'fail', problem: { code: 'UNKNOWN_WINDOW', message, hint: 'Apply the window again, then retry.' } };
    }
    const outlook = outlookOf(state);
    const timetable = await this.timetable(snapshot, outlook);
    if (timetable.windows.length === 0 && timetable.freezesDuring(this.clock.now(), Infinity).length === 0) return PASS;
    // Preparing places holds, which should not stand idle for a week because no node fits after it.
    const measured = isVisible(step) ? step : (state.remaining.find(isVisible) ?? step);
    const duration = (await this.stepHistory.durations(outlook)).of(measured);
    return verdictOf(timetable, this.clock.now(), measured, duration);
  }

  async forecast(outlook: Outlook, now: number, line = 0): Promise<Estimate> {
    const { state } = outlook;
    // A node that has come back by itself makes its revert wait after all.
    const isHeld = ['APPROVAL', 'WINDOW', 'FREEZE'].includes(state?.waiting?.reason ?? '');
    const runsAtOnce = !isHeld && onlyRestores(outlook.steps, outlook.restores ?? state?.restores);
    const timetable = runsAtOnce
      ? new Timetable([])
      : await this.timetable(await (state ? this.calendar.glance() : this.calendar.read()), outlook);
    const durations = await this.stepHistory.durations(outlook, state ? DISPLAY_MAX_AGE_MS : 0);
    const ready = await this.readyAt(outlook, now, line);
    const projection = project(outlook, timetable, durations, ready ?? earliest(outlook, now));
    // Under an open-ended freeze the dates are unknown, but the number of openings is not.
    const { openings } =
      projection.end === undefined
        ? project(outlook, timetable.withoutFreezes(), durations, ready ?? earliest(outlook, now))
        : projection;
    const instant = (ms?: number): string | null => (ready === undefined || ms === undefined ? null : iso(ms));
    return {
      seconds: Math.ceil(projection.workMs / 1000),
      // The nodes that a revert brings back wait for nothing, though the others may.
      start: outlook.restores?.length ? iso(now) : instant(projection.start),
      end: instant(projection.end),
      windows: timetable.windows.length > 0 ? openings : null,
    };
  }

  /** The open upgrades that obey this window. */
  private async usersOf(window: Window): Promise<string[]> {
    const open = await this.repository.find({ ended: false });
    return open
      .filter(({ state }) => state.intent.window === window.name || lists(window, state.cluster))
      .map(({ id }) => `upgrade ${id}`);
  }

  private async timetable(snapshot: CalendarSnapshot, { cluster, intent, state }: Outlook): Promise<Timetable> {
    // A campaign's upgrades are submitted wave by wave, but the person accepted FROZEN when the campaign was.
    const [first] =
      state?.parent && intent.accept?.includes('FROZEN') ? await this.store.events(state.parent, 0, 1) : [];
    return snapshot.timetable(cluster, intent, first ? Date.parse(first.at) : state?.submittedAt);
  }

  /** When nothing but the calendar is in its way. Undefined when that depends on a person. */
  private async readyAt(outlook: Outlook, now: number, line: number): Promise<number | undefined> {
    const { state, intent, cluster } = outlook;
    if (state && (state.halt || state.pause || state.abort || state.needsApproval)) return undefined;
    let ready = earliest(outlook, now);
    if (state?.tenure || outlook.steps.length === 0) return ready;
    const lockHolder =
      !state || state.waiting?.reason === 'CLUSTER_BUSY' ? await this.repository.lockHolder(cluster) : undefined;
    const predecessor = intent.after ? (await this.repository.load(intent.after))?.state : undefined;
    for (const other of [lockHolder, predecessor]) {
      if (!other || other.ended || other.id === intent.supersedes) continue;
      const end = line < LONGEST_LINE && (await this.forecast(outlookOf(other), this.clock.now(), line + 1)).end;
      if (!end) return undefined;
      ready = Math.max(ready, Date.parse(end));
    }
    return ready;
  }
}
