import { describe, expect, it } from '@jest/globals';
import { intentSchema } from '../../../src/contract/intent.js';
import { validate } from '../../../src/contract/validate.js';
import { CampaignWorld, fleetOf, NEW, wave } from '../../support/campaigns.js';
import { blockers, hostedWorld } from '../../support/hosted.js';
import { IKS, oneCluster, ROKS } from '../../support/ibm.js';
import { ADMIN, brokenPromises, crashAtEveryPoint, PATCH } from '../../support/world.js';

const DAY = 86_400_000;
const AGED = { type: 'recycle', olderThan: '30d' };
const named = (...nodes) => ({ type: 'recycle', nodes });
const CURRENT = { workers: NEW };

function pass(world, days) {
  world.now += days * DAY;
  world.sim.timeline.advanceTo(world.now);
}

/** Builds the cluster, and lets 40 days pass. */
function oldCluster(spec) {
  const made = oneCluster(spec);
  pass(made.world, 40);
  return { ...made, ids: made.iks.liveWorkers.map(({ id }) => id) };
}

const agesInDays = async (world) =>
  (await fleetOf(world).get('one', ADMIN)).nodes.map(({ ageSeconds }) => Math.floor(ageSeconds / 86_400));

describe.each([
  { what: 'IKS on VPC', spec: CURRENT, call: 'replaceWorker' },
  { what: 'classic IKS', spec: { ...CURRENT, provider: 'classic' }, call: 'reloadWorker' },
  { what: 'ROKS on VPC', spec: ROKS, call: 'replaceWorker' },
  { what: 'classic ROKS', spec: { ...ROKS, provider: 'classic' }, call: 'reloadWorker' },
  { what: 'bare-metal ROKS', spec: { ...ROKS, pool: { flavor: 'bx2d.metal.96x384' } }, call: 'reloadWorker' },
])('recycling $what', ({ spec, call }) => {
  it('builds each old worker anew once, and knows its new age', async () => {
    const { world, roll, plan, calls, ids } = oldCluster(spec);
    expect(await agesInDays(world)).toEqual([40, 40]);
    expect((await roll(AGED)).status).toBe('succeeded');
    expect(calls(call).map(({ target }) => target)).toEqual(ids);
    expect(brokenPromises(world.record)).toEqual([]);
    expect(await agesInDays(world)).toEqual([0, 0]);
    expect((await plan(AGED)).steps).toEqual([]);
  });
});

it('remembers the age of a classic worker through later upgrades', async () => {
  const { world, roll, plan, ids } = oldCluster({ provider: 'classic' });
  await roll(PATCH);
  pass(world, 20);
  await roll(named(ids[1]));
  expect((await plan(AGED)).steps).toEqual([]);
  pass(world, 15);
  expect(await agesInDays(world)).toEqual([35, 15]);
  expect((await plan(AGED)).steps.map(({ name }) => name)).toEqual([ids[0]]);
});

it('does not reload a classic worker again that the upgrade before it has just reimaged', async () => {
  const { world, submit } = oldCluster({ provider: 'classic' });
  await submit(PATCH);
  await world.runFor('1m');
  expect((await world.settle(await submit(AGED))).status).toBe('succeeded');
  expect(world.record.disruptions).toHaveLength(2);
});

it('counts a classic worker as back once a reload that was given up on has ended', async () => {
  const { world, iks, roll, ids } = oldCluster({ ...CURRENT, provider: 'classic' });
  const { id } = await world.roll({ cluster: 'one', change: named(ids[0]), rollout: { nodeTimeout: '2m' } });
  await world.command(id, 'abort');
  await world.runFor('30m');
  expect((await roll(named(ids[1]))).status).toBe('succeeded');
  expect([...iks.kube.nodes.values()].filter(({ spec }) => spec.unschedulable)).toEqual([]);
});

it("takes a worker by its Node's name, and leaves the others", async () => {
  const { iks, roll, calls } = oneCluster(CURRENT);
  const { id, ip } = iks.liveWorkers[1];
  expect((await roll(named(ip, id))).status).toBe('succeeded');
  expect(calls('replaceWorker').map(({ target }) => target)).toEqual([id]);
});

it('lets spare workers stand in, and builds none twice', async () => {
  const { world, iks, ids } = oldCluster(CURRENT);
  expect((await world.roll({ cluster: 'one', change: AGED, rollout: { maxSurge: 1 } })).status).toBe('succeeded');
  expect({
    old: iks.liveWorkers.filter(({ id }) => ids.includes(id)),
    size: iks.liveWorkers.length,
    built: iks.workers.length - ids.length,
  }).toEqual({ old: [], size: 2, built: 2 });
});

it('keeps the minor of a worker that trails the master', async () => {
  const { iks, roll } = oldCluster({ master: '1.34.8_1540' });
  await roll(AGED);
  expect(iks.liveWorkers.map(({ actual }) => actual)).toEqual([NEW, NEW]);
});

it('says when IBM brings a newer patch along, and only then', async () => {
  const { steps, findings } = await oldCluster().plan(AGED);
  expect(steps[0]).toMatchObject({ action: 'replace', from: IKS.workers, to: NEW });
  expect(findings.find(({ code }) => code === 'PATCH_COMES_ALONG').message).toContain(NEW);
  expect((await oldCluster(CURRENT).findings(AGED)).map(({ code }) => code)).not.toContain('PATCH_COMES_ALONG');
});

it('leaves a worker that comes of age after the submission', async () => {
  const { world, iks, calls, ids } = oldCluster(CURRENT);
  iks.addWorker(iks.pools[0], 'z1');
  pass(world, 29);
  const notBefore = new Date(world.now + 2 * DAY).toISOString();
  await world.roll({ cluster: 'one', change: AGED, notBefore }, '3d');
  expect(calls('replaceWorker').map(({ target }) => target)).toEqual(ids);
});

it('refuses to go by age while no Node can be read', async () => {
  const { iks, plan } = oldCluster();
  iks.kube.denied.add('list nodes');
  expect(blockers(await plan(AGED)).map(({ code }) => code)).toContain('AGE_UNKNOWN');
});

it('names a worker whose age is not known', async () => {
  const { iks, findings } = oldCluster();
  const [{ id, ip }] = iks.liveWorkers;
  iks.kube.removeNode(ip);
  expect((await findings(AGED)).find(({ code }) => code === 'STATE_UNKNOWN').message).toContain(id);
});

it('refuses a name that is not there, and offers the nearest', async () => {
  const { plan, ids } = oldCluster();
  expect(blockers(await plan(named(`${ids[0]}x`)))).toMatchObject([
    { code: 'UNKNOWN_NODE', hint: expect.stringContaining(`Did you mean "${ids[0]}"?`) },
  ]);
});

it('is a blocker on a hosted cluster', async () => {
  const world = hostedWorld('eks-managed');
  expect(blockers(await world.plan(world.intent(AGED)))).toMatchObject([{ code: 'UNSUPPORTED_CHANGE' }]);
});

it.each([
  [{}, /either olderThan or nodes/],
  [{ olderThan: '30d', nodes: ['a'] }, /either olderThan or nodes/],
  [{ olderThan: 30 }, /not a duration/],
  [{ nodes: [] }, /names no node/],
])('refuses the fields %j', (fields, message) => {
  expect(() => validate(intentSchema, { cluster: 'one', change: { type: 'recycle', ...fields } })).toThrow(message);
});

it.each(['vpc-gen2', 'classic'])('builds a %s worker anew once, wherever the process dies', async (provider) => {
  let made;
  await crashAtEveryPoint(
    () => (made = oldCluster({ ...CURRENT, provider })).world,
    async (world) => {
      const id = await made.submit(named(made.ids[0]));
      // A reload is harmful twice, so Drover asks a person if it died between recording and sending one.
      if ((await world.settle(id)).problem?.code === 'WRITE_UNCERTAIN') await world.command(id, 'retry');
      expect({
        status: (await world.settle(id)).status,
        disruptions: world.record.disruptions.length,
        broken: brokenPromises(world.record),
      }).toEqual({ status: 'succeeded', disruptions: 1, broken: [] });
    },
  );
});

it('keeps a fleet young on a schedule, and leaves it alone in between', async () => {
  const world = new CampaignWorld(['staging', 'prod'], { workers: 2 });
  await world.window();
  const waves = [wave('staging', ['staging']), wave('prod', ['prod'])];
  await world.schedule({ intent: { change: { type: 'recycle', olderThan: '10d' } }, waves });
  const replacedBy = async (instant) => {
    await world.runFor(Date.parse(instant) - world.now);
    return world.record.calls('replaceWorker').map(({ cluster }) => cluster);
  };
  expect(await replacedBy('2027-01-11T00:00:00Z')).toEqual([]);
  expect(await replacedBy('2027-01-18T00:00:00Z')).toEqual(['staging', 'staging', 'prod', 'prod']);
  expect(await replacedBy('2027-01-25T00:00:00Z')).toHaveLength(4);
});
