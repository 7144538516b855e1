import { refusalOf } from '../../../src/providers/rancher/hosted/guard.js';
import { toSnapshot } from '../../../src/providers/rancher/hosted/snapshot.js';
import { patchFor } from '../../../src/providers/rancher/hosted/writes.js';
import { hostedWorld, listed } from '../../support/hosted.js';

function readingOfCluster(name) {
  const { cluster, cloud } = hostedWorld(name);
  return toSnapshot(cloud.provider, cluster.object, { nodes: [...cloud.kube.nodes.values()] });
}
const patchOf = ({ resourceVersion }, eksConfig) => ({ metadata: { resourceVersion }, spec: { eksConfig } });

test.each([
  ['an empty list', () => ({ nodeGroups: [] }), /empty/],
  ['a list that lacks a group', (list) => ({ nodeGroups: list.slice(1) }), /lacks general/],
  ['a group that the cloud lacks', (list) => ({ nodeGroups: [...list, { nodegroupName: 'gone' }] }), /holds gone/],
  ['a repeated group', (list) => ({ nodeGroups: [...list, list[0]] }), /repeated/],
  [
    'an empty version',
    (list) => ({ nodeGroups: list.map((entry) => ({ ...entry, version: '' })) }),
    /an empty version/,
  ],
  [
    'a template with no version',
    (list) => ({ nodeGroups: list.map((entry) => ({ ...entry, launchTemplate: {} })) }),
    /lacks a field/,
  ],
  ['a version beside a list', (list) => ({ nodeGroups: list, kubernetesVersion: '1.34' }), /exactly one field/],
  ['any other field', () => ({ publicAccessSources: [] }), /never writes/],
  ['null on a cluster that Rancher created', () => ({ nodeGroups: null }), /that it created/],
])('the guard refuses %s', (_name, configOf, reason) => {
  const snapshot = readingOfCluster('eks-managed');
  expect(refusalOf(patchOf(snapshot, configOf(snapshot.upstream.nodeGroups)), snapshot)).toMatch(reason);
});

test('an edit copies every entry whole, and keeps null, absent and empty apart', () => {
  const snapshot = readingOfCluster('eks-imported');
  const [first, ...rest] = snapshot.upstream.nodeGroups;
  Object.assign(first, { futureField: { deep: [] }, subnets: [], tags: null });
  delete first.gpu;
  const edit = { group: 'general', field: 'launchTemplate.version', to: '2' };
  const patch = patchFor({ call: 'edit-group', edit, resourceVersion: snapshot.resourceVersion }, snapshot);

  const edited = { ...first, launchTemplate: { ...first.launchTemplate, version: 2 } };
  expect(patch).toStrictEqual(
    patchOf(snapshot, { nodeGroups: [edited, ...rest].map((entry) => ({ ...entry, desiredSize: null })) }),
  );
  expect(refusalOf(patch, snapshot)).toBeUndefined();
  expect(refusalOf({ ...patch, metadata: {} }, snapshot)).toMatch(/not tied/);
});

test('a group whose first Node joins between the decision and the wire stops the write', async () => {
  const world = hostedWorld('eks-imported');
  const cluster = await listed(world);
  world.cloud.create({ name: 'late' });
  const edit = { group: 'general', field: 'launchTemplate.version', to: '2' };
  const write = { call: 'edit-group', edit, resourceVersion: world.cluster.object.metadata.resourceVersion };

  const outcome = await world.core.clusters.providerOf(cluster).send(cluster, write, Infinity);
  expect(outcome).toMatchObject({ is: 'refused', detail: expect.stringMatching(/lacks late/) });
  expect(world.patches).toEqual([]);
});
