import { expect, it } from '@jest/globals';
import { copyFleet } from '../../../src/simulator/fleet-copy/index.js';
import { brokenPromises, World } from '../../support/world.js';
import { CampaignWorld, fleetOf, patching, wave } from '../../support/campaigns.js';

const shapeOf = ({ items }) =>
  items.map(({ name, provider, version, attention, pools, nodes }) => ({
    name,
    provider,
    version,
    attention,
    pools,
    nodes: nodes.map(({ pool, version, newest, ready }) => [pool, version, newest, ready].join()).sort(),
  }));

function copyOf(answer) {
  const copy = new CampaignWorld([]);
  return { copy, notes: copyFleet(copy.sim, JSON.parse(JSON.stringify(answer))) };
}

it('copies every cluster of the built-in fleet so that it reads the same', async () => {
  const answer = await fleetOf(new World()).page();
  expect(new Set(answer.items.map(({ provider }) => provider))).toEqual(
    new Set(['iks', 'roks', 'rke2', 'eks', 'aks', 'gke']),
  );
  expect(shapeOf(await fleetOf(copyOf(answer).copy).page())).toEqual(shapeOf(answer));
});

it('runs a campaign on a copy with versions and zones that the simulator never had', async () => {
  const node = (zone, version, newest) => ({ pool: 'web', zone, version, newest });
  const [old, current] = ['1.40.2_1600', '1.40.3_1610'];
  const nodes = [node('a', old, current), node('a', current), node('b', old, current)];
  const { copy } = copyOf({
    name: 'shop',
    provider: 'iks',
    version: '1.40.3_1605',
    pools: [{ name: 'web', size: 3 }],
    nodes,
  });
  await copy.launch(patching(wave('all', ['shop'])));
  expect((await copy.rest()).status).toBe('succeeded');
  expect({
    disruptions: copy.record.disruptions.length,
    versions: copy.versions('shop'),
    brokenPromises: brokenPromises(copy.record),
  }).toEqual({ disruptions: 2, versions: [current], brokenPromises: [] });
});

it('copies workers that lag a minor behind their master', async () => {
  const nodes = [{ pool: 'web', version: '1.33.11_1558' }];
  const { copy } = copyOf({
    name: 'shop',
    provider: 'iks',
    version: '1.34.9_1544',
    pools: [{ name: 'web', size: 1 }],
    nodes,
  });
  const [{ nodeInfo }] = copy.sim.ibm.cluster('shop').kube.nodes.values();
  expect(nodeInfo.kubeletVersion).toBe('v1.33.11+IKS');
  expect((await fleetOf(copy).page()).items[0].attention).toMatchObject([{ code: 'MIXED_VERSIONS' }]);
});

it('says what it could not copy', async () => {
  const cluster = { name: 'a', provider: 'iks', version: '1.33.12_1561', nodeCount: 4 };
  const { copy, notes } = copyOf({ items: [cluster, cluster, { ...cluster, name: 'b', version: '' }] });
  expect(notes).toEqual([
    'Left out a: another cluster has its name.',
    'Left out b: it reports no version.',
    expect.stringContaining('no pools of a'),
    'Copied 1 of 3 clusters.',
  ]);
  expect(copy.sim.ibm.cluster('a').liveWorkers).toHaveLength(4);
});

it.each([
  [{ clusters: [] }, 'items: Is required'],
  [{ items: [{ name: 'a', provider: 'iks', version: '1.33', pools: [{ name: 'p', size: 1e9 }] }] }, 'at most 20000'],
])('refuses a file that is no such answer %#', (answer, message) => {
  expect(() => copyOf(answer)).toThrow(message);
});
