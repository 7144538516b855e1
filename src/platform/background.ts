import { setTimeout } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { messageOf } from '../contract/errors.js';
import { Log } from './log.js';

/** Runs the work that modules repeat for as long as the application is up. */
@Injectable()
export class Background implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly loops: (() => Promise<void>)[] = [];
  private readonly stop = new AbortController();
  private running: Promise<void>[] = [];

  constructor(private readonly log: Log) {}

  /** Call this from a constructor. A run of failures is logged once, so that an outage does not flood the log. */
  repeat(name: string, pauseMs: number, work: () => Promise<void>): void {
    const { signal } = this.stop;
    this.loops.push(async () => {
      let failing = false;
      while (!signal.aborted) {
        try {
          await work();
          failing = false;
        } catch (error) {
          if (!failing) this.log.warn({ cause: messageOf(error) }, `${name} failed, and keeps trying`);
          failing = true;
        }
        await setTimeout(pauseMs, undefined, { signal }).catch(() => undefined);
      }
    });
  }

  onApplicationBootstrap(): void {
    this.running = this.loops.map((loop) => loop());
  }

  async onModuleDestroy(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.running);
  }
}
