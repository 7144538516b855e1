import { isDeepStrictEqual } from 'node:util';
import { diceOf } from '../dice.js';
import { scenarios } from '../scenarios.js';
import { addSingleton, addUnbudgetedApp } from '../workloads.js';

/** These have an intent in common, so they can share a wave. */
const MIXED = scenarios.filter(({ name }) => ['iks-vpc', 'iks-classic', 'rke2-version'].includes(name));

/** Picks the scenarios of each wave's clusters. With `only`, every cluster is of that scenario. */
export function pickScenarios(dice, only) {
  const choices = scenarios.filter(({ name }) => !only || name === only);
  const sizes = dice.pick([
    [1, 1],
    [1, 1],
    [2, 1],
    [2, 1],
    [1, 2],
    [2, 2],
    [3, 1],
    [1, 1, 1],
    [1, 2, 1],
  ]);
  return sizes.map((size) => {
    const [scenario, isMixed] = [dice.pick(choices), !only && dice.chance(0.25)];
    return Array.from({ length: size }, () => (isMixed ? dice.pick(MIXED) : scenario));
  });
}

function buildWave(world, dice, picked, name) {
  // Clusters of one scenario are built with the same dice, so that one intent suits them all.
  const seed = dice.upTo(2 ** 30);
  const subjects = picked.map(({ build }, index) => build(world, diceOf(seed), { name: `${name}-${index + 1}` }));
  const suitsAll = (intent) => subjects.every(({ intents }) => intents.some((one) => isDeepStrictEqual(one, intent)));
  const intent = dice.pick(subjects[0].intents.filter(suitsAll));
  const drains = picked[0].name !== 'hosted';
  const rollout = {
    ...(dice.chance(0.25) && { soak: '2m' }),
    ...(drains && dice.chance(0.25) && { singletons: 'surge' }),
    ...(drains && dice.chance(0.25) && { maxUnavailable: 2 }),
    ...intent.rollout,
  };
  for (const subject of subjects) {
    if (dice.chance(0.7)) addUnbudgetedApp(subject.kube, dice);
    if (rollout.singletons) addSingleton(subject);
    subject.mostOut ??= rollout.maxUnavailable;
    subject.intents = subject.intents.map((one) => ({ ...one, rollout }));
  }
  const document = {
    name,
    clusters: [`${name}-*`],
    intent: { ...intent, rollout },
    concurrency: dice.upTo(subjects.length),
    soak: dice.pick(['0s', '10m', '20m', '20m']),
    approval: dice.pick(['none', 'none', 'required']),
    tolerate: dice.pick([0, 0, 1, '50%']),
  };
  return { document, subjects };
}

/** Builds the clusters, and gives each wave's document with its subjects. */
export const buildWaves = (world, dice, picked) =>
  picked.map((ofWave, index) => buildWave(world, dice, ofWave, `wave${index + 1}`));
