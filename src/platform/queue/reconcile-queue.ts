import { Injectable } from '@nestjs/common';
import type { Queue } from 'bullmq';
import { messageOf } from '../../contract/errors.js';
import { Log } from '../log.js';
import type { Due } from '../store/store.js';

/** The name is stored in Redis or the database, and processes of different releases have to share it. */
export const QUEUE = 'passes';
export interface Wakeup {
  id: string;
}

/** Later wake-ups stay out of the queue, to keep it small. The sweeper adds them when they are nearly due. */
export const HORIZON_MS = 60_000;
/** A job that a dead worker holds keeps its id, so an overdue stream gets a new id this often. */
const OVERDUE_ROUND_MS = 5000;

/** Puts wake-ups on the queue. */
@Injectable()
export class ReconcileQueue {
  private queue: Queue<Wakeup> | undefined;
  private failing = false;

  constructor(private readonly log: Log) {}

  connect(queue: Queue<Wakeup>): void {
    this.queue = queue.on('error', (error) => this.report(error));
  }

  disconnect(): void {
    this.queue = undefined;
  }

  readonly enqueue = ({ id, wakeAt }: Due): void => {
    const delay = wakeAt - Date.now();
    if (delay > HORIZON_MS) return;
    const round = Math.floor(Math.max(0, -delay) / OVERDUE_ROUND_MS);
    const jobId = `${encodeURIComponent(id)}@${wakeAt}.${round}`;
    this.queue
      ?.add('pass', { id }, { jobId, delay: Math.max(0, delay), removeOnComplete: true, removeOnFail: true })
      .then(() => (this.failing = false))
      .catch((error: unknown) => this.report(error));
  };

  /** Logs the start of an outage, and not each failure in it. */
  report(error: unknown): void {
    if (!this.failing)
      this.log.warn(
        { cause: messageOf(error) },
        'The queue is out of reach. Nothing is lost: work resumes when it is back',
      );
    this.failing = true;
  }
}
