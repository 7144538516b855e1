import { setTimeout } from 'node:timers/promises';
import { eventually, findProgram, Scope } from '../test/support/processes.js';
import { clear, deploy, startKubernetes, startScheduler } from '../test/support/real-kubernetes.js';
import { ClusterWatch, isServing, judge } from '../test/support/real-watch.js';
import { Workers } from '../test/support/real-workers.js';
import { addCluster, PATCH } from '../test/support/world.js';
import { startStack } from './support.js';

const APPS = Array.from({ length: 16 }, (_, index) => ({ name: `app${index}`, replicas: 2 + (index % 3) }));
const PODS = APPS.reduce((sum, { replicas }) => sum + replicas, 0);
const CONTAINER = { name: 'main', image: 'app', resources: { requests: { cpu: '250m' } } };
/** The simulated IBM replaces a worker in 6 minutes, so at this speed in 3 s. */
const PROVIDER_SPEED = 120;

/** Gives eight workers and the apps to `roll`, and reports what a watch of the pods saw meanwhile. */
async function measure(real, sim, name, roll) {
  const scope = new Scope();
  const iks = addCluster(sim, name, ['a', 'b'], 4);
  const watch = new ClusterWatch(scope, real);
  const workers = new Workers(real, watch, iks, Date.now);
  let playing = true;
  const played = (async () => {
    for (; playing; await setTimeout(30)) {
      sim.timeline.advanceTo(Date.now());
      await workers.play();
    }
  })();
  scope.defer(() => ((playing = false), played));
  const allReady = () => eventually(() => watch.all('pods').filter(isServing).length === PODS);
  try {
    await eventually(() => watch.all('nodes').length === iks.workers.length);
    for (const app of APPS)
      await deploy(real, app.name, app.replicas, undefined, { spec: { containers: [CONTAINER] } });
    await allReady();
    const [verdict, began] = [judge(watch, Date.now), Date.now()];
    await roll(iks, watch);
    await allReady();
    const { restartsPerPod, wentDark, darkSeconds } = await verdict();
    return { restartsPerPod, appsThatWentDark: wentDark.length, darkSeconds, seconds: (Date.now() - began) / 1000 };
  } finally {
    await scope.close();
    await clear(real);
  }
}

/** The same apps, which have no budgets, are rolled on one control plane by a loop of `kubectl drain` and by Drover. */
export async function benchWorkloads(scope) {
  if (!findProgram('kubectl')) throw new Error('This benchmark needs kubectl on PATH.');
  const [real, { sim, start }] = [await startKubernetes(scope), await startStack(scope, PROVIDER_SPEED)];
  startScheduler(scope, real);

  const kubectl = await measure(real, sim, 'by-hand', async (iks, watch) => {
    for (const worker of [...iks.workers]) {
      const args = ['--kubeconfig', real.kubeconfigFile, 'drain', worker.ip];
      const drain = scope.spawn(findProgram('kubectl'), args, { env: { HOME: scope.directory() } });
      if ((await drain.exited) !== 0) throw new Error(`kubectl drain failed: ${drain.stderr}`);
      iks.replace(worker, false);
      await eventually(() => watch.all('nodes').filter(({ spec }) => !spec.unschedulable).length === 8);
    }
  });

  const { api } = await start('all', { DROVER_POLL_INTERVAL: '500ms' });
  const drover = await measure(real, sim, 'by-drover', async ({ name: cluster }) => {
    const { body } = await api('POST', '/v1/upgrades', { cluster, change: PATCH });
    const { status, problem } = await eventually(async () => {
      await setTimeout(200);
      const { body: upgrade } = await api('GET', `/v1/upgrades/${body.id}`);
      return !['running', 'waiting'].includes(upgrade.status) && upgrade;
    }, 900_000);
    if (status !== 'succeeded') throw new Error(`The upgrade is ${status}. ${problem?.message}`);
  });
  return { drover, kubectl };
}
