import { setTimeout } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import { DroverError } from '../../contract/errors.js';
import { Clock } from '../../platform/clock.js';
import { type Progress, Store } from '../../platform/store/store.js';

export const MOST_STREAMS = 1000;
const POLL_MS = 250;
const KEEP_ALIVE_MS = 15_000;
const LONGEST_STALL_MS = 60_000;
const BATCH = 50;

interface Subscriber {
  id: string;
  /** The last event that it was sent. */
  sequence: number;
  response: Response;
  allowed: () => Promise<boolean>;
  checkedAt: number;
  /** When it last had room for more. */
  readyAt: number;
  leave: (cause?: Error) => void;
}

interface Batch {
  bytes: Buffer;
  last: number;
}

/**
 * Sends events as server-sent events. One loop serves all subscribers, so that they have one query under way between
 * them, however many they are.
 */
@Injectable()
export class EventStreams {
  private readonly subscribers = new Set<Subscriber>();
  private running = false;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {}

  /** Resolves when the stream has ended, the client has left or stalled, or `allowed` says no. */
  async follow(id: string, after: number, response: Response, allowed: () => Promise<boolean>): Promise<void> {
    if (this.subscribers.size >= MOST_STREAMS) {
      const message = `This process serves its limit of ${MOST_STREAMS} event streams. Close some, or list the events instead.`;
      throw new DroverError('throttled', 'TOO_MANY_STREAMS', message, { retryAfterMs: 5000 });
    }
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store',
      'x-accel-buffering': 'no',
    });
    response.write('retry: 1000\n\n');
    await new Promise<void>((resolve, reject) => {
      const leave = (cause?: Error): void => {
        this.subscribers.delete(subscriber);
        if (cause) reject(cause);
        else resolve();
      };
      const now = this.clock.now();
      const subscriber = { id, sequence: after, response, allowed, checkedAt: now, readyAt: now, leave };
      this.subscribers.add(subscriber);
      if (!this.running) void this.run();
    });
  }

  private async run(): Promise<void> {
    this.running = true;
    try {
      while (this.subscribers.size > 0) await setTimeout((await this.round()) ? 0 : POLL_MS);
    } catch (error) {
      for (const { leave } of this.subscribers) leave(error as Error);
    }
    this.running = false;
  }

  /** Gives each subscriber at most one batch, and says whether any got one. */
  private async round(): Promise<boolean> {
    const subscribers = [...this.subscribers];
    const rows = await this.store.progress([...new Set(subscribers.map(({ id }) => id))]);
    const progress = new Map(rows.map((row) => [row.id, row]));
    const batches = new Map<string, Batch>();
    for (const subscriber of subscribers) await this.serve(subscriber, progress.get(subscriber.id), batches);
    return batches.size > 0;
  }

  private async serve(
    subscriber: Subscriber,
    stream: Progress | undefined,
    batches: Map<string, Batch>,
  ): Promise<void> {
    const { id, sequence, response, leave } = subscriber;
    const now = this.clock.now();
    if (response.closed) return leave();
    // A response that has ended keeps its place until the client has taken the rest, which is in memory until then.
    if (response.writableNeedDrain || response.writableEnded) {
      if (now - subscriber.readyAt > LONGEST_STALL_MS) response.destroy();
      return;
    }
    subscriber.readyAt = now;
    if (now - subscriber.checkedAt > KEEP_ALIVE_MS) {
      if (!(await subscriber.allowed())) return void response.end();
      response.write(': still here\n\n');
      subscriber.checkedAt = now;
    }
    if (stream && sequence < stream.version) {
      const key = `${id} ${sequence}`;
      const batch = batches.get(key) ?? (await this.read(id, sequence, stream.version));
      batches.set(key, batch);
      response.write(batch.bytes);
      subscriber.sequence = batch.last;
    } else if (!stream || stream.ended) response.end();
  }

  private async read(id: string, after: number, version: number): Promise<Batch> {
    const events = await this.store.events(id, after, BATCH);
    const text = events.map((event) => `id: ${event.sequence}\ndata: ${JSON.stringify(event)}\n\n`).join('');
    return { bytes: Buffer.from(text), last: events.at(-1)?.sequence ?? version };
  }
}
