import { expect, it } from '@jest/globals';
import { brokenPromises, PATCH, version, World } from '../../support/world.js';
import { at, DAY, finding, HOUR, iso, MINUTE, putFreeze, putWindow } from '../../support/calendar.js';

const WEEK = 7 * DAY;
const FIRST_OPENING = at('2027-01-09T22:00:00+01:00');
/** The freeze covers the whole second weekend. */
const FREEZE = { from: '2027-01-15T00:00:00+01:00', to: '2027-01-18T00:00:00+01:00' };

const WORKERS = { cluster: 'rke2-vsphere', pools: ['workers'], minutes: 17, soak: '15m', disruptions: 3, holds: true };

/** A node group counts as one disruption. Where the version changes, the control plane takes the first weekend. */
const GROUPS = { minutes: 47, soak: '45m' };

// Each row's window and soak let a third of its steps through in a weekend.
const MECHANISMS = [
  { title: 'IKS on VPC', cluster: 'iks-vpc', change: PATCH, minutes: 17, disruptions: 5 },
  { title: 'IKS classic', cluster: 'iks-classic', change: PATCH, minutes: 17, soak: '10m', disruptions: 3 },
  { title: 'ROKS on VPC', cluster: 'roks-vpc', change: PATCH, minutes: 32, soak: '22m', disruptions: 3 },
  { title: 'RKE2 image', ...WORKERS, change: { type: 'image', image: '/dc1/vm/ubuntu-24.04' } },
  { title: 'RKE2 kubelet flags', ...WORKERS, change: { type: 'kubelet-args', set: { 'max-pods': '200' } } },
  {
    title: 'RKE2 version',
    cluster: 'rke2-vsphere',
    change: PATCH,
    minutes: 17,
    soak: '7m',
    disruptions: 6,
    holds: true,
  },
  { title: 'RKE2 labels', ...WORKERS, change: { type: 'node-metadata', labels: { set: { tier: 'web' } } } },
  {
    title: 'EKS',
    cluster: 'eks-imported',
    change: { type: 'image', launchTemplateVersion: 2 },
    accept: ['UNMANAGED_NODE_GROUPS'],
    ...GROUPS,
    disruptions: 3,
  },
  { title: 'AKS', cluster: 'aks-managed', change: version('1.34'), ...GROUPS, disruptions: 2 },
  { title: 'GKE', cluster: 'gke-managed', change: version('1.34'), ...GROUPS, disruptions: 2 },
];

/** An upgrade with holds is reconciled every minute, so the clock takes long strides to keep the test fast. */
async function passWeekUntil(world, opening) {
  for (const stride of [12 * HOUR, HOUR, 5 * MINUTE]) {
    world.lagMs = stride;
    await world.runFor(opening - stride - 1 - world.now);
  }
}

/** Runs until nothing is in flight and the window has closed. */
async function passOpening(world, id, closing) {
  for (;;) {
    const { status, state } = await world.store.load(id);
    const isResting = status !== 'running' && ['WINDOW', 'FREEZE', undefined].includes(state.waiting?.reason);
    if (isResting && world.now > closing) return;
    const hasOpened = world.record.writes.at(-1)?.at > world.now - 2 * HOUR;
    world.lagMs = state.waiting?.reason === 'SOAK' || (isResting && hasOpened) ? MINUTE : 10_000;
    if (!(await world.step(world.now + MINUTE))) await world.runFor(MINUTE);
  }
}

it.each(MECHANISMS)('$title rolls over three weekends and a freeze, inside the window', async (row) => {
  const { cluster, change, pools, accept, soak, minutes, disruptions, holds = false } = row;
  const world = new World();
  await putWindow(world, 'weekend', { timezone: 'Europe/Berlin', cron: '0 22 * * sat', duration: `${minutes}m` });
  await putFreeze(world, 'audit', FREEZE);
  const id = await world.submit({ cluster, change, pools, accept, window: 'weekend', rollout: { soak } });
  expect(finding(await world.get(id), 'HOLD_BETWEEN_WINDOWS') !== undefined).toBe(holds);

  const seen = [];
  for (const week of [0, 1, 2, 3]) {
    await passWeekUntil(world, FIRST_OPENING + week * WEEK);
    await passOpening(world, id, FIRST_OPENING + week * WEEK + minutes * MINUTE);
    const { status, waitingOn, problem, holds: standing } = await world.get(id);
    seen.push([problem?.message ?? waitingOn?.reason ?? status, standing.length > 0]);
    world.restart();
  }
  expect(seen).toEqual([
    ['FREEZE', holds],
    ['FREEZE', holds],
    ['WINDOW', holds],
    ['succeeded', false],
  ]);

  const { record } = world;
  const starts = [...record.disruptions, ...record.calls('cordon'), ...record.calls('evict')].map(
    (one) => one.at - FIRST_OPENING,
  );
  expect(starts.filter((ms) => ms < 0 || ms % WEEK >= minutes * MINUTE).map((ms) => iso(FIRST_OPENING + ms))).toEqual(
    [],
  );
  const days = record.writes.map((write) => iso(write.at).slice(0, 10));
  expect([...new Set(days)]).toEqual(['2027-01-09', '2027-01-23', '2027-01-30']);
  expect({ disruptions: record.disruptions.length, brokenPromises: brokenPromises(record) }).toEqual({
    disruptions,
    brokenPromises: [],
  });
});
