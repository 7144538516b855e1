import { setImmediate } from 'node:timers/promises';
import { createCore } from './core.js';
import { Timeline } from '../../src/simulator/timeline.js';
import { World } from './world.js';

const TICK_MS = 20;

/** In this world reconciles overlap, as on real workers: requests take time, and processes compete for IBM's budget. */
export class BusyWorld extends World {
  inFlight = new Set();

  /** `core` is the API's process. Reconciles go to the workers round-robin. */
  constructor({ workers = 1, latencyMs = 100, ...options } = {}) {
    super({ fleet: false, ...options });
    this.timers = new Timeline(this.now, 1);
    const sleep = (ms) => new Promise((resolve) => this.timers.after(ms, resolve));
    this.clock = { now: () => this.now, sleep };
    const runtime = {
      ...this.runtime,
      store: this.store,
      clock: this.clock,
      transport: (request) => sleep(latencyMs).then(() => this.sim.handle(request, this.now)),
      enqueue: ({ id, wakeAt }) => this.timers.after(wakeAt - this.now, () => this.startReconcile(id)),
    };
    this.core = createCore(runtime);
    this.replaceWorkers = () => (this.workers = Array.from({ length: workers }, () => createCore(runtime)));
    this.replaceWorkers();
  }

  startReconcile(id) {
    if (this.inFlight.has(id)) return this.timers.after(TICK_MS, () => this.startReconcile(id));
    this.inFlight.add(id);
    this.workers.push(this.workers.shift());
    this.workers[0].dispatcher
      .run(id)
      .catch((err) => this.errors.push({ err }))
      .finally(() => this.inFlight.delete(id));
  }

  async step(limit = Infinity) {
    if (this.now >= limit) return false;
    this.now += TICK_MS;
    this.timers.advanceTo(this.now);
    await setImmediate();
    if (this.errors.length > 0) throw this.errors[0].err;
    return true;
  }

  /** Lets time pass until work that needs it, such as a submission, is done. */
  async during(work) {
    let over = false;
    const end = () => (over = true);
    work.then(end, end);
    while (!over) await this.step();
    return work;
  }
}
