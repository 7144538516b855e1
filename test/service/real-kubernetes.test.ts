import { afterAll, expect, it } from '@jest/globals';
import { nodeObject } from '../../src/simulator/kubernetes/api.js';
import { startDrover, startSimulator } from '../support/drover.js';
import { describeWith, eventually, Scope } from '../support/processes.js';
import { deploy, KUBERNETES_PROGRAMS, playKubelets, startKubernetes } from '../support/real-kubernetes.js';
import { PATCH } from '../support/world.js';

describeWith(...KUBERNETES_PROGRAMS)('with a real kube-apiserver', () => {
  const scope = new Scope();
  afterAll(() => scope.close());

  it('drains each worker within its budget, and leaves the one that a budget protects', async () => {
    const real = await startKubernetes(scope);
    const { sim, record, variables } = await startSimulator(scope);
    const iks = Object.assign(sim.ibm.cluster('iks-vpc'), { kubeconfig: real.kubeconfig });
    const removed = [];
    // IBM's part: Nodes come and go as the simulated workers do.
    const mirrorNodes = async () => {
      sim.timeline.advanceTo(Date.now());
      const nodes = await real.client.nodes();
      for (const { metadata, spec } of nodes.filter(
        (node) => iks.kube.nodes.get(node.metadata.name)?.doomed !== false,
      )) {
        removed.push({ cordoned: spec.unschedulable, pods: (await real.client.pods(metadata.name)).length });
        await real.send('DELETE', `/api/v1/nodes/${metadata.name}`);
      }
      for (const node of [...iks.kube.nodes.values()].filter(({ ready, doomed }) => ready && !doomed)) {
        const {
          metadata: { name, labels },
          status,
        } = nodeObject(node);
        if (!nodes.some(({ metadata }) => metadata.name === name))
          await real.send('POST', '/api/v1/nodes', { metadata: { name, labels }, status });
      }
    };
    await mirrorNodes();
    playKubelets(scope, real, { startMs: 200, alsoEachRound: mirrorNodes });
    await deploy(real, 'web', 10, { maxUnavailable: 1 });
    await deploy(real, 'ledger', 1, { minAvailable: 1 });
    await eventually(
      async () => (await real.client.pods()).filter(({ status }) => status.phase === 'Running').length === 11,
    );
    const ledger = (await real.client.pods()).find(({ metadata }) => metadata.labels.app === 'ledger');

    const drover = await startDrover(scope, variables);
    const { body } = await drover.api('POST', '/v1/upgrades', {
      cluster: 'iks-vpc',
      change: PATCH,
      rollout: { drainTimeout: '20s', retries: 0 },
    });
    const { problem } = await drover.settle(body.id);

    expect(problem.message).toContain(
      `pod default/${ledger.metadata.name} (PodDisruptionBudget default/ledger allows no eviction)`,
    );
    expect(removed).toEqual(Array(4).fill({ cordoned: true, pods: 0 }));
    expect([record.calls('replaceWorker').length, record.peakOut.get('iks-vpc')]).toEqual([4, 1]);
    expect(
      (await real.client.nodes()).filter(({ spec, metadata }) => spec.unschedulable || metadata.annotations),
    ).toEqual([]);
    expect((await real.client.pods()).map(({ metadata }) => metadata.uid)).toContain(ledger.metadata.uid);
  });
});
