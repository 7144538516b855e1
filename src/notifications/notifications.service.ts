import { Injectable } from '@nestjs/common';
import { Background } from '../platform/background.js';
import { Runtime } from '../platform/runtime.js';
import { NotificationSender } from './notification-sender.js';
import { NotificationOutbox } from './outbox.js';
import { readTargets } from './targets.js';

const PAUSE_MS = 500;
/** With no target there are only rows to clear away. */
const IDLE_PAUSE_MS = 10_000;

/** On a worker, runs one sender for each target of the config file. */
@Injectable()
export class NotificationsService {
  readonly targetNames: string[];

  constructor(runtime: Runtime, outbox: NotificationOutbox, background: Background) {
    const targets = readTargets(runtime.config);
    this.targetNames = targets.map(({ name }) => name);
    if (runtime.settings.role === 'api') return;
    background.repeat('Addressing notifications', targets.length > 0 ? PAUSE_MS : IDLE_PAUSE_MS, () =>
      outbox.address(this.targetNames),
    );
    for (const target of targets) {
      const sender = new NotificationSender(target, outbox, runtime);
      background.repeat(`Notifying ${target.name}`, PAUSE_MS, () => sender.sendDue());
    }
  }
}
