import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import { afterEach, expect, it } from '@jest/globals';
import { STREAM_KINDS } from '../../../src/app/stream-kinds.js';
import { adminToken } from '../../../src/auth/admin-token.js';
import { Database } from '../../../src/platform/database/database.js';
import { PostgresStore } from '../../../src/platform/store/postgres-store.js';
import { rebuild } from '../../../src/platform/store/rebuild.js';
import { SECOND_AMI } from '../../../src/simulator/rancher/hosted/spec.js';
import { describeWith, Scope } from '../../support/processes.js';
import { query, startPostgres } from '../../support/servers.js';
import { ADMIN, brokenPromises, World } from '../../support/world.js';
import { connect, FILES, NEW_IMAGE, UPGRADES } from './in-flight.js';

const outside = JSON.parse(gunzipSync(readFileSync(FILES.outside)));
const scope = new Scope();
afterEach(() => scope.close());

const eachCluster = (valueOf) => Object.fromEntries(Object.keys(UPGRADES).map((name) => [name, valueOf(name)]));

/** Opens the database beside a simulator that has been sent all that the release sent, and so has it on record. */
async function takeOver(settings) {
  const world = new World({ fleet: false, now: outside.at, lagMs: 10_000 });
  const database = await Database.open(settings, world.runtime.log);
  scope.defer(() => database.close());
  const clusters = connect(world, new PostgresStore(database.prisma));
  const refused = outside.requests.filter(({ at, ...request }) => world.sim.handle(request, at).status >= 300);
  expect(refused).toEqual([]);
  world.sim.timeline.advanceTo(outside.at);
  return { world, clusters };
}

async function expectTokensToHold({ core: { tokens } }, { pipeline, expired, revoked }) {
  expect(await tokens.identify(pipeline)).toMatchObject({ role: 'operator', clusters: ['eks-*'] });
  await expect(tokens.identify(expired)).rejects.toThrow('Token expired expired at');
  expect(await tokens.identify(revoked)).toBeUndefined();
}

async function expectUpgradesToFinish({ world, clusters }) {
  const { core, store, record } = world;
  const { items } = await core.upgrades.list({ limit: 100 }, ADMIN);
  const ids = Object.fromEntries(items.map(({ cluster, id }) => [cluster.name, id]));
  const read = async (pick) =>
    Object.fromEntries((await store.find({ kind: 'upgrade' })).map((one) => [one.state.cluster.name, pick(one)]));
  const holds = () => read(({ state }) => state.holds.map(({ id }) => id));
  const disruptions = () => eachCluster((name) => record.disruptions.filter(({ cluster }) => cluster === name).length);

  expect({ holds: await holds(), disruptions: disruptions() }).toEqual({
    holds: eachCluster((name) => UPGRADES[name].holds),
    disruptions: eachCluster((name) => UPGRADES[name].disrupted),
  });
  const again = { cluster: 'image', ...UPGRADES.image.intent };
  expect({
    sameIntent: await world.submit(again),
    sameKey: await world.submit(again, ADMIN, { idempotencyKey: 'image' }),
  }).toEqual({ sameIntent: ids.image, sameKey: ids.image });

  for (const id of Object.values(ids)) await world.settle(id);
  await world.runFor('30m');
  expect({
    statuses: await read(({ status, state }) => state.halt?.problem ?? status),
    holds: await holds(),
    disruptions: disruptions(),
    brokenPromises: brokenPromises(record),
    unreadable: (await rebuild(store, STREAM_KINDS)).unreadable,
  }).toEqual({
    statuses: eachCluster(() => 'succeeded'),
    holds: eachCluster(() => []),
    // The roll of a node group is recorded as one disruption.
    disruptions: { parked: 2, image: 2, flags: 2, labels: 2, version: 3, 'eks-image': 1, 'eks-version': 1 },
    brokenPromises: [],
    unreadable: [],
  });

  const nodes = (name) => [...(clusters[name].cloud ?? clusters[name]).kube.nodes.values()];
  const labels = (name, key) => nodes(name).flatMap(({ metadata }) => metadata.labels[key] ?? []);
  const minors = (name) => nodes(name).map(({ nodeInfo }) => nodeInfo.kubeletVersion.slice(0, 5));
  const { parked, image, flags } = clusters;
  expect({
    parked: parked.bootedImages('work'),
    image: image.bootedImages('work'),
    flags: flags.machines('work').map(({ metadata }) => flags.planner.kubeletArgs(metadata.name)),
    labels: labels('labels', 'tier'),
    version: minors('version'),
    'eks-image': labels('eks-image', 'eks.amazonaws.com/nodegroup-image'),
    'eks-version': minors('eks-version'),
  }).toEqual({
    parked: [NEW_IMAGE, NEW_IMAGE],
    image: [NEW_IMAGE, NEW_IMAGE],
    flags: [['max-pods=200'], ['max-pods=200']],
    labels: ['web', 'web'],
    version: ['v1.34', 'v1.34', 'v1.34'],
    'eks-image': [SECOND_AMI, SECOND_AMI],
    'eks-version': ['v1.34', 'v1.34'],
  });
  const marked = Object.keys(UPGRADES).flatMap(nodes);
  expect(marked.filter((node) => node.spec.unschedulable || JSON.stringify(node).includes('drover.io'))).toEqual([]);
}

describeWith('initdb')('a dump of release 0.1.0', () => {
  it('keeps its tokens, and its Rancher upgrades finish from where they were', async () => {
    const { url } = await startPostgres(scope);
    await query(url, gunzipSync(readFileSync(FILES.dump)).toString());
    const opened = await takeOver({ databaseUrl: url });
    await expectTokensToHold(opened.world, outside.tokens.dump);
    await expectUpgradesToFinish(opened);
  });
});

it('a data directory of release 0.1.0 keeps its tokens, and its Rancher upgrades finish from where they were', async () => {
  const dataDir = scope.directory();
  execFileSync('tar', ['-x', '-C', dataDir], { input: brotliDecompressSync(readFileSync(FILES.dataDirectory)) });
  const opened = await takeOver({ dataDir });
  expect(await adminToken({ dataDir })).toBe(outside.tokens.dataDirectory.admin);
  await expectTokensToHold(opened.world, outside.tokens.dataDirectory);
  await expectUpgradesToFinish(opened);
});
