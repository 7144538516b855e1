import assert from 'node:assert/strict';
import { campaignSchema, scheduleSchema } from '../../../../src/contract/campaign.js';
import { hasEnded } from '../../../../src/contract/status.js';
import { validate } from '../../../../src/contract/validate.js';
import { DAY, HOUR, MINUTE, putWindow } from '../../../support/calendar.js';
import { ADMIN, World } from '../../../support/world.js';
import { diceOf } from '../dice.js';
import { injectFaults } from '../faults.js';
import { asFailure, judgeCluster, judgeWorld } from '../judge.js';
import { judgeAnswers, judgeCampaign, judgeGuards, judgeSchedule, readUpgrades, watchSuccesses } from './judge.js';
import { Operator } from './operator.js';
import { pickGuards, Troubles } from './troubles.js';
import { buildWaves, pickScenarios } from './waves.js';
import { CLOCK_CHANGES, pickWindow } from './windows.js';

const NAME = 'fleet';

/** However many streams are due, each gets a turn within this time, since a reading of a cloud is fresh for only a minute. */
const LONGEST_ROUND_MS = 50_000;

class FleetWorld extends World {
  longestLagMs = 25_000;

  async step(limit) {
    const due = await this.store.due(this.now + LONGEST_ROUND_MS, Infinity);
    // A client's pause before a retry moves the one clock for all, so it comes out of the round's lag.
    const shares = due.map(({ wakeAt }, index) => (wakeAt + LONGEST_ROUND_MS - this.now) / (index + 1));
    this.lagMs = Math.max(1, Math.floor(Math.min(this.longestLagMs, LONGEST_ROUND_MS / due.length, ...shares)));
    return super.step(limit);
  }
}

/** Builds the clusters and saves the calendar, and then submits a campaign or a schedule. */
async function setUp(world, dice, picked, change) {
  const waves = buildWaves(world, dice, picked);
  const isScheduled = dice.chance(0.3);
  const window = isScheduled || dice.chance(0.5) ? pickWindow(change, dice) : undefined;
  // A window binds either the clusters that it lists or the intents that name it.
  const shared = window && dice.chance(0.5) ? { window: NAME } : {};
  if (window) await putWindow(world, NAME, { ...window.document, ...(!shared.window && { clusters: ['wave*'] }) });
  const documents = waves.map(({ document }) => document);
  const document = { intent: shared, waves: documents };
  const { campaigns, schedules } = world.core;
  if (isScheduled) await schedules.put(NAME, validate(scheduleSchema, { ...document, window: NAME }), ADMIN);
  else await campaigns.put(NAME, validate(campaignSchema, document), ADMIN, { planLater: dice.chance(0.4) });
  const subjects = waves.flatMap((wave) => wave.subjects);
  return { world, dice, subjects, documents, isScheduled, window, shared, troubles: new Troubles(world, dice) };
}

async function runUnderFaults({ world, dice, troubles }, operator) {
  world.longestLagMs = dice.pick([10_000, 20_000, 25_000, 25_000]);
  const calm = injectFaults(world, dice);
  troubles.serve();
  for (let round = 4 + dice.upTo(30); round > 0; round -= 1) {
    await world.runFor(dice.upTo(12 * MINUTE));
    await judgeAnswers(world);
    if (dice.chance(0.35)) await operator.attend();
    if (dice.chance(0.2)) await operator.freezes.end();
    if (dice.chance(0.6)) await operator.stir();
    // Faults can make a retry fail any number of times.
    operator.retries.clear();
  }
  calm();
  operator.faultsEndedAt = world.now;
  troubles.serve();
}

/** With the faults off, the operator looks in every few minutes; then everything must end. */
async function converge({ world, isScheduled }, operator) {
  world.longestLagMs = 25_000;
  await operator.freezes.end();
  if (isScheduled) {
    await world.runUntil(async () => (await world.store.find({ kind: 'campaign' })).length > 0, '4h');
    await world.core.schedules.delete(NAME, ADMIN);
  }
  const end = world.now + 2 * DAY;
  while ((await operator.attend()) || world.stalled.length > 0) {
    if (world.now > end) assert.fail(`Not within 2d:\n${await world.describe()}`);
    await world.runFor('5m');
  }
  await world.runFor('10m');
}

async function judge({ world, subjects, documents, isScheduled, window, troubles }, operator) {
  const streams = await Promise.all(operator.acknowledged.map((id) => world.store.load(id)));
  const campaigns = await world.store.find({ kind: 'campaign' });
  assert(campaigns.length > 0 && [...streams, ...campaigns].every(({ status }) => hasEnded(status)), 'Nothing lost');
  for (const subject of subjects)
    await judgeCluster(world, subject, [...operator.freezes.spans, ...(window?.shut ?? [])]);
  const upgrades = await readUpgrades(world);
  for (const upgrade of upgrades) judgeGuards(upgrade, operator.subjectOf(upgrade.state.cluster), troubles);
  for (const { id, state } of campaigns) {
    const seen = {
      events: await world.store.events(id),
      clusters: subjects.map(({ kube }) => kube.name),
      upgrades: upgrades.filter((upgrade) => upgrade.state.parent === id),
      commands: operator.commands.filter(({ campaign }) => campaign === state.name),
    };
    judgeCampaign({ state, troubles, ...seen }, documents);
  }
  if (isScheduled) judgeSchedule(campaigns, window.openings);
  await judgeWorld(world);
  return { campaigns: campaigns.length, upgrades: upgrades.length };
}

/** Runs one seed of several clusters under a campaign or a schedule, and throws if a promise is broken. */
export async function simulate(seed, only) {
  const dice = diceOf(seed);
  const picked = pickScenarios(dice, only);
  const change = dice.pick(CLOCK_CHANGES);
  const buildMs = picked.flat().reduce((sum, { takesMs = 0 }) => sum + takesMs, 0);
  const now = change.at - dice.upTo(2 * HOUR) - buildMs;
  const world = new FleetWorld({ seed, now, fleet: false, ...pickGuards(dice) });
  try {
    const fleet = await setUp(world, dice, picked, change);
    const operator = new Operator(fleet);
    const unseen = watchSuccesses(fleet);
    await runUnderFaults(fleet, operator);
    await converge(fleet, operator);
    assert.deepEqual(unseen, [], 'Done means seen');
    return {
      scenario: fleet.isScheduled ? 'schedule' : 'campaign',
      clusters: fleet.subjects.length,
      ...(await judge(fleet, operator)),
      crashes: world.crashes,
      disruptions: world.record.disruptions.length,
    };
  } catch (error) {
    const label = picked.map((wave) => wave.map(({ name }) => name).join(' and ')).join(', then ');
    throw asFailure(error, world, { seed, label, flags: ` --fleet${only ? ` --only ${only}` : ''}` });
  }
}
