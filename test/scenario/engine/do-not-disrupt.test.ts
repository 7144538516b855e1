import { expect, it } from '@jest/globals';
import { leftBehind } from '../../support/left-behind.js';
import { addCluster, brokenPromises, PATCH, World } from '../../support/world.js';

const intent = { cluster: 'shop', change: PATCH };
const ANNOTATED = { 'drover.io/do-not-disrupt': 'true' };

function setUp(zones, perZone) {
  const world = new World({ fleet: false, lagMs: 20_000 });
  const { kube } = addCluster(world.sim, 'shop', zones, perZone);
  return {
    world,
    kube,
    names: [...kube.nodes.keys()],
    cordoned: () => world.record.calls('cordon').map(({ target }) => target),
    waits: (id) => world.runUntil(async () => (await world.get(id)).waitingOn?.reason === 'DO_NOT_DISRUPT'),
  };
}

it.each(['drover.io/do-not-disrupt', 'karpenter.sh/do-not-disrupt'])(
  'leaves the node of a pod with %s until last, uncordoned, and names the pod',
  async (key) => {
    const { world, kube, names, cordoned, waits } = setUp();
    const job = { name: 'train', owner: 'Job', on: [names[0]], annotations: { [key]: 'true' } };
    kube.deploy(job);
    const pod = `default/${kube.pods.at(-1).name}`;
    expect((await world.plan(intent)).findings).toContainEqual(
      expect.objectContaining({ code: 'DO_NOT_DISRUPT', message: expect.stringContaining(pod) }),
    );

    const id = await world.submit(intent);
    await waits(id);
    await world.runFor('2h');
    expect(await world.get(id)).toMatchObject({
      status: 'waiting',
      waitingOn: { message: expect.stringContaining(pod) },
    });
    expect({ cordoned: cordoned(), left: leftBehind(kube) }).toEqual({ cordoned: names.slice(1), left: [] });

    kube.undeploy(job);
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(brokenPromises(world.record)).toEqual([]);
  },
);

it('gives the node back if a pod on it is annotated in mid-drain', async () => {
  const { world, kube, names, cordoned, waits } = setUp();
  const ledger = { name: 'ledger', budget: { minAvailable: 1 }, on: [names[0]] };
  kube.deploy(ledger);
  const id = await world.submit(intent);
  await world.runUntil(() => cordoned().length === 1);
  Object.assign(ledger, { budget: undefined, annotations: ANNOTATED });
  await waits(id);
  expect(kube.livePods(ledger)).toMatchObject([{ node: names[0] }]);
  expect(kube.nodes.get(names[0]).spec.unschedulable).toBeUndefined();
});

it("does not wait for a DaemonSet's pod, or for one whose annotation is not true", async () => {
  const { world, kube, names } = setUp();
  kube.deploy({ name: 'agent', owner: 'DaemonSet', annotations: ANNOTATED });
  kube.deploy({ name: 'train', owner: 'Job', on: [names[0]], annotations: { 'drover.io/do-not-disrupt': 'false' } });
  expect((await world.roll(intent)).status).toBe('succeeded');
});

it('finds the one free node among many, and reads only the pods of a few nodes at a time', async () => {
  const { world, kube, names, cordoned, waits } = setUp(['a'], 25);
  const jobs = names.map((name, index) => ({ name: `job-${index}`, owner: 'Job', on: [name], annotations: ANNOTATED }));
  for (const job of jobs) kube.deploy(job);
  const id = await world.submit(intent);
  await waits(id);
  await world.runFor('2m');
  const reads = [];
  world.sim.fault = ({ path, query }, serve) => {
    if (path.endsWith('/pods')) reads.push(query.get('fieldSelector'));
    return serve();
  };
  await world.step();
  expect(reads.filter((selector) => !selector?.includes('nodeName'))).toEqual([]);
  expect(reads.length).toBeLessThanOrEqual(11);

  kube.undeploy(jobs[17]);
  await world.runUntil(() => cordoned().length > 0, '1h');
  expect(cordoned()).toEqual([names[17]]);
});
