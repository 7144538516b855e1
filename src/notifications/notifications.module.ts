import { type DynamicModule, Module } from '@nestjs/common';
import { inBackground } from '../platform/background.js';
import type { Database } from '../platform/database/database.js';
import type { Runtime } from '../platform/runtime.js';
import { NotificationSender } from './notification-sender.js';
import { NotificationOutbox } from './outbox.js';
import { readTargets } from './targets.js';

const PAUSE_MS = 500;
/** With no target there are only rows to clear away. */
const IDLE_PAUSE_MS = 10_000;

@Module({})
export class NotificationsModule {
  static create(runtime: Runtime, database: Database): DynamicModule {
    const { config, settings, log } = runtime;
    const targets = readTargets(config);
    const names = targets.map(({ name }) => name);
    const outbox = new NotificationOutbox(database);
    const loops = [
      inBackground('Addressing notifications', names.length > 0 ? PAUSE_MS : IDLE_PAUSE_MS, log, () =>
        outbox.address(names),
      ),
      ...targets.map((target) => {
        const sender = new NotificationSender(target, outbox, runtime);
        return inBackground(`Notifying ${target.name}`, PAUSE_MS, log, () => sender.turn());
      }),
    ];
    return { module: NotificationsModule, providers: settings.role === 'api' ? [] : loops };
  }
}
