import { describe, expect, it } from '@jest/globals';
import { RANCHER_TOKEN } from '../../../src/simulator/rancher/site.js';
import { ORIGIN, World } from '../../support/world.js';
import { namesIn, NEW, OLD, SERVER, shop } from '../../support/rke2.js';

const CLUSTER = '/apis/provisioning.cattle.io/v1/namespaces/fleet-default/clusters/shop';
const HOOK = { 'pre-drain.delete.hook.machine.cluster.x-k8s.io/test': '' };
const three = (fields) =>
  shop({
    pools: [
      { name: 'control', roles: SERVER },
      { name: 'work', size: 3, fields },
    ],
  });
const marked = (cluster) => cluster.machines().filter(({ metadata }) => metadata.deletionTimestamp);

function call(world, method, path, body, type = 'merge') {
  const headers = { authorization: `Bearer ${RANCHER_TOKEN}`, 'content-type': `application/${type}-patch+json` };
  const answer = world.sim.handle({ method, url: ORIGIN + path, headers, body: JSON.stringify(body) }, world.now);
  return { status: answer.status, body: JSON.parse(answer.body) };
}

describe("the simulated Rancher's API", () => {
  it('applies a JSON patch whole or not at all, and stores nothing on a dry run', () => {
    const { world, cluster } = shop();
    const before = structuredClone(cluster.object);
    const resize = { op: 'replace', path: '/spec/rkeConfig/machinePools/1/quantity', value: 5 };
    expect(
      call(world, 'PATCH', CLUSTER, [resize, { op: 'test', path: '/metadata/name', value: 'x' }], 'json').status,
    ).toBe(422);
    expect(call(world, 'PATCH', `${CLUSTER}?dryRun=All`, [resize], 'json').status).toBe(200);
    expect(call(world, 'PATCH', CLUSTER, {}, 'strategic-merge').status).toBe(415);
    expect(cluster.object).toEqual(before);
  });

  it('moves the generation for the spec alone, and drops an unknown field', () => {
    const { world, cluster } = shop();
    call(world, 'PATCH', CLUSTER, { metadata: { labels: { a: 'b' } }, spec: { rkeConfig: { misspelt: 1 } } });
    expect({
      generation: cluster.object.metadata.generation,
      misspelt: cluster.object.spec.rkeConfig.misspelt,
    }).toEqual({ generation: 1, misspelt: undefined });
    call(world, 'PATCH', `/k8s/clusters/local${CLUSTER}`, { spec: { rkeConfig: { additionalManifest: 'x' } } });
    expect(cluster.object.metadata.generation).toBe(2);
  });

  it('selects by label, in pages', () => {
    const { world } = three();
    const path = '/apis/cluster.x-k8s.io/v1beta2/machines?labelSelector=rke.cattle.io/worker-role=true&limit=2';
    const first = call(world, 'GET', path).body;
    expect({
      firstPage: first.items.length,
      secondPage: call(world, 'GET', `${path}&continue=${first.metadata.continue}`).body.items.length,
    }).toEqual({ firstPage: 2, secondPage: 1 });
  });

  it('sweeps a machine config that no cluster adopts', async () => {
    const { world, cluster } = shop();
    const folder = '/apis/rke-machine-config.cattle.io/v1/namespaces/fleet-default/vmwarevsphereconfigs';
    for (const name of ['adopted', 'orphan'])
      call(world, 'POST', folder, { ...cluster.config('work'), metadata: { name } });
    cluster.edit(() => (cluster.pool('work').machineConfigRef.name = 'adopted'));
    await world.runFor('2d');
    const statusOf = (name) => call(world, 'GET', `${folder}/${name}`).status;
    expect({ adopted: statusOf('adopted'), orphan: statusOf('orphan') }).toEqual({ adopted: 200, orphan: 404 });
    expect(cluster.lifecycle.built).toBe(0);
  });
});

describe('the simulated Cluster API', () => {
  it('rolls every pool of a changed config at once, undrained, when nothing gates it', async () => {
    const world = new World();
    const cluster = world.sim.rancher.cluster('rke2-ec2');
    cluster.editConfig('pool1', { ami: 'ami-0bbbbbbbbbbbbbbbb' });
    await world.runFor('1h');
    expect({ built: cluster.lifecycle.built, peakOut: world.record.peakOut.get('rke2-ec2') }).toEqual({
      built: 5,
      peakOut: 2,
    });
    expect(world.record.undrained.length).toBeGreaterThan(0);
    expect(cluster.sets()).toHaveLength(3);
  });

  it('drains with drainBeforeDelete, for ever if a budget blocks it', async () => {
    const { world, cluster, record } = three({ drainBeforeDelete: true });
    cluster.kube.deploy({
      name: 'ledger',
      replicas: 1,
      on: [namesIn(cluster, 'work')[1]],
      budget: { minAvailable: 1 },
    });
    cluster.editConfig('work', { cloneFrom: NEW });
    await world.runFor('1h');
    expect({
      disruptions: record.disruptions.length,
      undrained: record.undrained,
      marked: marked(cluster).length,
    }).toEqual({ disruptions: 1, undrained: [], marked: 1 });
  });

  it('builds no next machine while a hook holds a marked one, the annotated one', async () => {
    const { world, cluster, record } = three();
    const last = cluster.machines('work')[2];
    cluster.store.annotate(last, { ...HOOK, 'cluster.x-k8s.io/delete-machine': '' });
    cluster.editConfig('work', { cloneFrom: NEW });
    await world.runFor('1h');
    expect({ built: cluster.lifecycle.built, marked: marked(cluster), disruptions: record.disruptions }).toEqual({
      built: 1,
      marked: [last],
      disruptions: [],
    });
  });

  it('leaves a parked pool alone, and catches up when it is unparked', async () => {
    const { world, cluster } = three();
    cluster.store.annotate(cluster.deployment('work'), { 'cluster.x-k8s.io/paused': '' });
    cluster.editConfig('work', { cloneFrom: NEW });
    cluster.edit(() => (cluster.pool('work').quantity = 4));
    await world.runFor('1h');
    expect({
      built: cluster.lifecycle.built,
      observedGeneration: cluster.deployment('work').status.observedGeneration,
    }).toEqual({ built: 0, observedGeneration: 1 });
    cluster.store.annotate(cluster.deployment('work'), { 'cluster.x-k8s.io/paused': null });
    await world.runFor('1h');
    expect(cluster.bootedImages('work')).toEqual(Array(4).fill(NEW));
  });

  it("builds an extra old machine under the pool's own pause", async () => {
    const { world, cluster } = three();
    cluster.editConfig('work', { cloneFrom: NEW });
    await world.runFor('4m');
    cluster.edit(() => (cluster.pool('work').paused = true));
    await world.runFor('1h');
    expect(cluster.bootedImages('work').toSorted()).toEqual([OLD, OLD, OLD, NEW]);
  });

  it('repairs a sick machine from its own MachineSet', async () => {
    const { world, cluster } = three({ unhealthyNodeTimeout: '5m' });
    const [sick] = namesIn(cluster, 'work');
    cluster.kube.change(sick, { ready: false });
    await world.runFor('20m');
    expect(namesIn(cluster, 'work')).not.toContain(sick);
    expect(cluster.bootedImages('work')).toEqual([OLD, OLD, OLD]);
  });

  it('records a lost quorum as soon as an etcd Machine is marked, hook or not', () => {
    const { cluster, record } = shop({ pools: [{ name: 'control', roles: SERVER, size: 3 }] });
    const [first, second] = cluster.machines();
    cluster.kube.change(second.metadata.name, { ready: false });
    cluster.store.annotate(first, HOOK);
    cluster.lifecycle.delete(first);
    expect(record.violations).toEqual([expect.stringContaining('lost its quorum')]);
  });
});
