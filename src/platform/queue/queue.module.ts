import { BullModule, InjectQueue, OnWorkerEvent, Processor, WorkerHost } from '@nestjs/bullmq';
import { type DynamicModule, Injectable, Module, type OnModuleDestroy, type Type } from '@nestjs/common';
import { createPostgresBackend, type Job, Queue, type QueueOptions, setDefaultBackendFactory } from 'bullmq';
import { Redis } from 'ioredis';
import { DroverError, messageOf } from '../../contract/errors.js';
import { Background } from '../background.js';
import type { Database } from '../database/database.js';
import type { Settings } from '../settings.js';
import { Store } from '../store/store.js';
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

/** The decorator fixes the worker's options, and those depend on the backend, so the class is made at start-up. */
function reconcileWorker(embedded: boolean): Type {
  @Processor(QUEUE, embedded ? { concurrency: 20, drainDelay: EMBEDDED_POLL_SECONDS } : { concurrency: CONCURRENCY })
  class ReconcileWorker extends WorkerHost implements OnModuleDestroy {
    constructor(
      private readonly runner: ReconcileRunner,
      private readonly reconcileQueue: ReconcileQueue,
      store: Store,
      background: Background,
    ) {
      super();
      background.repeat('The sweeper', SWEEP_MS, async () => {
        // The streams that wait for a dead provider stay due, and must not crowd the others out of the sweep.
        const due = await store.due(Date.now() + SWEEP_MS, SWEEP_LIMIT + runner.size);
        for (const one of due) if (!runner.has(one.id)) reconcileQueue.enqueue(one);
      });
    }

    process({ data: { id } }: Job<Wakeup>): Promise<void> {
      return this.runner.accept(id);
    }

    @OnWorkerEvent('error')
    onError(error: Error): void {
      this.reconcileQueue.report(error);
    }

    onModuleDestroy(): Promise<void> {
      return this.runner.stop();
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
  static async forRoot({ redisUrl, role }: Settings, database: Database): Promise<DynamicModule> {
    if (redisUrl) await checkRedis(redisUrl);
    else setDefaultBackendFactory(database.embedded ? createEmbeddedBackend : createPostgresBackend);
    const connection = redisUrl
      ? { url: redisUrl, retryStrategy: (attempt: number) => Math.min(attempt * 200, 2000) }
      : { ...database.connection, migrate: true };
    return {
      module: QueueModule,
      global: true,
      imports: [BullModule.forRoot({ connection } as QueueOptions), BullModule.registerQueue({ name: QUEUE })],
      providers: [
        QueueConnection,
        ...(role === 'api' ? [] : [ReconcileRunner, reconcileWorker(database.embedded && !redisUrl)]),
      ],
      exports: [BullModule],
    };
  }
}
