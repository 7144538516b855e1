import { BullModule, InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import {
  type DynamicModule,
  Injectable,
  Module,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  type Type,
} from '@nestjs/common';
import { createPostgresBackend, type Job, Queue, type QueueOptions, setDefaultBackendFactory } from 'bullmq';
import { Redis } from 'ioredis';
import { DroverError, messageOf } from '../../contract/errors.js';
import type { Database } from '../database/database.js';
import type { Log } from '../log.js';
import { repeat } from '../repeat.js';
import type { Settings } from '../settings.js';
import { Store } from '../store/store.js';
import { Dispatcher } from './dispatcher.js';
import { ReconcileQueue, QUEUE, type Wakeup } from './reconcile-queue.js';
import { ReconcileRunner } from './reconcile-runner.js';

const CONCURRENCY = 100;
const SWEEP_MS = 1000;
const SWEEP_LIMIT = 2000;
const EMBEDDED_POLL_SECONDS = 0.1;

/**
 * The embedded database delivers no notifications, so there the worker has to ask for new jobs. `drainDelay` sets how often
 * only while the queue is empty. With a delayed job in it the worker sleeps until that is due, up to `maximumBlockTimeout`.
 */
const createEmbeddedBackend: typeof createPostgresBackend = (...parameters) =>
  Object.defineProperty(createPostgresBackend(...parameters), 'maximumBlockTimeout', { value: EMBEDDED_POLL_SECONDS });

@Injectable()
class QueueConnection implements OnModuleDestroy {
  constructor(
    @InjectQueue(QUEUE) queue: Queue<Wakeup>,
    private readonly reconcileQueue: ReconcileQueue,
  ) {
    reconcileQueue.connect(queue);
  }

  onModuleDestroy(): void {
    this.reconcileQueue.disconnect();
  }
}

function reconcileWorker(embedded: boolean, log: Log): Type {
  @Processor(QUEUE, embedded ? { concurrency: 20, drainDelay: EMBEDDED_POLL_SECONDS } : { concurrency: CONCURRENCY })
  class ReconcileWorker extends WorkerHost implements OnApplicationBootstrap, OnModuleDestroy {
    private readonly runner: ReconcileRunner;
    private stopSweeping: (() => Promise<void>) | undefined;

    constructor(
      dispatcher: Dispatcher,
      private readonly store: Store,
      private readonly reconcileQueue: ReconcileQueue,
    ) {
      super();
      this.runner = new ReconcileRunner(dispatcher, log);
    }

    process({ data: { id } }: Job<Wakeup>): Promise<void> {
      return this.runner.take(id);
    }

    @OnWorkerEvent('error')
    onError(error: Error): void {
      this.reconcileQueue.report(error);
    }

    onApplicationBootstrap(): void {
      this.stopSweeping = repeat('The sweeper', SWEEP_MS, log, async () => {
        for (const due of await this.store.due(Date.now() + SWEEP_MS, SWEEP_LIMIT)) this.reconcileQueue.enqueue(due);
      });
    }

    async onModuleDestroy(): Promise<void> {
      await Promise.all([this.runner.stop(), this.stopSweeping?.()]);
    }
  }
  return ReconcileWorker;
}

async function checkRedis(url: string): Promise<void> {
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null, connectTimeout: 5000 });
  let cause: unknown;
  redis.on('error', (error) => (cause ??= error));
  try {
    await redis.connect();
    await redis.ping();
  } catch (error) {
    throw new DroverError(
      'unavailable',
      'QUEUE_UNAVAILABLE',
      `Could not use the server in REDIS_URL: ${messageOf(cause ?? error)}.`,
    );
  } finally {
    redis.disconnect();
  }
}

@Module({})
export class QueueModule {
  static async create({ redisUrl, role }: Settings, database: Database, log: Log): Promise<DynamicModule> {
    if (redisUrl) await checkRedis(redisUrl);
    else setDefaultBackendFactory(database.embedded ? createEmbeddedBackend : createPostgresBackend);
    const connection = redisUrl
      ? { url: redisUrl, retryStrategy: (attempt: number) => Math.min(attempt * 200, 2000) }
      : { ...database.connection, migrate: true };
    return {
      module: QueueModule,
      global: true,
      imports: [BullModule.forRoot({ connection } as QueueOptions), BullModule.registerQueue({ name: QUEUE })],
      providers: [QueueConnection, ...(role === 'api' ? [] : [reconcileWorker(database.embedded && !redisUrl, log)])],
      exports: [BullModule],
    };
  }
}
