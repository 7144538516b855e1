import type { Freeze, Window } from '../contract/calendar.js';
import type { ClusterRef } from '../contract/cluster.js';
import type { Intent } from '../contract/intent.js';
import { matchesCluster } from '../platform/patterns.js';
import type { Entry } from './streams.js';
import { Timetable } from './timetable.js';

export type Terms = Pick<Intent, 'window' | 'accept'>;

export const lists = ({ clusters }: Window, cluster: ClusterRef): boolean =>
  clusters !== undefined && matchesCluster(clusters, cluster);

/** Holds every window and freeze as they were at one moment. */
export class CalendarSnapshot {
  readonly windows: Window[];

  constructor(
    windows: Entry<Window>[],
    private readonly freezes: Entry<Freeze>[],
  ) {
    this.windows = windows.map(({ document }) => document);
  }

  window(name: string): Window | undefined {
    return this.windows.find((window) => window.name === name);
  }

  /** Gives the timetable that an intent obeys. Accepting FROZEN covers the freezes as they were at `acceptedAt`. */
  timetable(cluster: ClusterRef, { window, accept = [] }: Terms = {}, acceptedAt = Infinity): Timetable {
    const named = this.windows.filter(({ name }) => name === window);
    const listing = this.windows.filter((one) => lists(one, cluster));
    const choices = accept.includes('OUTSIDE_WINDOW') ? [] : [named, listing].filter(({ length }) => length > 0);
    const freezes = this.freezes
      .filter(({ updatedAt }) => !accept.includes('FROZEN') || updatedAt > acceptedAt)
      .map(({ document }) => document)
      .filter(({ clusters }) => !clusters || matchesCluster(clusters, cluster));
    return new Timetable(choices, freezes);
  }
}
