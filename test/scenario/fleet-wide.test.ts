import { expect, it } from '@jest/globals';
import { probeProviders } from '../../src/diagnostics/provider-probes.js';
import { addCluster, ADMIN, PATCH, World } from '../support/world.js';

function fleetOf(names) {
  const world = new World({ fleet: false });
  for (const name of names) addCluster(world.sim, name, ['a', 'b']);
  return world;
}

it('has doctor check every cluster of a large fleet, or those that a pattern matches', async () => {
  const names = Array.from({ length: 60 }, (_, index) => `${index < 57 ? 'dev' : 'prod'}-${index}`);
  const { core } = fleetOf(names);
  const checked = async (only) =>
    (await probeProviders(core.clusters, ADMIN, only)).flatMap(({ name }) => /^cluster ibm:(.*)/.exec(name)?.[1] ?? []);
  expect((await checked()).sort()).toEqual(names.toSorted());
  expect(await checked('prod-*')).toEqual(['prod-57', 'prod-58', 'prod-59']);
  expect((await probeProviders(core.clusters, ADMIN, 'qa-*')).at(-1)).toMatchObject({
    status: 'failed',
    message: 'No cluster matches "qa-*".',
  });
});

it('lists the upgrades of the clusters that a pattern matches, and refuses a pattern where one cluster is meant', async () => {
  const world = fleetOf(['prod-eu', 'prod-us', 'dev']);
  for (const cluster of ['prod-eu', 'prod-us', 'dev']) await world.submit({ cluster, change: PATCH });
  const listed = async (cluster) =>
    (await world.core.upgrades.list({ cluster, limit: 10 }, ADMIN)).items.map((upgrade) => upgrade.cluster.name);
  expect(await listed('prod-*')).toEqual(['prod-us', 'prod-eu']);
  expect(await listed('!prod-*')).toEqual(['dev']);
  expect(await listed('qa-*')).toEqual([]);
  await expect(world.plan({ cluster: 'prod-*', change: PATCH })).rejects.toThrow('is a pattern');
});
