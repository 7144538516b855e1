import { parseArgs } from 'node:util';
import { simulate } from './simulate.js';

const text = (standard) => ({ type: 'string', default: standard });
const { values } = parseArgs({
  options: { seeds: text('1000'), from: text('1'), only: { type: 'string' }, events: { type: 'boolean' } },
});
const totals = { seeds: 0, failed: 0, upgrades: 0, disruptions: 0, crashes: 0 };
const perScenario = {};

async function printEvents({ store }) {
  const events = await Promise.all((await store.find({})).map(({ id }) => store.events(id)));
  for (const { at, streamId, type, data } of events.flat().sort((a, b) => a.at.localeCompare(b.at))) {
    console.log(at.slice(8, 19), streamId.slice(0, 6), type, JSON.stringify(data).slice(0, 200));
  }
}

for (let seed = Number(values.from); totals.seeds < Number(values.seeds); seed += 1) {
  if (totals.seeds > 0 && totals.seeds % 500 === 0) console.error(JSON.stringify(totals));
  totals.seeds += 1;
  try {
    const { scenario, ...counts } = await simulate(seed, values.only);
    perScenario[scenario] = (perScenario[scenario] ?? 0) + 1;
    for (const [name, count] of Object.entries(counts)) totals[name] += count;
  } catch (error) {
    totals.failed += 1;
    if (values.events) await printEvents(error.world);
    console.error(values.events ? error.stack : error.message);
  }
}
console.log(JSON.stringify({ ...totals, perScenario }));
process.exitCode = totals.failed > 0 ? 1 : 0;
