import { Inject, Injectable } from '@nestjs/common';
import { Gauge, Registry } from 'prom-client';
import { archiveBacklog } from '../audit/archive/archiver.js';
import { Bucket } from '../audit/archive/bucket.js';
import { STATUSES } from '../contract/status.js';
import { NotificationsService } from '../notifications/notifications.service.js';
import { NotificationOutbox } from '../notifications/outbox.js';
import { Database } from '../platform/database/database.js';
import { Runtime } from '../platform/runtime.js';
import { defined, type MetricName } from './definitions.js';

type MakeGauge = (name: MetricName<'gauge'>) => Gauge;

/** These gauges are read from the database at each scrape, so that every process reports the same. */
@Injectable()
export class StateGauges {
  constructor(
    private readonly runtime: Runtime,
    private readonly database: Database,
    private readonly outbox: NotificationOutbox,
    private readonly notifications: NotificationsService,
    @Inject(Bucket) private readonly bucket: Bucket | null,
  ) {}

  async read(): Promise<string> {
    const registry = new Registry();
    const gauge: MakeGauge = (name) => new Gauge({ ...defined<'gauge'>(name), registers: [registry] });
    const up = await Promise.all([this.readStreams(gauge), this.readOutboxes(gauge)]).then(
      () => 1,
      () => 0,
    );
    gauge('drover_database_up').set(up);
    return registry.metrics();
  }

  private secondsSince(at: number | undefined): number {
    return at === undefined ? 0 : Math.max(0, this.runtime.clock.now() - at) / 1000;
  }

  private async readStreams(gauge: MakeGauge): Promise<void> {
    const kinds: ('upgrade' | 'campaign')[] = ['upgrade', 'campaign'];
    const counts = await this.database.prisma.stream.groupBy({
      by: ['kind', 'status'],
      where: { kind: { in: kinds } },
      _count: true,
    });
    for (const kind of kinds) {
      const byStatus = gauge(`drover_${kind}s`);
      for (const status of STATUSES) {
        byStatus.set({ status }, counts.find((row) => row.kind === kind && row.status === status)?._count ?? 0);
      }
    }
    const [oldest] = await this.runtime.store.due(this.runtime.clock.now(), 1);
    gauge('drover_pass_delay_seconds').set(this.secondsSince(oldest?.wakeAt));
  }

  private async readOutboxes(gauge: MakeGauge): Promise<void> {
    const failing = await this.outbox.failing();
    const byTarget = gauge('drover_notifications_failing');
    for (const target of this.notifications.targetNames)
      byTarget.set({ target }, failing.find((row) => row.target === target)?.count ?? 0);
    if (!this.bucket) return;
    const { events, oldestAt } = await archiveBacklog(this.database);
    gauge('drover_archive_pending_events').set(events);
    gauge('drover_archive_delay_seconds').set(this.secondsSince(oldestAt?.getTime()));
  }
}
