import { intentSchema } from '../../src/contract/intent.js';
import { parseDuration } from '../../src/contract/duration.js';
import { hasEnded } from '../../src/contract/status.js';
import { validate } from '../../src/contract/validate.js';
import { Config } from '../../src/platform/config.js';
import { readSettings } from '../../src/platform/settings.js';
import { MemoryStore } from './memory-store.js';
import { createCore } from './core.js';
import { seededRandom } from '../../src/simulator/random.js';
import { Simulator } from '../../src/simulator/simulator.js';

export const ORIGIN = 'http://127.0.0.1:1';
export const START = Date.parse('2027-01-04T09:00:00Z');
export const ADMIN = { actor: { type: 'token', name: 'admin' }, role: 'admin' };
export const PATCH = { type: 'patch' };
export const version = (text) => ({ type: 'kubernetes-version', version: text });

const ms = (duration) => (typeof duration === 'number' ? duration : parseDuration(duration));
const never = () => new Promise(() => {});

/**
 * The real core and the real provider clients against the simulator, on a virtual clock, with no sockets.
 * A crash is a process that never gets another answer, and a new one that starts on the same store.
 */
export class World {
  now;
  store = new MemoryStore();
  /** Errors that the service logged. */
  errors = [];
  /** The moments before and after each commit and each writing call, so far. */
  points = [];
  /** The indexes of the points that were the first of their reconcile. */
  firstPoints = new Set();
  crashAt = (_point, _index) => false;
  crashes = 0;
  /** For how long a process stops at a point. Another takes over meanwhile, and then the first goes on. */
  stallAt = (_point) => 0;
  stalled = [];
  /** Reconciles come at least this far apart, as on a busy worker. It makes a long wait cheap. */
  lagMs;

  constructor({ seed = 1, now = START, env = {}, config = {}, fleet = true, lagMs = 1 } = {}) {
    this.lagMs = lagMs;
    this.now = now;
    this.sim = new Simulator({ now, seed });
    if (fleet) this.sim.withBuiltInFleet();
    this.record = this.sim.record;
    this.random = seededRandom(seed + 1);
    this.env = { ...this.sim.variables(ORIGIN), ...env };
    this.config = config;
    this.restart();
  }

  restart() {
    const process = { alive: true };
    process.die = (outcome) => this.interrupt(outcome);
    const point = async (name) => {
      if (process.alive && !process.replaced && this.inPass && this.crashAt(name, this.points.push(name) - 1)) {
        process.alive = false;
        this.crashes += 1;
        process.die('crashed');
      }
      if (!process.alive) await never();
      const stallMs = this.inPass && !process.replaced ? this.stallAt(name) : 0;
      if (stallMs === 0) return;
      process.replaced = true;
      process.die('stalled');
      await new Promise((resume) => this.stalled.push({ until: this.now + stallMs, resume, pass: this.pass }));
    };
    const around = async (name, act) => {
      await point(`before ${name}`);
      const result = await act();
      await point(`after ${name}`);
      return result;
    };
    const store = new Proxy(this.store, {
      get: (target, key) =>
        key === 'append' ? (append) => around('commit', () => target.append(append)) : target[key].bind(target),
    });
    const transport = async (request) => {
      if (!process.alive) await never();
      const serve = () => this.sim.handle(request, this.now);
      return request.method === 'GET' ? serve() : around(`${request.method} ${new URL(request.url).pathname}`, serve);
    };
    const sleep = async (duration) => {
      const until = this.now + duration;
      await null;
      this.now = Math.max(this.now, Math.ceil(until));
    };
    const ignore = () => {};
    this.runtime = {
      settings: readSettings(this.env, {}),
      config: new Config(this.env, this.config),
      store,
      enqueue: ignore,
      transport,
      clock: { now: () => this.now, sleep },
      random: this.random,
      log: { debug: ignore, info: ignore, warn: ignore, error: (context) => this.errors.push(context) },
    };
    this.core = createCore(this.runtime);
  }

  plan(intent, caller = ADMIN) {
    return this.core.planner.preview(validate(intentSchema, intent), caller);
  }

  /** Returns the upgrade's id. */
  async submit(intent, caller = ADMIN, options = {}) {
    return (await this.core.submissions.submit(validate(intentSchema, intent), caller, options)).state.id;
  }

  get(id) {
    return this.core.upgrades.get(id, ADMIN);
  }

  command(id, name, body = {}, caller = ADMIN) {
    return this.core.upgrades.command(id, { ...body, name }, caller);
  }

  async eventTypes(id) {
    return (await this.store.events(id)).map(({ type }) => type);
  }

  /** Runs the next reconcile that is due by `limit`. False when there is none. */
  async step(limit = Infinity) {
    const [due] = this.now > limit ? [] : await this.store.due(limit, 1);
    // A reconcile takes time, however little; without this a busy loop would stop the clock.
    const passAt = due && Math.max(this.now + this.lagMs, due.wakeAt);
    // The lag must not make a stall longer than it was told to be.
    const [waking] = this.stalled.filter(({ until }) => until <= (passAt ?? limit)).sort((a, b) => a.until - b.until);
    if (!due && !waking) return false;
    this.now = waking ? Math.max(this.now, waking.until) : passAt;
    this.sim.timeline.advanceTo(this.now);
    if (waking) {
      this.stalled = this.stalled.filter((other) => other !== waking);
      waking.resume();
      await waking.pass;
    } else {
      this.inPass = true;
      this.firstPoints.add(this.points.length);
      const outcome = await new Promise((resolve, reject) => {
        this.interrupt = resolve;
        this.pass = this.core.dispatcher.run(due.id);
        this.pass.then(resolve, reject);
      });
      this.inPass = false;
      if (outcome) this.restart();
    }
    if (this.errors.length > 0) throw this.errors[0].err ?? new Error(JSON.stringify(this.errors[0]));
    return true;
  }

  async runFor(duration) {
    const end = this.now + ms(duration);
    while (await this.step(end));
    this.now = Math.max(this.now, end);
    this.sim.timeline.advanceTo(this.now);
  }

  async runUntil(condition, within = '2d') {
    const end = this.now + ms(within);
    while (!(await condition())) {
      if (this.now >= end) throw new Error(`Not within ${within}: ${condition}\n${await this.describe()}`);
      if (!(await this.step(Math.min(end, this.now + 60_000)))) await this.runFor(Math.min(60_000, end - this.now));
    }
  }

  /** Runs until the upgrade has ended, halted or paused, and returns it. */
  async settle(id, within) {
    await this.runUntil(async () => {
      const { status } = await this.store.load(id);
      return hasEnded(status) || status === 'halted' || status === 'paused';
    }, within);
    return this.get(id);
  }

  async roll(intent, within) {
    return this.settle(await this.submit(intent), within);
  }

  async describe() {
    const streams = await this.store.find({});
    return streams
      .map(({ id, status, state }) => `${id} ${status} ${JSON.stringify(state.halt ?? state.waiting)}`)
      .join('\n');
  }
}

/** What the simulator's record holds against the promises. Empty when they were kept. */
export function brokenPromises({ peakOut, undrained, disruptedTwice, violations }, mostOut = 1) {
  return [
    ...[...peakOut]
      .filter(([, peak]) => peak > mostOut)
      .map(([cluster, peak]) => `${peak} nodes of ${cluster} were out at once`),
    ...undrained.map(({ node }) => `${node} was disrupted undrained`),
    ...disruptedTwice.map((node) => `${node} was disrupted twice`),
    ...violations,
  ];
}

/** Counts the points of a clean run, and then runs `scenario` once more for each, crashing there. */
export async function crashAtEveryPoint(makeWorld, scenario) {
  const clean = makeWorld();
  await scenario(clean);
  for (const [index, name] of clean.points.entries()) {
    // Nothing is written between the end of one write and the start of the next, so one crash stands for both.
    if (name.startsWith('before ') && clean.points[index - 1]?.startsWith('after ') && !clean.firstPoints.has(index))
      continue;
    const world = makeWorld();
    world.crashAt = (_name, at) => at === index;
    try {
      await scenario(world);
      if (world.crashes !== 1) throw new Error('the point was never reached');
    } catch (error) {
      error.message = `Crash at point ${index} (${name}): ${error.message}`;
      throw error;
    }
  }
  return clean.points.length;
}

/** An IKS cluster on VPC whose workers are one patch behind. */
export const addCluster = (sim, name, zones = ['a', 'b', 'c'], perZone = 1) =>
  sim.ibm.add({ name, master: '1.33.12_1561', workers: '1.33.11_1558', pools: [{ name: 'default', zones, perZone }] });
