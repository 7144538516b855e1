import { seededRandom } from '../../../src/simulator/random.js';

export function diceOf(seed) {
  const share = seededRandom(Math.imul(seed, 0x9e3779b1));
  return {
    share,
    chance: (probability) => share() < probability,
    upTo: (most) => 1 + Math.floor(share() * most),
    pick: (choices) => choices[Math.floor(share() * choices.length)],
  };
}
