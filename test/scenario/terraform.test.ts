import { readdirSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { ApiError } from '../../src/cli/failure.js';
import { checkReviews } from '../../src/cli/run/terraform.js';
import { fleetOf } from '../support/campaigns.js';
import {
  classicCluster,
  offline,
  planOf,
  PLANS,
  realPlan,
  reviewsOf,
  vpcCluster,
  vpcPool,
} from '../support/terraform.js';
import { ADMIN, PATCH, version, World } from '../support/world.js';

const newWorld = () => new World({ lagMs: 20_000 });
const ALL_WORKERS = { update_all_workers: true };
const TO_134 = planOf(vpcCluster({ kube_version: '1.34' }, ALL_WORKERS));
const NEW_PATCH = planOf(vpcCluster({ patch_version: '12_1560' }));
const NEW_SYSTEM = planOf(vpcPool({ operating_system: 'UBUNTU_22_64' }));

/** Answers the check's requests from the world's services. */
function serverOf(world) {
  const upgrades = (query) => world.core.upgrades.list({ ...query, limit: 500 }, ADMIN);
  const cluster = (path) =>
    fleetOf(world)
      .get(decodeURIComponent(path.split('/').at(-1)), ADMIN)
      .catch(({ code, message }) => Promise.reject(new ApiError({ code, detail: message })));
  return {
    get: (path, query) => (path === '/v1/upgrades' ? upgrades(query) : cluster(path)),
    all: (_path, query) => upgrades(query),
  };
}

const check = (world, plan) => checkReviews(reviewsOf(plan), serverOf(world));
const findings = async (world, plan) => (await check(world, plan)).findings;
const intentsOf = (plan) => offline(plan).flatMap(({ intent }) => intent ?? []);
const undoing = expect.objectContaining({ code: 'TF_UNDOES_UPGRADE', severity: 'blocker' });

function reversed(given) {
  const plan = structuredClone(typeof given === 'string' ? realPlan(given) : given);
  for (const { change } of plan.resource_changes) [change.before, change.after] = [change.after, change.before];
  return plan;
}

async function afterIntentsOf(plan) {
  const world = newWorld();
  for (const intent of intentsOf(plan)) expect((await world.roll(intent)).status).toBe('succeeded');
  return world;
}

describe('each intent that a finding gives plans with steps and no blocker', () => {
  const world = newWorld();
  // These plans start from a changed cluster, or from a list of node groups that the simulated one lacks.
  const elsewhere = /-back|eks-template/;
  const real = readdirSync(PLANS)
    .map((file) => file.replace('.json', ''))
    .filter((name) => !elsewhere.test(name));
  const ibm = {
    'a version for all workers': TO_134,
    'a version two minors on': planOf(classicCluster({ kube_version: '1.35.1' })),
    'an OpenShift version': planOf(
      vpcCluster({ kube_version: '4.21_openshift' }, { name: 'roks-vpc', kube_version: '4.20.23_openshift' }),
    ),
    'a patch': NEW_PATCH,
    'an operating system': NEW_SYSTEM,
  };
  const cases = [...real.map((name) => [name, name]), ...Object.entries(ibm)].flatMap(([name, plan]) =>
    intentsOf(plan).map((intent) => [name, intent]),
  );

  async function expectClean(where, intent) {
    const plan = await where.plan(intent);
    expect(plan.findings.filter(({ severity }) => severity === 'blocker')).toEqual([]);
    expect(plan.steps).not.toEqual([]);
  }

  it.each(cases)('%s', (_name, intent) => expectClean(world, intent));

  it('eks-template', async () => {
    const own = new World({ fleet: false });
    own.sim.rancher.hosted.add({
      name: 'eks-imported',
      provider: 'eks',
      groups: [{ name: 'general', kind: 'user-template' }],
    });
    await expectClean(own, intentsOf('eks-template')[0]);
  });

  it.each(['image', 'flags', 'labels'])('%s-back', async (name) => {
    const changed = await afterIntentsOf(name);
    const intents = intentsOf(`${name}-back`);
    expect(intents).not.toEqual([]);
    for (const intent of intents) await expectClean(changed, intent);
    expect(await findings(changed, `${name}-back`)).toContainEqual(undoing);
  });
});

it.each([
  ...['version', 'image', 'flags-of-pool', 'labels', 'eks-version', 'eks-ami', 'aks-version', 'gke-version'].map(
    (name) => [name, name],
  ),
  ['an IKS version', TO_134],
  ['an IKS operating system', NEW_SYSTEM],
])('is clear once Drover has made the change of %s, and blocks a plan that puts it back', async (_name, plan) => {
  expect(await findings(newWorld(), plan)).toMatchObject([...offline(plan).map(({ code }) => ({ code }))]);
  const world = await afterIntentsOf(plan);
  expect(await findings(world, plan)).toEqual([]);
  expect(await findings(world, reversed(plan))).toContainEqual(undoing);
});

it('still blocks the pools that Drover has not changed', async () => {
  const world = await afterIntentsOf('flags-of-pool');
  expect(await findings(world, 'flags')).toMatchObject([{ code: 'TF_ROLLS_NODES', pools: ['control'] }]);
});

it('blocks an unrelated edit from a stale plan, which would send the old version along', async () => {
  const world = await afterIntentsOf('version');
  expect(await findings(world, 'harmless')).toMatchObject([
    { code: 'TF_UNDOES_UPGRADE', severity: 'blocker', hint: expect.stringContaining('refresh') },
  ]);
});

it('lets a patch argument change once no worker is outdated', async () => {
  expect(await findings(newWorld(), NEW_PATCH)).toMatchObject([{ pools: ['default', 'edge'] }]);
  expect(await findings(await afterIntentsOf(NEW_PATCH), NEW_PATCH)).toEqual([]);
});

it('gives a version intent for workers that the master has left behind', async () => {
  const world = newWorld();
  await world.roll({ cluster: 'iks-vpc', change: { ...version('1.34'), scope: 'control-plane' } });
  const plan = planOf(vpcCluster(ALL_WORKERS, { kube_version: '1.34.8' }));
  expect(await findings(world, plan)).toMatchObject([{ code: 'TF_ROLLS_NODES', intent: { change: version('1.34') } }]);
});

it("names the node groups that an imported cluster's first list would delete", async () => {
  expect(await findings(newWorld(), 'eks-first-group')).toMatchObject([
    { code: 'TF_DELETES_POOL', severity: 'blocker', pools: ['batch', 'custom'] },
  ]);
});

describe('a roll under way', () => {
  const resize = planOf(vpcPool({ worker_count: 2 }));

  it('blocks any write to its cluster, and none to another', async () => {
    const world = newWorld();
    await world.submit({ cluster: 'iks-vpc', change: PATCH });
    expect(await findings(world, resize)).toMatchObject([{ code: 'TF_ROLL_UNDER_WAY', severity: 'blocker' }]);
    expect(await findings(world, planOf(vpcPool({}, {}, { actions: ['no-op'] })))).toEqual([]);
    expect(await findings(world, 'harmless')).toEqual([]);
  });

  it('is not one that starts much later', async () => {
    const world = newWorld();
    await world.submit({ cluster: 'iks-vpc', change: PATCH, notBefore: '2099-01-01T00:00:00Z' });
    await world.runFor('1m');
    expect(await findings(world, resize)).toEqual([]);
  });

  it('leaves a hold when it is aborted, which blocks too', async () => {
    const world = newWorld();
    const id = await world.submit(intentsOf('image')[0]);
    await world.runUntil(async () => (await world.get(id)).progress.done > 0);
    await world.command(id, 'abort');
    await world.settle(id);
    expect(await findings(world, 'image')).toContainEqual(
      expect.objectContaining({ code: 'TF_ROLL_UNDER_WAY', hint: expect.stringContaining('hand-back') }),
    );
  });
});

it('judges a cluster that Drover does not know by the plan alone, and says so', async () => {
  expect(await check(newWorld(), planOf(vpcCluster(ALL_WORKERS, { name: 'elsewhere' })))).toMatchObject({
    clear: false,
    notes: [expect.stringContaining('no cluster elsewhere')],
  });
});
