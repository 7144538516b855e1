import { windowSchema } from '../../src/contract/calendar.js';
import { campaignAnswerSchema, campaignSchema, scheduleSchema } from '../../src/contract/campaign.js';
import { fleetSchema } from '../../src/contract/cluster.js';
import { driftPageSchema } from '../../src/contract/drift.js';
import { hasEnded } from '../../src/contract/status.js';
import { validate } from '../../src/contract/validate.js';
import { DriftService } from '../../src/fleet/drift.service.js';
import { FleetService } from '../../src/fleet/fleet.service.js';
import { UndoneService } from '../../src/fleet/undone.service.js';
import { badGateway } from '../../src/simulator/simulator.js';
import { ADMIN, PATCH, World } from './world.js';

/** A long lag means few reconciles, which keeps the tests fast. */
const LAG_MS = 20_000;

export const OLD = '1.33.11_1558';
export const NEW = '1.33.12_1563';
export const WEEKEND = { timezone: 'UTC', days: ['sat'], start: '22:00', end: '06:00' };
export const operator = (name, clusters) => ({ actor: { type: 'token', name }, role: 'operator', clusters });
export const wave = (name, clusters, rest = {}) => ({ name, clusters, ...rest });
export const patching = (...waves) => ({ intent: { change: PATCH }, waves });

/** This world holds small IKS clusters that are one patch behind. */
export class CampaignWorld extends World {
  constructor(names = ['staging', 'prod-a', 'prod-b'], { workers = 2, ...options } = {}) {
    super({ fleet: false, ...options });
    this.lagMs = LAG_MS;
    const pools = [{ name: 'default', zones: ['eu-de-1'], perZone: workers }];
    for (const name of names) this.sim.ibm.add({ name, master: '1.33.12_1561', workers: OLD, pools });
  }

  preview(document, caller = ADMIN) {
    return this.core.campaigns.preview(validate(campaignSchema, document), caller);
  }

  launch(document, caller = ADMIN, name = 'c') {
    return this.core.campaigns.put(name, validate(campaignSchema, document), caller);
  }

  schedule(document, caller = ADMIN) {
    return this.core.schedules.put('weekly', validate(scheduleSchema, { window: 'weekend', ...document }), caller);
  }

  window(document = WEEKEND) {
    return this.core.calendar.putWindow('weekend', validate(windowSchema, document), ADMIN);
  }

  async campaign(name = 'c') {
    return campaignAnswerSchema.parse(await this.core.campaigns.get(name, ADMIN));
  }

  async runs() {
    const { runs } = await this.core.schedules.get('weekly', ADMIN);
    return runs.map(({ campaign, problem }) => campaign ?? problem.code).reverse();
  }

  steer(command, caller = ADMIN, name = 'c') {
    return this.core.campaigns.command(name, { name: command }, caller);
  }

  /** Runs until the campaign has ended, or needs a person. */
  async rest(name = 'c', within = '3d') {
    await this.step(this.now + LAG_MS);
    await this.runUntil(async () => {
      const { status, state } = (await this.store.load(`campaign:${name}`)) ?? {};
      return hasEnded(status) || status === 'halted' || status === 'paused' || state?.waiting?.reason === 'APPROVAL';
    }, within);
    return this.campaign(name);
  }

  async waitsFor(reason, name = 'c') {
    await this.runUntil(async () => (await this.store.load(`campaign:${name}`))?.state.waiting?.reason === reason);
    return this.campaign(name);
  }

  /** Runs until the instant, with reconciles ten minutes apart. */
  async skipTo(instant) {
    this.lagMs = 600_000;
    await this.runFor(Date.parse(instant) - this.now);
    this.lagMs = LAG_MS;
  }

  /** From now on the provider answers no request about these clusters. */
  cutOff(...names) {
    const ids = names.map((name) => this.sim.ibm.cluster(name).id);
    this.sim.fault = ({ path, query }, serve) =>
      ids.some((id) => `${path}?${query}`.includes(id)) ? badGateway() : serve();
  }

  /** Lists the clusters that were written to, in order. */
  get touched() {
    return [...new Set(this.record.writes.map(({ cluster }) => cluster))];
  }

  async upgraded() {
    return (await this.store.find({ kind: 'upgrade' })).map(({ state }) => state.cluster.name);
  }

  versions(cluster) {
    return [...new Set(this.sim.ibm.cluster(cluster).liveWorkers.map(({ actual }) => actual))];
  }

  publish(worker, minor = '1.33') {
    this.sim.ibm.releases.set(minor, { ...this.sim.ibm.releases.get(minor), worker });
  }
}

export const upgradeOf = ({ waves }, name) =>
  waves.flatMap(({ clusters }) => clusters).find(({ cluster }) => cluster.name === name).upgrade;

/** Builds the fleet view of one process. `rows` stands for the table that outlives it. */
export function fleetOf({ core, runtime }, rows = new Map()) {
  const saved = {
    load: async (connection) => [...rows.values()].filter(({ listed }) => listed.connection === connection),
    save: async (readings) => readings.forEach((one) => rows.set(one.listed.id, structuredClone(one))),
    keepOnly: async () => {},
  };
  const fleet = new FleetService(
    core.clusters,
    core.repository,
    core.calendar,
    saved,
    new UndoneService(core.repository),
    runtime,
  );
  const drift = new DriftService(fleet, core.schedules, core.repository, runtime.clock);
  return Object.assign(fleet, {
    page: async (caller = ADMIN) => fleetSchema.parse(await fleet.list({ limit: 500 }, caller)),
    drift: async (caller = ADMIN) => driftPageSchema.parse(await drift.list('weekly', { limit: 500 }, caller)),
  });
}
