import { Injectable } from '@nestjs/common';
import type { StoredEvent } from '../contract/event.js';
import { Database } from '../platform/database/database.js';
import { Log } from '../platform/log.js';
import { Shutdown } from '../platform/shutdown.js';
import { PostgresStore } from '../platform/store/postgres-store.js';
import type { Append, Stream } from '../platform/store/store.js';
import { Metrics } from './metrics.js';

const MILESTONES = /^(Upgrade|Campaign|Wave|ClusterTaken|StepCompleted|Hold)/;

function levelOf({ type, actor, data }: StoredEvent): keyof Log {
  if (data.problem) return 'warn';
  return actor.type !== 'system' || MILESTONES.test(type) ? 'info' : 'debug';
}

/** Logs and counts each event once it is committed. */
@Injectable()
export class ObservedStore extends PostgresStore {
  constructor(
    { prisma }: Database,
    private readonly metrics: Metrics,
    private readonly log: Log,
    private readonly shutdown: Shutdown,
  ) {
    super(prisma);
  }

  override async append(append: Append): Promise<Stream | undefined> {
    this.shutdown.throwIfCancelled();
    const written = await super.append(append);
    const { id, kind, index } = append;
    const stream = kind === 'upgrade' ? { upgrade: id, cluster: index.cluster } : { stream: id };
    for (const event of written ? append.events : []) {
      const { type, sequence, actor, data } = event;
      this.metrics.events.inc({ type });
      const { problem, status } = data;
      this.log[levelOf(event)]({ ...stream, sequence, actor: actor.name, status, problem }, type);
    }
    return written;
  }
}
