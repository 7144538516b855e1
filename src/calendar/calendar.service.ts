import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { ClustersService } from '../clusters/clusters.service.js';
import {
  calendarName,
  cronWarnings,
  type Freeze,
  type FreezeAnswer,
  type FreezeDocument,
  type Window,
  type WindowAnswer,
  type WindowDocument,
} from '../contract/calendar.js';
import { type Caller, hasRole, roleRefusal } from '../contract/caller.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { listSome } from '../contract/nearest.js';
import { warning } from '../contract/problem.js';
import { validate } from '../contract/validate.js';
import { Cache } from '../platform/cache.js';
import { type Clock, iso } from '../platform/clock.js';
import { canonicalJson } from '../platform/json.js';
import { Runtime } from '../platform/runtime.js';
import { nextOccurrence, occurrencesOf, type Span } from './occurrences.js';
import { presentFreeze, presentWindow } from './present.js';
import { reachRefusal, requireReach, type Sight, sightOf, unmatched } from './reach.js';
import { Register } from './register.js';
import { CalendarSnapshot } from './snapshot.js';
import { type Entry, freezeKind, windowKind } from './streams.js';

const GLANCE_MAX_AGE_MS = 1000;

function checkName(name: string, inDocument: string | undefined): void {
  validate(z.object({ name: calendarName }), { name });
  if (inDocument !== undefined && inDocument !== name)
    throw invalidField('INVALID_INPUT', '/name', `${shown(inDocument)} differs from ${shown(name)} in the URL.`);
}

/** A freeze without `from` begins now. Saved again it keeps its beginning, unless it was over and is to stand anew. */
function beginningOf({ to }: FreezeDocument, standing: Entry<Freeze> | undefined, now: number): string {
  const earlier = standing?.document;
  if (!earlier || Date.parse(earlier.from) > now) return iso(now);
  const wasOver = earlier.to !== undefined && Date.parse(earlier.to) <= now;
  return wasOver && to !== earlier.to ? iso(now) : earlier.from;
}

/** Maintenance windows and freezes. */
@Injectable()
export class CalendarService {
  /** Each names what needs this window, as in `schedule weekly-patch`. While any does, it cannot be deleted. */
  readonly windowUsers: ((window: Window) => Promise<string[]>)[] = [];
  /** The kinds of stream that are woken after each change to a window or a freeze. */
  readonly dependants: string[] = [];
  private readonly windows: Register<Window>;
  private readonly freezes: Register<Freeze>;
  private readonly glances: Cache<CalendarSnapshot>;
  private readonly clock: Clock;

  constructor(
    runtime: Runtime,
    private readonly clusters: ClustersService,
  ) {
    const forget = (): void => this.glances.forget('all');
    this.clock = runtime.clock;
    this.glances = new Cache(runtime.clock);
    this.windows = new Register('Window', windowKind, runtime, forget);
    this.freezes = new Register('Freeze', freezeKind, runtime, forget);
  }

  /** Read from the store, so fit for a decision. */
  async read(): Promise<CalendarSnapshot> {
    return new CalendarSnapshot(...(await Promise.all([this.windows.allOrNone(), this.freezes.allOrNone()])));
  }

  /** For display only: it leaves out what cannot be read. */
  async readable(): Promise<CalendarSnapshot> {
    return new CalendarSnapshot(...(await Promise.all([this.windows.all(), this.freezes.all()])));
  }

  /** Like `readable`, but it may miss what another process changed in the last second. */
  glance(): Promise<CalendarSnapshot> {
    return this.glances.get('all', GLANCE_MAX_AGE_MS, () => this.readable());
  }

  async listWindows(caller?: Caller): Promise<WindowAnswer[]> {
    const { sees, narrow } = await sightOf(caller, this.clusters);
    return (await this.windows.all(sees)).map((entry) => narrow(presentWindow(entry, this.clock.now())));
  }

  async getWindow(name: string, caller?: Caller): Promise<WindowAnswer> {
    const { sees, narrow } = await sightOf(caller, this.clusters);
    return narrow(presentWindow(await this.windows.require(name, sees), this.clock.now()));
  }

  /** Beginning with the one that holds or follows `from`. */
  async occurrences(name: string, from: number | undefined, count: number, caller?: Caller): Promise<Span[]> {
    return occurrencesOf(await this.getWindow(name, caller), from ?? this.clock.now(), count);
  }

  async putWindow(name: string, { kind: _kind, ...given }: WindowDocument, caller: Caller): Promise<WindowAnswer> {
    checkName(name, given.name);
    const window = { ...given, name };
    if (!nextOccurrence(window, this.clock.now())) {
      const message = `${shown(window.cron)} matches no date in the weeks of ${shown(window.every)}, so the window would never open.`;
      throw invalidField('INVALID_INPUT', '/every', message);
    }
    const entry = await this.windows.save(name, caller.actor, (standing) => {
      for (const { clusters } of [window, standing?.document ?? window])
        requireReach(caller, `Window ${name}`, clusters);
      return window;
    });
    const findings = [...cronWarnings(window), ...(await unmatched(window, caller, this.clusters))];
    return { ...presentWindow(entry, this.clock.now()), findings };
  }

  async deleteWindow(name: string, caller: Caller): Promise<WindowAnswer> {
    const entry = await this.windows.delete(name, caller.actor, async (window) => {
      requireReach(caller, `Window ${name}`, window.clusters);
      const users = (await Promise.all(this.windowUsers.map((usersOf) => usersOf(window)))).flat();
      if (users.length === 0) return;
      const message = `Window ${name} is in use by ${listSome(users)}. End or change that first, or change the window.`;
      throw new DroverError('conflict', 'WINDOW_IN_USE', message);
    });
    return presentWindow(entry, this.clock.now());
  }

  async listFreezes(caller?: Caller): Promise<FreezeAnswer[]> {
    const sight = await sightOf(caller, this.clusters);
    return (await this.freezes.all(sight.sees)).map((entry) => this.showFreeze(entry, sight, caller));
  }

  async getFreeze(name: string, caller?: Caller): Promise<FreezeAnswer> {
    const sight = await sightOf(caller, this.clusters);
    return this.showFreeze(await this.freezes.require(name, sight.sees), sight, caller);
  }

  async putFreeze(name: string, { kind: _kind, ...given }: FreezeDocument, caller: Caller): Promise<FreezeAnswer> {
    checkName(name, given.name);
    const entry = await this.freezes.save(name, caller.actor, (standing) => {
      for (const { clusters } of [given, standing?.document ?? given]) requireReach(caller, `Freeze ${name}`, clusters);
      const from = given.from ?? beginningOf(given, standing, this.clock.now());
      if (given.to && Date.parse(given.to) <= Date.parse(from))
        throw invalidField('INVALID_INPUT', '/to', `${given.to} has already passed, so nothing would be frozen.`);
      const freeze = { ...given, name, from };
      // Shortening a freeze overrides it, just as accepting FROZEN does.
      if (standing && !hasRole(caller, 'admin') && canonicalJson(freeze) !== canonicalJson(standing.document))
        throw new DroverError(
          'forbidden',
          'FORBIDDEN',
          `Freeze ${name} exists, and changing it needs the role admin. Use another name.`,
        );
      return freeze;
    });
    const answer = presentFreeze(entry, this.clock.now());
    // Only now, so that a provider that is slow to answer never delays a freeze.
    const findings = await unmatched(given, caller, this.clusters);
    if (answer.status === 'over')
      findings.push(warning('FREEZE_OVER', `Freeze ${name} ended at ${answer.to}.`, 'Check its dates, or delete it.'));
    return { ...answer, findings };
  }

  async deleteFreeze(name: string, caller: Caller): Promise<FreezeAnswer> {
    const check = ({ clusters }: Freeze): void => requireReach(caller, `Freeze ${name}`, clusters);
    return presentFreeze(await this.freezes.delete(name, caller.actor, check), this.clock.now());
  }

  private showFreeze(entry: Entry<Freeze>, { narrow }: Sight, caller?: Caller): FreezeAnswer {
    const deleteRefusal =
      caller && (roleRefusal(caller, 'admin', 'Lifting it') ?? reachRefusal(caller, 'It', entry.document.clusters));
    return { ...narrow(presentFreeze(entry, this.clock.now())), deleteRefusal };
  }
}
