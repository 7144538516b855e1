import { Injectable } from '@nestjs/common';
import { Dispatcher, type Reconciler } from '../platform/queue/dispatcher.js';
import { Runtime } from '../platform/runtime.js';
import type { Stream } from '../platform/store/store.js';
import { CalendarService } from './calendar.service.js';
import { freezeKind, windowKind } from './streams.js';

/**
 * Wakes whatever depends on the calendar after a window or a freeze has changed. This reconcile is stored with the change
 * itself, so a crash cannot leave an upgrade asleep on an old timetable.
 */
@Injectable()
export class CalendarReconciler implements Reconciler {
  constructor(
    private readonly calendar: CalendarService,
    private readonly runtime: Runtime,
    dispatcher: Dispatcher,
  ) {
    for (const { name } of [windowKind, freezeKind]) dispatcher.register(name, this);
  }

  async reconcile(stream: Stream): Promise<void> {
    const { store, clock, enqueue } = this.runtime;
    for (const kind of this.calendar.dependants)
      for (const due of await store.wake({ kind }, clock.now())) enqueue(due);
    await store.reschedule(stream, null);
  }
}
