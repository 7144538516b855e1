import { findProgram, eventually } from '../test/support/processes.js';
import { deploy, playKubelets, startKubernetes } from '../test/support/real-kubernetes.js';
import { addCluster, PATCH } from '../test/support/world.js';
import { nodeObject } from '../src/simulator/kubernetes/api.js';
import { startStack } from './support.js';

const PODS = 10;
const START_MS = 3000;

/** The same ten pods are drained from one node by kubectl, and back from the other by Drover. */
export async function benchDrain(scope) {
  if (!findProgram('kubectl')) throw new Error('This benchmark needs kubectl on PATH.');
  const [real, { sim, record, start }] = [await startKubernetes(scope), await startStack(scope)];
  const iks = Object.assign(addCluster(sim, 'bench', ['a', 'b']), { kubeconfig: real.kubeconfig });
  const [first, second] = iks.workers;
  const register = ({ ip }) => {
    const { metadata, status } = nodeObject(iks.kube.nodes.get(ip));
    return real.send('POST', '/api/v1/nodes', { metadata: { name: ip, labels: metadata.labels }, status });
  };
  const allOn = ({ ip }) =>
    eventually(
      async () =>
        (await real.client.pods(ip)).length === PODS &&
        (await real.client.budgets())[0].status.disruptionsAllowed === 1,
    );
  playKubelets(scope, real, { startMs: START_MS });
  await register(second);
  await deploy(real, 'web', PODS, { maxUnavailable: 1 });
  await allOn(second);
  await register(first);
  const drover = await start();

  const kubectl = (...args) =>
    scope.spawn(findProgram('kubectl'), ['--kubeconfig', real.kubeconfigFile, ...args], {
      env: { HOME: scope.directory() },
    }).exited;
  const began = Date.now();
  if ((await kubectl('drain', second.ip)) !== 0) throw new Error('kubectl drain failed.');
  const kubectlMs = Date.now() - began;
  await kubectl('uncordon', second.ip);
  await allOn(first);

  const { body } = await drover.api('POST', '/v1/upgrades', { cluster: 'bench', change: PATCH });
  const replace = await eventually(() => record.calls('replaceWorker')[0]);
  const { items } = (await drover.api('GET', `/v1/upgrades/${body.id}/events`)).body;
  if (replace.target !== first.id) throw new Error('Drover took the empty node first.');
  const droverMs = replace.at - Date.parse(items.find(({ type }) => type === 'DrainStarted').at);
  // The first pod may go at once; each of the others only when its forerunner's replacement is Ready.
  const limitMs = (PODS - 1) * START_MS;
  return { droverMs, kubectlMs, limitMs, ofKubectl: droverMs / kubectlMs, ofLimit: droverMs / limitMs };
}
