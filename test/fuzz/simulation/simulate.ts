import assert from 'node:assert/strict';
import { hasEnded } from '../../../src/contract/status.js';
import { MINUTE } from '../../support/calendar.js';
import { World } from '../../support/world.js';
import { diceOf } from './dice.js';
import { injectFaults } from './faults.js';
import { asFailure, judgeCluster, judgeWorld, lastLockHolder } from './judge.js';
import { attend, freezeSwitch, stir } from './people.js';
import { ALONE, scenarios } from './scenarios.js';
import { addSingleton, addUnbudgetedApp } from './workloads.js';

/** With the faults off, a person resumes and retries; then everything must end. */
async function converge(world, subject) {
  const retries = new Map();
  await world.runUntil(async () => {
    const open = await world.store.find({ kind: 'upgrade', ended: false });
    for (const upgrade of open) await attend(world, subject, upgrade, retries);
    return open.length === 0 && world.stalled.length === 0;
  }, '3d');
}

/** Runs one seed, and throws if a promise is broken. */
export async function simulate(seed, only) {
  const dice = diceOf(seed);
  const scenario = dice.pick(scenarios.filter(({ name }) => !only || name === only));
  const world = new World({ seed, fleet: false });
  try {
    const subject = scenario.build(world, dice, ALONE);
    addUnbudgetedApp(subject.kube, dice);
    const acknowledged = [];
    // A third of the seeds have a Deployment of one replica, and ask for its second pod.
    if (seed % 3 === 0 && scenario.name !== 'hosted') addSingleton(subject);
    const submit = async (extra) => {
      const intent = { cluster: ALONE.name, ...dice.pick(subject.intents), ...extra };
      if (subject.singleton) intent.rollout = { ...intent.rollout, singletons: 'surge' };
      acknowledged.push(await world.submit(intent));
    };
    const freezes = freezeSwitch(world);
    await submit({});

    world.lagMs = dice.pick([2000, 10_000, 15_000, 20_000, 25_000, 25_000, 25_000]);
    const calm = injectFaults(world, dice);
    for (let round = dice.upTo(6); round > 0; round -= 1) {
      await world.runFor(dice.upTo(8 * MINUTE));
      if (dice.chance(0.6)) await stir(world, subject, dice, submit, freezes);
    }
    calm();
    world.lagMs = 25_000;
    await freezes.end();
    await converge(world, subject);

    const streams = await Promise.all(acknowledged.map((id) => world.store.load(id)));
    assert(
      streams.every(({ status }) => hasEnded(status)),
      'Nothing lost',
    );
    const last = lastLockHolder(await world.store.find({ kind: 'upgrade' }));
    if (last?.status === 'succeeded' && last.state.purpose === 'upgrade')
      assert(subject.matches(last.state.intent), 'Done means seen');
    await world.runFor('10m');
    await judgeCluster(world, subject, freezes.spans);
    await judgeWorld(world);
    return {
      scenario: scenario.name,
      crashes: world.crashes,
      disruptions: world.record.disruptions.length,
      upgrades: new Set(acknowledged).size,
    };
  } catch (error) {
    throw asFailure(error, world, { seed, label: scenario.name, flags: only ? ` --only ${only}` : '' });
  }
}
