import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../test/support/processes.js';
import { query } from '../test/support/servers.js';
import { PATCH } from '../test/support/world.js';
import { addFleet, NODES, rollFigures } from './roll-figures.js';
import { startStack, submitAll } from './support.js';

function usage({ process: { child } }) {
  const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1];
  return { at: Date.now(), cpuMs: (Number(stat[11]) + Number(stat[12])) * 10, peakMb: peakKb / 1024 };
}

/** Start-up takes more memory than a small fleet does, so the peak is counted anew from the idle process. */
const forgetPeak = ({ process: { child } }) => writeFileSync(`/proc/${child.pid}/clear_refs`, '5');

/** In real time. The clock runs from the first submission, so the requests of the plans count too. */
async function rollFleet(scope, size) {
  const { sim, postgres, start } = await startStack(scope);
  const names = addFleet(sim, size);
  const [api, worker] = [await start('api'), await start('worker')];
  await setTimeout(10_000);
  const fresh = usage(worker);
  await setTimeout(20_000);
  forgetPeak(worker);
  const idle = usage(worker);

  const [beganAt, callsBefore] = [Date.now(), sim.ibm.requests];
  await submitAll(api, names, { change: PATCH });
  await eventually(async () => {
    await setTimeout(10_000);
    return (await query(postgres.url, "SELECT 1 FROM streams WHERE status IN ('waiting', 'running')")).length === 0;
  }, 3_600_000);
  const busy = usage(worker);

  const rows = await query(postgres.url, "SELECT state FROM streams WHERE status = 'succeeded'");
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
