import { setTimeout } from 'node:timers/promises';
import { hasEnded } from '../src/contract/status.js';
import { startKubernetes } from '../test/support/real-kubernetes.js';
import { addCluster, PATCH } from '../test/support/world.js';
import { LargeCluster, POD_MS, PODS_PER_NODE } from './large-roll-cluster.js';
import { median, startStack, usage } from './support.js';

const NODES = Number(process.env.BENCH_NODES ?? 1000);
const OUTDATED = Number(process.env.BENCH_OUTDATED ?? NODES);
/** At IBM's own 360 s the roll takes two hours. */
const REPLACE_MS = Number(process.env.BENCH_REPLACE_SECONDS ?? 4) * 1000;
const AT_ONCE = NODES / 20;

/** The API server's own count of the reads of Nodes. Each watch comes with one list of the cordoned Nodes. */
async function nodeReads({ client }) {
  const lines = (await client.text('/metrics')).split('\n');
  const count = (verb) =>
    lines
      .filter((line) => new RegExp(`^apiserver_request_total.*resource="nodes".*verb="${verb}"`).test(line))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  return { watches: count('WATCH'), lists: (count('LIST') - count('WATCH')) / Math.ceil(NODES / 500) };
}

/** Rolls one IKS cluster, whose Kubernetes API is a real server, in real time at `maxUnavailable: 5%`. */
export async function benchLargeRoll(scope) {
  // With an older etcd the API server cannot answer from its cache, and decodes every pod to list those of one node.
  if (!process.env.BENCH_ETCD) throw new Error('This benchmark needs the path of etcd 3.5.13 or later in BENCH_ETCD.');
  const real = await startKubernetes(scope, { controllers: '', programs: { etcd: process.env.BENCH_ETCD } });
  const { sim, start } = await startStack(scope, 360_000 / REPLACE_MS);
  const iks = addCluster(sim, 'large', ['a', 'b'], NODES / 2);
  for (const worker of iks.workers.slice(OUTDATED)) worker.actual = worker.desired = iks.newestWorker();
  const cluster = new LargeCluster(real, iks);
  await cluster.build(scope);
  const drover = await start();

  const replaced = [];
  const replace = iks.replace.bind(iks);
  iks.replace = (worker, ...rest) => {
    const { cordonedAt, emptyAt } = cluster.nodes.get(worker.ip);
    replaced.push({ cordonedAt, drainMs: emptyAt - cordonedAt });
    replace(worker, ...rest);
  };

  const submittedAt = Date.now();
  const intent = { cluster: 'large', change: PATCH, rollout: { maxUnavailable: '5%' } };
  const { status, body } = await drover.api('POST', '/v1/upgrades', intent);
  if (status !== 202) throw new Error(body.detail);
  const plan = { seconds: (Date.now() - submittedAt) / 1000, peakMb: usage(drover).peakMb };
  const before = await nodeReads(real);
  let [upgrade, isOver] = [body, false];
  const follow = async () => {
    while (!hasEnded(upgrade.status) && upgrade.status !== 'halted') {
      await setTimeout(5000);
      upgrade = (await drover.api('GET', `/v1/upgrades/${body.id}`)).body;
      const [seconds, { peakMb }] = [(Date.now() - submittedAt) / 1000, usage(drover)];
      console.error(`${seconds} s: ${upgrade.progress.done} of ${OUTDATED} nodes, ${Math.round(peakMb)} MB at most`);
    }
    isOver = true;
  };
  const play = async () => {
    for (; !isOver; await setTimeout(100)) {
      sim.timeline.advanceTo(Date.now());
      await cluster.play();
    }
  };
  await Promise.all([follow(), play()]);
  if (upgrade.status !== 'succeeded') throw new Error(`The upgrade is ${upgrade.status}. ${upgrade.problem?.message}`);

  const after = await nodeReads(real);
  const drains = replaced.map(({ drainMs }) => drainMs);
  const rollMs = Date.parse(upgrade.endedAt) - Math.min(...replaced.map(({ cordonedAt }) => cordonedAt));
  const limitMs = drains.reduce((sum, ms) => sum + ms + REPLACE_MS, 0) / AT_ONCE;
  const rounds = OUTDATED / AT_ONCE;
  return {
    pods: NODES * PODS_PER_NODE,
    replaced: replaced.length,
    undrained: drains.filter(Number.isNaN).length,
    evictions: cluster.evictions,
    peakOut: cluster.peakOut,
    fewestReady: cluster.fewestReady,
    plan,
    rollSeconds: rollMs / 1000,
    medianDrainSeconds: median(drains) / 1000,
    ofLimit: rollMs / limitMs,
    ofLimitWithQuickestDrains: rollMs / (rounds * (REPLACE_MS + POD_MS)),
    extraSecondsPerRound: (rollMs - limitMs) / rounds / 1000,
    peakMb: usage(drover).peakMb,
    cpuSeconds: usage(drover).cpuMs / 1000,
    nodeLists: after.lists - before.lists,
    nodeWatches: after.watches - before.watches,
  };
}
