import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { ClustersService } from '../clusters/clusters.service.js';
import {
  calendarName,
  type Freeze,
  type FreezeAnswer,
  type FreezeDocument,
  type Window,
  type WindowAnswer,
  type WindowDocument,
} from '../contract/calendar.js';
import { type Caller, roleRefusal } from '../contract/caller.js';
import type { Apply, DocumentPlan, SetMember } from '../contract/diff.js';
import { DroverError, invalidField } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { listSome } from '../contract/nearest.js';
import { validate } from '../contract/validate.js';
import { Cache } from '../platform/cache.js';
import { type Clock, iso } from '../platform/clock.js';
import { requireInSet } from '../platform/diff.js';
import { Runtime } from '../platform/runtime.js';
import { occurrencesOf, type Span } from './occurrences.js';
import { presentFreeze, presentWindow } from './present.js';
import { reachRefusal, requireReach, type Sight, sightOf, unmatched } from './reach.js';
import { Register } from './register.js';
import { type GivenFreeze, type Saving, savingFreeze, savingWindow } from './saving.js';
import { CalendarSnapshot } from './snapshot.js';
import { type Entry, freezeKind, windowKind } from './streams.js';

const GLANCE_MAX_AGE_MS = 1000;

function checkName(name: string, inDocument: string | undefined): void {
  validate(z.object({ name: calendarName }), { name });
  if (inDocument !== undefined && inDocument !== name)
    throw invalidField('INVALID_INPUT', '/name', `${shown(inDocument)} differs from ${shown(name)} in the URL.`);
}

function permitted<Document>({ document, diff: { refusal } }: Saving<Document>): Document {
  if (refusal) throw new DroverError('forbidden', 'FORBIDDEN', refusal);
  return document;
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
    if (this.windows.isAssuming) return this.read();
    return this.glances.get('all', GLANCE_MAX_AGE_MS, () => this.readable());
  }

  /** Runs a plan under the calendar that applying these changes would make. */
  assuming<Result>(apply: Apply, { actor }: Caller, plan: () => Promise<Result>): Promise<Result> {
    const now = this.clock.now();
    const stamp = { deleted: false, updatedAt: now, updatedBy: actor };
    const windows = apply.windows.map((document) => ({ ...stamp, document }));
    const freezes = apply.freezes.map((freeze) => ({
      ...stamp,
      document: { ...freeze, from: freeze.from ?? iso(now) },
    }));
    return this.windows.assuming({ saved: windows, deleted: apply.deletedWindows }, () =>
      this.freezes.assuming({ saved: freezes, deleted: apply.deletedFreezes }, plan),
    );
  }

  /** Lists the windows and freezes of a set that lie within the caller's clusters. */
  async membersOf(set: string, caller: Caller): Promise<Omit<SetMember, 'diff'>[]> {
    const isMember = (one: Window | Freeze): boolean => one.set === set && !reachRefusal(caller, '', one.clusters);
    const members: Omit<SetMember, 'diff'>[] = [];
    for (const { document } of await this.windows.all(isMember))
      members.push({ kind: 'Window', name: document.name, usedBy: await this.usersOf(document) });
    for (const { document } of await this.freezes.all(isMember))
      members.push({ kind: 'Freeze', name: document.name, usedBy: [] });
    return members;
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

  async planWindow(
    { kind: _kind, ...given }: WindowDocument & Window,
    caller: Caller,
    set?: string,
  ): Promise<DocumentPlan> {
    const standing = await this.windows.find(given.name);
    return this.planOf(savingWindow({ ...given, set }, standing?.document, caller, this.clock.now()), caller);
  }

  async putWindow(
    name: string,
    { kind: _kind, ...given }: WindowDocument,
    caller: Caller,
    set?: string,
  ): Promise<WindowAnswer> {
    checkName(name, given.name);
    const saving = (standing?: Entry<Window>): Saving<Window> =>
      savingWindow({ ...given, name, set }, standing?.document, caller, this.clock.now());
    const entry = await this.windows.save(name, caller.actor, (standing) => permitted(saving(standing)));
    const { findings } = await this.planOf(saving(entry), caller);
    return { ...presentWindow(entry, this.clock.now()), findings };
  }

  async deleteWindow(name: string, caller: Caller, set?: string): Promise<WindowAnswer> {
    const entry = await this.windows.delete(name, caller.actor, async (window) => {
      requireReach(caller, `Window ${name}`, window.clusters);
      requireInSet('Window', window, set);
      const users = await this.usersOf(window);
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

  async planFreeze(
    { kind: _kind, ...given }: FreezeDocument & GivenFreeze,
    caller: Caller,
    set?: string,
  ): Promise<DocumentPlan> {
    const standing = await this.freezes.find(given.name);
    return this.planOf(savingFreeze({ ...given, set }, standing?.document, caller, this.clock.now()), caller);
  }

  async putFreeze(
    name: string,
    { kind: _kind, ...given }: FreezeDocument,
    caller: Caller,
    set?: string,
  ): Promise<FreezeAnswer> {
    checkName(name, given.name);
    const saving = (standing?: Entry<Freeze>): Saving<Freeze> =>
      savingFreeze({ ...given, name, set }, standing?.document, caller, this.clock.now());
    const entry = await this.freezes.save(name, caller.actor, (standing) => permitted(saving(standing)));
    // Only now, so that a provider that is slow to answer never delays a freeze.
    const { findings } = await this.planOf(saving(entry), caller);
    return { ...presentFreeze(entry, this.clock.now()), findings };
  }

  async deleteFreeze(name: string, caller: Caller, set?: string): Promise<FreezeAnswer> {
    const check = (freeze: Freeze): void => {
      requireReach(caller, `Freeze ${name}`, freeze.clusters);
      requireInSet('Freeze', freeze, set);
    };
    return presentFreeze(await this.freezes.delete(name, caller.actor, check), this.clock.now());
  }

  private async planOf({ document, diff, findings }: Saving<Window | Freeze>, caller: Caller): Promise<DocumentPlan> {
    return { diff, findings: [...findings, ...(await unmatched(document, caller, this.clusters))] };
  }

  private async usersOf(window: Window): Promise<string[]> {
    return (await Promise.all(this.windowUsers.map((usersOf) => usersOf(window)))).flat();
  }

  private showFreeze(entry: Entry<Freeze>, { narrow }: Sight, caller?: Caller): FreezeAnswer {
    const deleteRefusal =
      caller &&
      (roleRefusal(caller, 'admin', 'Lifting it') ??
        reachRefusal(caller, 'You cannot lift it, since it', entry.document.clusters));
    return { ...narrow(presentFreeze(entry, this.clock.now())), deleteRefusal };
  }
}
