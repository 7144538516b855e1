import { writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../test/support/processes.js';
import { PATCH } from '../test/support/world.js';
import { addFleet, NODES, rollFigures } from './roll-figures.js';
import { EMBEDDED, startStack, submitAll, usage } from './support.js';

/** Start-up takes more memory than a small fleet does, so the peak is counted anew from the idle process. */
const forgetPeak = ({ process: { child } }) => writeFileSync(`/proc/${child.pid}/clear_refs`, '5');

/** In real time. The clock runs from the first submission, so the requests of the plans count too. */
async function rollFleet(scope, size) {
  const { sim, sql, start } = await startStack(scope);
  const names = addFleet(sim, size);
  const api = await start(EMBEDDED ? 'all' : 'api');
  const worker = EMBEDDED ? api : await start('worker');
  await setTimeout(10_000);
  const fresh = usage(worker);
  await setTimeout(20_000);
  forgetPeak(worker);
  const idle = usage(worker);

  const [beganAt, callsBefore] = [Date.now(), sim.ibm.requests];
  await submitAll(api, names, { change: PATCH });
  await eventually(async () => {
    await setTimeout(10_000);
    const hasNone = async (status) =>
      (await api.api('GET', `/v1/upgrades?status=${status}&limit=1`)).body.items.length === 0;
    // An upgrade may change from one status to the other between two questions.
    return (await hasNone('running')) && (await hasNone('waiting')) && hasNone('running');
  }, 3_600_000);
  const busy = usage(worker);

  const rows = await sql(api, "SELECT state FROM streams WHERE status = 'succeeded'");
  const succeeded = rows.map(({ state }) => state);
  const idleCpuMs = ((idle.cpuMs - fresh.cpuMs) / (idle.at - fresh.at)) * (busy.at - idle.at);
  return {
    ...rollFigures(sim, succeeded, { beganAt, callsBefore }),
    workerIdleMb: idle.peakMb,
    workerPeakMb: busy.peakMb,
    cpuMsPerNode: (busy.cpuMs - idle.cpuMs - idleCpuMs) / (size * NODES),
    kbPerNode: ((busy.peakMb - idle.peakMb) * 1024) / (size * NODES),
  };
}

/** About half an hour. The three fleets share nothing but the machine. */
export async function benchRolls(scope) {
  const sizes = (process.env.BENCH_FLEETS ?? '1,100,1000').split(',').map(Number);
  const results = await Promise.all(
    sizes.map((size) => rollFleet(scope, size).then((result) => (console.error(size, JSON.stringify(result)), result))),
  );
  const [smaller, larger] = [results.at(-2) ?? results[0], results.at(-1)];
  return {
    ...Object.fromEntries(sizes.map((size, index) => [size, results[index]])),
    cpuRatio: larger.cpuMsPerNode / smaller.cpuMsPerNode,
    memoryRatio: larger.kbPerNode / smaller.kbPerNode,
  };
}
