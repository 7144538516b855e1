import { expect, it } from '@jest/globals';
import { noticeOf } from '../../../src/notifications/notice.js';
import { fleetOf } from '../../support/campaigns.js';
import { ami, amisOf, hostedWorld } from '../../support/hosted.js';
import { ADMIN, version, World } from '../../support/world.js';

const [OLD, NEW] = ['/dc1/vm/ubuntu-22.04', '/dc1/vm/ubuntu-24.04'];
const IMAGE = { type: 'image', image: NEW };
const FLAG = { type: 'kubelet-args', set: ['max-pods=200'] };

async function upgraded(change) {
  const world = new World({ fleet: false, lagMs: 5000 });
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 2 },
  ];
  const cluster = world.sim.rancher.add({ name: 'c', pools });
  const before = structuredClone(cluster.object.spec);
  const { id, status } = await world.roll({
    cluster: 'c',
    change,
    ...(change.type !== 'patch' && { pools: ['work'] }),
  });
  expect(status).toBe('succeeded');
  const read = () => fleetOf(world).get('c', ADMIN);
  const notices = async () => {
    const events = await world.store.events(id);
    return events.flatMap((one) => noticeOf(one, events[0]) ?? []).filter(({ type }) => type === 'upgrade.undone');
  };
  const applyStale = () => {
    cluster.editConfig('work', { cloneFrom: OLD });
    cluster.edit((spec) => Object.assign(spec, before));
  };
  return { world, cluster, id, read, notices, applyStale };
}

it.each([
  { change: IMAGE, value: { what: 'image', pool: 'work', set: NEW, found: OLD } },
  { change: FLAG, value: { what: 'kubelet flag max-pods', pool: 'work', set: '200', found: null } },
  {
    change: { type: 'node-metadata', labels: { set: { team: 'web' } } },
    value: { what: 'label team', pool: 'work', set: 'web', found: null },
  },
  {
    change: { type: 'node-metadata', taints: { set: ['gpu=true:PreferNoSchedule'] } },
    value: { what: 'taint gpu:PreferNoSchedule', pool: 'work', set: 'true', found: null },
  },
  { change: { type: 'patch' }, value: { what: 'version', pool: null, found: 'v1.33.11+rke2r1' } },
])('shows the $value.what that a stale apply put back, and tells of it once', async ({ change, value }) => {
  const { world, id, read, notices, applyStale } = await upgraded(change);
  expect((await read()).undone).toEqual([]);
  applyStale();
  const [{ undone, attention }] = await Promise.all([read(), read()]);
  expect(undone).toMatchObject([{ upgrade: id, ...value }]);
  expect(attention.map(({ code }) => code)).toContain('UNDONE');
  world.restart();
  expect((await read()).undone).toEqual(undone);
  expect(await notices()).toMatchObject([{ data: { id, status: 'succeeded', problem: { code: 'UNDONE' } } }]);
});

it('notices although nobody asks, and reads no cluster that Drover never upgraded', async () => {
  const { world, notices, applyStale } = await upgraded(IMAGE);
  world.sim.rancher.add({ name: 'untouched', pools: [{ name: 'all', roles: ['etcd', 'control-plane', 'worker'] }] });
  const rows = new Map();
  const fleet = fleetOf(world, rows);
  applyStale();
  await world.runFor('10m');
  await fleet.renew();
  expect((await notices()).map(({ data }) => data.message)).toEqual([
    expect.stringContaining(`The image of pool work is back at "${OLD}"`),
  ]);
  expect([...rows.values()].filter(({ details }) => details).map(({ listed }) => listed.name)).toEqual(['c']);
});

it.each([{ change: IMAGE }, { change: FLAG }])("takes no revert of $change.type for another's doing", async (row) => {
  const { world, id, read, notices } = await upgraded(row.change);
  const revert = await world.core.submissions.revert(id, ADMIN);
  await world.runUntil(async () => {
    expect((await read()).undone).toEqual([]);
    return (await world.get(revert.state.id)).status === 'succeeded';
  });
  expect({ undone: (await read()).undone, notices: await notices() }).toEqual({ undone: [], notices: [] });
});

it('says nothing of a value that somebody moved on', async () => {
  const { cluster, read } = await upgraded(IMAGE);
  cluster.editConfig('work', { cloneFrom: '/dc1/vm/ubuntu-26.04' });
  expect((await read()).undone).toEqual([]);
});

it.each([NEW, OLD])('is settled by an upgrade to %s', async (image) => {
  const { world, read, applyStale } = await upgraded(IMAGE);
  applyStale();
  await world.runFor('2h');
  expect((await read()).undone).toHaveLength(1);
  const { status } = await world.roll({ cluster: 'c', pools: ['work'], change: { type: 'image', image } });
  expect({ status, undone: (await read()).undone }).toEqual({ status: 'succeeded', undone: [] });
});

it.each([
  { cluster: 'iks-vpc', change: { type: 'image', image: 'UBUNTU_22_64' }, pools: ['edge'] },
  { cluster: 'roks-vpc', change: version('4.21') },
  { cluster: 'aks-managed', change: version('1.34') },
  { cluster: 'gke-managed', change: version('1.34') },
])('finds the $change.type of $cluster standing, however its provider spells it', async (intent) => {
  const world = new World({ lagMs: 20_000 });
  const { status, problem, sourceChanges } = await world.roll(intent);
  const { undone } = await fleetOf(world).get(intent.cluster, ADMIN);
  expect({ status, problem, hasSet: sourceChanges.length > 0, undone }).toEqual({
    status: 'succeeded',
    problem: null,
    hasSet: true,
    undone: [],
  });
});

it('shows the AMI that an EKS node group went back to', async () => {
  const world = hostedWorld('eks-managed');
  const [[found], set] = [amisOf(world, 'custom'), 'ami-0bbbbbbbbbbbbbbbb'];
  await world.roll(world.intent(ami(set), { pools: ['custom'] }));
  world.cluster.edit(({ nodeGroups }) => (nodeGroups.find((one) => one.nodegroupName === 'custom').imageId = found));
  await world.runFor('2h');
  expect((await fleetOf(world).get('eks-managed', ADMIN)).undone).toMatchObject([{ pool: 'custom', set, found }]);
});
