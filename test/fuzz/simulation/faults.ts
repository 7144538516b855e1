import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';

/** A provider's answer may be this much out of date. Drover's look before a disruption cannot be better than the answer. */
const STALEST_MS = 3000;

const WIRE_FAULTS = [
  () => badGateway(),
  () => json(429, {}),
  () => json(429, {}, { 'retry-after': '7' }),
  () => json(401, {}),
  (serve) => (serve(), badGateway()),
  (serve) => {
    serve();
    throw lostAnswer();
  },
];

/** Switches on a seed's share of each kind of fault, and returns the function that switches them off. */
export function injectFaults(world, dice) {
  const rate = (highest) => (dice.chance(0.7) ? dice.share() * highest : 0);
  const [crashes, stalls, reads, writes, staleReads] = [rate(0.08), rate(0.05), rate(0.05), rate(0.4), rate(0.2)];
  const lastAnswers = new Map();

  world.crashAt = () => dice.chance(crashes);
  // Between the last check of a write's deadline and the wire, only a short stall can be made safe.
  world.stallAt = (point) =>
    !dice.chance(stalls)
      ? 0
      : /^before (?!commit)/.test(point)
        ? dice.upTo(4000)
        : dice.pick([3000, 20_000, 90_000, 900_000]);
  world.sim.fault = ({ method, path, query }, serve) => {
    if (!world.inPass) return serve();
    if (dice.chance(method === 'GET' ? reads : writes)) return dice.pick(WIRE_FAULTS)(serve);
    if (method !== 'GET' || !path.startsWith('/global/')) return serve();
    const last = lastAnswers.get(path + query);
    if (last && world.now - last.at < STALEST_MS && dice.chance(staleReads)) return last.answer;
    const answer = serve();
    lastAnswers.set(path + query, { at: world.now, answer });
    return answer;
  };
  return () => Object.assign(world, { crashAt: () => false, stallAt: () => 0 }, void (world.sim.fault = undefined));
}
