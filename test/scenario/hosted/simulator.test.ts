import { RANCHER_TOKEN } from '../../../src/simulator/rancher/site.js';
import { ORIGIN } from '../../support/world.js';
import { hostedWorld, kubelets, SECOND_AMI } from '../../support/hosted.js';

const STAMP = 'clusters.management.cattle.io/ke-last-refresh';

/** Plays a careless client, to show that the simulator would notice one. */
function careless(spec) {
  const world = hostedWorld(spec);
  const call = (method, path, body) => {
    const headers = { authorization: `Bearer ${RANCHER_TOKEN}`, 'content-type': 'application/merge-patch+json' };
    return world.sim.handle(
      { method, url: `${ORIGIN}/k8s/clusters/${path}`, headers, body: JSON.stringify(body) },
      world.now,
    ).status;
  };
  const patch = (body) => call('PATCH', `local/apis/management.cattle.io/v3/clusters/${world.cluster.id}`, body);
  const set = (config) => patch({ spec: { [`${world.cloud.provider}Config`]: config } });
  const key = world.cloud.provider === 'eks' ? 'nodeGroups' : 'nodePools';
  const setEach = (fields) =>
    set({ [key]: world.cluster.upstream[key].map((entry) => ({ ...entry, ...fields(entry) })) });
  const harm = () => world.record.violations.join('\n');
  return Object.assign(world, { call, patch, set, setEach, harm });
}
const single = (group) => ({ provider: 'eks', version: '1.34', groups: [{ name: 'web', version: '1.33', ...group }] });

test.each([
  ['eks-imported', { nodeGroups: [] }, []],
  ['gke-managed', { nodePools: [] }, []],
  ['aks-managed', { nodePools: [] }, ['system', 'general']],
  ['eks-imported', { nodeGroups: null }, ['general', 'batch', 'custom']],
])('%s given %j keeps %j', async (name, config, kept) => {
  const world = careless(name);
  expect(world.set(config)).toBe(200);
  await world.runFor('2m');
  expect([...world.cloud.groups.keys()]).toEqual(kept);
});

test('AKS loses a System pool as long as the list holds another', async () => {
  const world = careless({ provider: 'aks', groups: [{ name: 'old' }, { name: 'new', fields: { mode: 'System' } }] });
  world.set({ nodePools: world.cluster.list.slice(1) });
  await world.runFor('2m');
  expect([...world.cloud.groups.keys()]).toEqual(['new']);
});

test('a stale list deletes a new group, recreates a deleted one and restores a size', async () => {
  const world = careless('eks-imported');
  world.cloud.create({ name: 'late' });
  world.cloud.delete('batch');
  world.cloud.group('general').resize(6);
  world.setEach(() => ({}));
  await world.runFor('3m');
  expect(world.harm()).toMatch(/batch was created.*late was deleted.*general was resized from 6 to 3/s);
});

test.each([
  [
    'eks-managed',
    (world) => world.setEach(() => ({ resourceTags: null })),
    /rolled at once.*rebuilt without its resourceTags/s,
  ],
  ['eks-managed', (world) => world.set({ publicAccessSources: [] }), /0\.0\.0\.0\/0/],
  ['aks-managed', (world) => world.setEach(() => ({ enableAutoScaling: undefined })), /autoscaler .* switched off/],
  [
    'aks-managed',
    (world) => world.set({ authorizedIpRanges: null, kubernetesVersion: '1.34.2' }),
    /authorizedIpRanges was cleared/,
  ],
  ['aks-managed', (world) => world.set({ tags: null, kubernetesVersion: '1.34.2' }), /tags was cleared/],
])('null or empty does harm on %s (%#)', async (name, act, words) => {
  const world = careless(name);
  act(world);
  await world.runFor('2m');
  expect(world.harm()).toMatch(words);
});

test('a refresh moves the version, and copies the cloud only into keys that are not null', async () => {
  const [managed, imported] = [careless('eks-managed'), careless('eks-imported')];
  const { resourceVersion } = managed.cluster.object.metadata;
  for (const world of [managed, imported]) {
    world.cloud.create({ name: 'late' });
    await world.runFor('299s');
    expect(world.cluster.upstream.nodeGroups.at(-1).nodegroupName).toBe('custom');
    await world.runFor('2s');
    expect(world.cluster.upstream.nodeGroups.at(-1).nodegroupName).toBe('late');
  }
  expect({ managedGroups: managed.cluster.list.length, importedList: imported.cluster.list }).toEqual({
    managedGroups: 3,
    importedList: null,
  });
  expect(managed.patch({ metadata: { resourceVersion } })).toBe(409);
});

test.each([
  [{ refreshFails: true }, '[Syncing error: syncing failed]', 2],
  [{ healthIssue: 'AsgInstanceLaunchFailures' }, '[Syncing error] Asg', 3],
])('a forced refresh with %j is stamped', async (fault, prefix, groups) => {
  const world = careless('eks-managed');
  Object.assign(world.cluster, fault).cloud.create({ name: 'late' });
  world.patch({ metadata: { annotations: { [STAMP]: null } } });
  await world.runFor('2s');
  expect(world.cluster.object.metadata.annotations[STAMP]).toMatch(/^\d+$/);
  expect(world.cluster.updated).toMatchObject({ status: 'False', message: expect.stringContaining(prefix) });
  expect(world.cluster.upstream.nodeGroups).toHaveLength(groups);
});

test.each([
  ['user-template', { version: '1.34' }],
  ['user-template', { imageId: SECOND_AMI }],
  ['no-template', { version: '1.34' }],
])('a %s group ignores %j, and the next refresh erases it', async (kind, fields) => {
  const world = careless(single({ kind }));
  const before = structuredClone(world.cluster.list);
  world.setEach(() => fields);
  await world.runFor('6m');
  expect({
    updated: world.cluster.updated.status,
    list: world.cluster.list,
    disruptions: world.record.disruptions,
  }).toEqual({ updated: 'True', list: before, disruptions: [] });
});

test.each([
  [single({ kind: 'custom-ami' }), (world) => world.setEach(() => ({ version: '1.34' })), /custom AMI/],
  [single({ kind: 'custom-ami' }), (world) => world.setEach(() => ({ userData: '#!/bin/sh' })), /multipart/],
  [single({}), (world) => world.setEach(() => ({ version: '1.35' })), /not compatible/],
  [single({}), (world) => world.set({ kubernetesVersion: '1.36' }), /minor version update/],
])('a bad value is accepted, refused afterwards, and forgotten once withdrawn (%#)', async (spec, act, words) => {
  const world = careless(spec);
  const before = structuredClone(world.cluster.config);
  expect(act(world)).toBe(200);
  expect(world.cluster.updated.status).toBe('True');
  await world.runFor('20m');
  expect(world.cluster.updated).toMatchObject({ status: 'False', message: expect.stringMatching(words) });
  world.set(before);
  await world.runFor('10s');
  expect(world.cluster.updated.status).toBe('True');
});

test.each([
  ['eks', '1.34', '1.33', 'True', '1.34'],
  ['aks', '1.33.3', '1.33.2', 'False', '1.33.3'],
  ['gke', '1.33.3-gke.1100', '1.33.2-gke.1100', 'True', '1.33.2-gke.1100'],
])('%s on %s, given the lower %s', async (provider, version, lower, status, result) => {
  const world = careless({ provider, version, groups: [{ name: 'web', version: lower }] });
  world.set({ kubernetesVersion: lower });
  await world.runFor('20m');
  expect({ updated: world.cluster.updated.status, version: world.cloud.version }).toEqual({
    updated: status,
    version: result,
  });
});

test("nulling the list in a failing roll on Rancher's template deletes the version in use", async () => {
  const world = careless({ ...single({ kind: 'custom-ami' }), imported: true });
  world.cloud.group('web').nodesThatJoin = 0;
  world.setEach(() => ({ imageId: SECOND_AMI, version: null }));
  await world.runFor('6m');
  expect(world.cluster.upstream.nodeGroups[0].version).toBeNull();
  world.set({ nodeGroups: null });
  await world.runFor('30m');
  expect(world.harm()).toMatch(/launch template version of node group web was deleted/);
  expect(world.cluster.updated.message).toMatch(/syncing failed/);
});

test('GKE hides its API during a control plane upgrade, goes straight on to the pools, and evicts past a budget after an hour', async () => {
  const world = careless({ provider: 'gke', groups: [{ name: 'web', size: 1 }] });
  world.cloud.kube.deploy({ name: 'db', replicas: 1, budget: { minAvailable: 1 } });
  const version = '1.34.2-gke.1100';
  world.set({ kubernetesVersion: version, nodePools: [{ ...world.cluster.list[0], version }] });
  await world.runFor('5m');
  expect(world.call('GET', `${world.cluster.id}/api/v1/nodes`)).toBe(503);
  await world.runFor('60m');
  expect(kubelets(world)).toHaveLength(2);
  await world.runFor('20m');
  expect(kubelets(world)).toEqual([`v${version}`]);
});
