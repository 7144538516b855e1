import assert from 'node:assert/strict';
import { describe, it } from '@jest/globals';
import { World } from '../support/world.js';
import { diceOf } from './simulation/dice.js';
import { unlessRefused } from './simulation/people.js';
import { ALONE, scenarios } from './simulation/scenarios.js';

const FIRST_SEED = Number(process.env.FIRST_SEED ?? 1);
const SEEDS = Number(process.env.SEEDS ?? 2);
const PLANS = 25;
/** Each change is followed by this many true answers, so that the next read of the cluster is a sound one. */
const QUIET_ANSWERS = 30;

const emptied = (value) => (Array.isArray(value) ? [] : typeof value === 'string' ? '' : {});
const MUTATIONS = [() => null, () => undefined, emptied, () => 7, () => true, () => [null], () => ({ odd: null })];

/** Changes one value. Going down level by level picks the few that are near the top as often as the many leaves. */
function mutate(value, dice, path) {
  const keys = typeof value === 'object' && value ? Object.keys(value) : [];
  if (keys.length === 0 || dice.chance(0.2)) {
    const changed = dice.pick(MUTATIONS)(value);
    path.push(`= ${JSON.stringify(changed)}`);
    return changed;
  }
  const key = dice.pick(keys);
  path.push(key);
  value[key] = mutate(value[key], dice, path);
  return value;
}

/** Changes a share of the JSON answers, and writes down what it did. */
function garble({ sim }, dice, log, { share, quiet }) {
  let calm = 0;
  sim.fault = ({ method, path }, serve) => {
    const answer = serve();
    if (calm-- > 0 || !/^[[{]/.test(answer.body) || !dice.chance(share)) return answer;
    calm = quiet;
    const where = [method, path];
    const body = JSON.stringify(mutate(JSON.parse(answer.body), dice, where)) ?? '';
    log.push(where.join(' '));
    return { ...answer, body };
  };
}

async function withSubject(scenario, seed, run) {
  const dice = diceOf(seed);
  const world = new World({ seed, fleet: false, lagMs: 20_000 });
  const subject = scenario.build(world, dice, ALONE);
  const intent = { cluster: ALONE.name, ...subject.intents[0] };
  const log = [];
  try {
    await run({ world, subject, intent, dice, log });
  } catch (error) {
    error.message = `FIRST_SEED=${seed} SEEDS=1: ${error.message}\nThe last changes:\n${log.slice(-6).join('\n')}`;
    throw error;
  }
}

describe.each(scenarios)('garbled answers in $name', (scenario) => {
  const seeds = Array.from({ length: SEEDS }, (_, index) => FIRST_SEED + index);

  it('give a listing and a plan, or a refusal', async () => {
    for (const seed of seeds)
      await withSubject(scenario, seed, async ({ world, intent, dice, log }) => {
        garble(world, dice, log, { share: 0.15, quiet: 0 });
        for (let round = 0; round < PLANS; round += 1) {
          // A new process has nothing cached, so that it signs in and reads everything.
          world.restart();
          world.now += 10_000;
          await unlessRefused(world.plan(intent));
        }
        assert(log.length > 0, 'No answer was changed.');
        assert.deepEqual(world.errors, []);
      });
  });

  it('let a roll end or halt, and never succeed with a node left as it was', async () => {
    for (const seed of seeds)
      await withSubject(scenario, seed, async ({ world, subject, intent, dice, log }) => {
        const id = await world.submit(intent);
        garble(world, dice, log, { share: 0.3, quiet: QUIET_ANSWERS });
        let upgrade = await world.settle(id);
        // A change can be a plausible lie, which rightly halts the upgrade.
        for (let retries = 0; upgrade.status === 'halted' && retries < 3; retries += 1) {
          assert.notEqual(upgrade.problem.code, 'INTERNAL_ERROR', upgrade.problem.message);
          subject.mend?.(upgrade.problem.code);
          await world.command(id, 'retry');
          upgrade = await world.settle(id);
        }
        assert(log.length > 0, 'No answer was changed.');
        assert(upgrade.status !== 'succeeded' || subject.matches(intent), 'It succeeded, and a node does not match.');
      });
  });
});
