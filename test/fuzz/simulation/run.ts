import cluster from 'node:cluster';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';

/** A seed makes much short-lived garbage, and with a process on each core none is free to help collect it. */
const V8_FLAGS = ['--max-semi-space-size=64', '--single-threaded-gc'];

const text = (standard) => ({ type: 'string', default: standard });
const { values } = parseArgs({
  options: {
    seeds: text('1000'),
    from: text('1'),
    only: { type: 'string' },
    fleet: { type: 'boolean' },
    events: { type: 'boolean' },
  },
});

async function printEvents({ store }) {
  const events = await Promise.all((await store.find({})).map(({ id }) => store.events(id)));
  for (const { at, streamId, type, data } of events.flat().sort((a, b) => a.at.localeCompare(b.at))) {
    console.log(at.slice(8, 19), streamId.slice(0, 8), type, JSON.stringify(data).slice(0, 200));
  }
}

/** Runs each seed that the primary process sends, and answers with its counts. */
async function serveSeeds() {
  const { simulate } = await (values.fleet ? import('./fleet/simulate.js') : import('./simulate.js'));
  process.on('message', async (seed) => {
    try {
      process.send(await simulate(seed, values.only));
    } catch (error) {
      if (values.events) await printEvents(error.world);
      console.error(values.events ? error.stack : error.message);
      process.send({ failed: 1 });
    }
  });
  process.send('ready');
}

/** Keeps one process busy on each core. Seeds differ in cost, so each process takes the next when it is free. */
async function spreadSeeds() {
  const [first, count] = [Number(values.from), Number(values.seeds)];
  const totals = { seeds: 0, failed: 0 };
  const perScenario = {};
  let started = 0;
  cluster.setupPrimary({ execArgv: [...V8_FLAGS, ...process.execArgv] });

  async function keepBusy() {
    const worker = cluster.fork();
    let seed;
    worker.on('exit', () => {
      if (!worker.exitedAfterDisconnect) throw new Error(`A process died, at seed ${seed ?? first}.`);
    });
    await once(worker, 'message');
    while (started < count) {
      seed = first + started++;
      worker.send(seed);
      const [{ scenario, ...counts }] = await once(worker, 'message');
      if (scenario) perScenario[scenario] = (perScenario[scenario] ?? 0) + 1;
      for (const [name, more] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + more;
      totals.seeds += 1;
      if (totals.seeds % 500 === 0 && totals.seeds < count) console.error(JSON.stringify(totals));
    }
    worker.disconnect();
  }

  await Promise.all(Array.from({ length: Math.min(count, availableParallelism()) }, keepBusy));
  console.log(JSON.stringify({ ...totals, perScenario }));
  process.exitCode = totals.failed > 0 ? 1 : 0;
}

await (cluster.isPrimary ? spreadSeeds() : serveSeeds());
