import { Gauge, Registry } from 'prom-client';
import { archiveSettings } from '../audit/archive/archive-settings.js';
import { archiveBacklog } from '../audit/archive/archiver.js';
import { rowsOf, sql } from '../audit/event-rows.js';
import { STATUSES } from '../contract/status.js';
import { NotificationOutbox } from '../notifications/outbox.js';
import { readTargets } from '../notifications/targets.js';
import type { Database } from '../platform/database/database.js';
import type { Runtime } from '../platform/runtime.js';

type MakeGauge = (name: string, help: string, labelNames?: string[]) => Gauge;

/** What the database holds. It is read at each scrape, so every process reports the same. */
export class StateGauges {
  private readonly hasArchive: boolean;
  private readonly targets: string[];

  constructor(
    private readonly runtime: Runtime,
    private readonly database: Database,
  ) {
    this.hasArchive = archiveSettings(runtime.settings.env, runtime.config) !== undefined;
    this.targets = readTargets(runtime.config).map(({ name }) => name);
  }

  async read(): Promise<string> {
    const registry = new Registry();
    const gauge: MakeGauge = (name, help, labelNames = []) =>
      new Gauge({ name, help, labelNames, registers: [registry] });
    const up = await Promise.all([this.readStreams(gauge), this.readOutboxes(gauge)]).then(
      () => 1,
      () => 0,
    );
    gauge('drover_database_up', 'Whether the database answered this scrape.').set(up);
    return registry.metrics();
  }

  private secondsSince(at: number | undefined): number {
    return at === undefined ? 0 : Math.max(0, this.runtime.clock.now() - at) / 1000;
  }

  private async readStreams(gauge: MakeGauge): Promise<void> {
    const counts = await rowsOf<{ kind: string; status: string; count: number }>(
      this.database,
      sql`SELECT kind, status, count(*)::int FROM public.streams WHERE kind IN ('upgrade', 'campaign') GROUP BY kind, status`,
    );
    for (const kind of ['upgrade', 'campaign']) {
      const byStatus = gauge(`drover_${kind}s`, `The ${kind}s on record, by status.`, ['status']);
      for (const status of STATUSES) {
        byStatus.set({ status }, counts.find((row) => row.kind === kind && row.status === status)?.count ?? 0);
      }
    }
    const [oldest] = await this.runtime.store.due(this.runtime.clock.now(), 1);
    gauge('drover_pass_delay_seconds', 'How long the most overdue pass has been due.').set(
      this.secondsSince(oldest?.wakeAt),
    );
  }

  private async readOutboxes(gauge: MakeGauge): Promise<void> {
    const failing = await new NotificationOutbox(this.database).failing();
    const byTarget = gauge('drover_notifications_failing', 'Notifications that are being sent again.', ['target']);
    for (const target of this.targets)
      byTarget.set({ target }, failing.find((row) => row.target === target)?.count ?? 0);
    if (!this.hasArchive) return;
    const { events, oldestAt } = await archiveBacklog(this.database);
    gauge('drover_archive_pending_events', 'Events that have not reached the archive.').set(events);
    gauge('drover_archive_delay_seconds', 'The age of the oldest of those events.').set(
      this.secondsSince(oldestAt?.getTime()),
    );
  }
}
