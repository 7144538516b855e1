import { readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../test/support/processes.js';
import { query } from '../test/support/servers.js';
import { brokenPromises, PATCH } from '../test/support/world.js';
import { addCluster, median, startStack } from './support.js';

const [NODES, NODE_MS, DRAIN_MS] = [3, 360_000, 10_000];
const LIMIT_MS = NODES * (NODE_MS + DRAIN_MS);
const TERRAFORM_WAIT_MS = 20_000;

function usage({ process: { child } }) {
  const stat = readFileSync(`/proc/${child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, 'utf8'))[1];
  return { at: Date.now(), cpuMs: (Number(stat[11]) + Number(stat[12])) * 10, peakMb: peakKb / 1024 };
}

/** The intents are submitted beforehand and all start at one instant, as when a window opens. In real time. */
async function rollFleet(scope, size) {
  const { sim, record, postgres, start } = await startStack(scope);
  const names = Array.from({ length: size }, (_, index) => `c${index}`);
  for (const { kube } of names.map((name) => addCluster(sim, name))) {
    kube.podStopMs = DRAIN_MS;
    // With a budget, a node that has gathered two pods would take twice as long.
    kube.workloads[0].budget = undefined;
  }
  const [api, worker] = [await start('api'), await start('worker')];
  await setTimeout(3000);
  const fresh = usage(worker);
  await setTimeout(10_000);
  const idle = usage(worker);

  const opensAt = Date.now() + 15_000 + size * 250;
  const waiting = [...names];
  const submitter = async () => {
    for (let cluster = waiting.pop(); cluster; cluster = waiting.pop()) {
      const { status, body } = await api.api('POST', '/v1/upgrades', {
        cluster,
        change: PATCH,
        notBefore: new Date(opensAt).toISOString(),
      });
      if (status !== 202) throw new Error(body.detail);
    }
  };
  await Promise.all(Array.from({ length: 6 }, submitter));
  const lateMs = Math.max(0, Date.now() - opensAt);
  const callsBefore = sim.ibm.requests;
  await eventually(async () => {
    await setTimeout(10_000);
    const [{ open, ended }] = await query(
      postgres.url,
      "SELECT count(*) FILTER (WHERE status IN ('waiting', 'running')) AS open, count(*) FILTER (WHERE ended) AS ended FROM streams WHERE kind = 'upgrade'",
    );
    if (size >= 1000)
      console.error(
        `${Math.round((Date.now() - opensAt) / 1000)} s: ${record.disruptions.length} nodes taken, ${ended} clusters done, ${sim.ibm.requests - callsBefore} IBM calls`,
      );
    return Number(open) === 0;
  }, 3_600_000);
  const busy = usage(worker);

  const rows = await query(
    postgres.url,
    "SELECT state->'cluster'->>'name' AS name, state->'ended'->>'at' AS at FROM streams WHERE status = 'succeeded'",
  );
  const rolls = rows.map(({ name, at }) => ({
    nodes: record.disruptions.filter(({ cluster }) => cluster === name),
    endedAt: Number(at),
  }));
  const ratios = rolls.map(({ nodes, endedAt }) => (endedAt - nodes[0].cordonedAt) / LIMIT_MS);
  const gaps = rolls.flatMap(({ nodes }) =>
    nodes.slice(1).map(({ cordonedAt }, index) => cordonedAt - nodes[index].at - NODE_MS),
  );
  const idleCpuMs = ((idle.cpuMs - fresh.cpuMs) / (idle.at - fresh.at)) * (busy.at - idle.at);
  return {
    succeeded: rows.length,
    brokenPromises: brokenPromises(record).length,
    submittedLateMs: lateMs,
    ofLimit: { median: median(ratios), worst: Math.max(...ratios) },
    readyToCordonMs: {
      median: median(gaps),
      worst: Math.max(...gaps),
      worstOfTerraform: Math.max(...gaps) / TERRAFORM_WAIT_MS,
    },
    allStartedS: (Math.max(...rolls.map(({ nodes }) => nodes[0].cordonedAt)) - opensAt) / 1000,
    answers429: sim.ibm.throttled,
    ibmCallsPerNode: (sim.ibm.requests - callsBefore) / (size * NODES),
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
