import { describe, expect, it } from '@jest/globals';
import { version } from '../../support/world.js';
import { entry, flags, SERVER, Shop } from '../../support/in-place.js';

const shopWith = (list) => new Shop({ rkeConfig: { machineSelectorConfig: [entry(list)] } });
const naming = (code, words) => ({ code, message: expect.stringContaining(words) });

describe('feature gates', () => {
  it.each([
    ['DynamicKubeletConfig=false', naming('UNKNOWN_KUBELET_FLAG', 'DynamicKubeletConfig')],
    ['NodeSwap=true,NodeSwop=true', { code: 'UNKNOWN_KUBELET_FLAG', hint: expect.stringContaining('"NodeSwap"') }],
    ['DevicePluginCDIDevices=false', naming('BAD_KUBELET_VALUE', 'locked to true')],
  ])('blocks setting %s', async (gates, finding) => {
    expect(await new Shop().blockers(flags({ 'feature-gates': gates }))).toMatchObject([finding]);
  });

  it('sets a locked gate to the value that it is locked to', async () => {
    expect(await new Shop().blockers(flags({ 'feature-gates': 'DevicePluginCDIDevices=true' }))).toEqual([]);
  });

  it.each([
    ['DevicePluginCDIDevices=true', 'DevicePluginCDIDevices (removed)'],
    ['NodeSwap=false', 'NodeSwap (locked to true)'],
  ])('blocks a move to 1.34 while %s is in force, until it is removed', async (gates, words) => {
    const shop = shopWith([`feature-gates=AllAlpha=false,${gates}`]);
    expect(await shop.blockers(version('1.34'))).toMatchObject([naming('KUBELET_FLAG_REMOVED', words)]);
    await shop.make(flags({ 'feature-gates': 'AllAlpha=false' }));
    expect(await shop.blockers(version('1.34'))).toEqual([]);
  });
});

describe("a manager's checkpoint", () => {
  const RISK = 'STALE_KUBELET_CHECKPOINT';
  const STATIC = flags(['cpu-manager-policy=static']);

  it.each([
    { before: [], change: STATIC, file: '/var/lib/kubelet/cpu_manager_state' },
    { before: [], change: flags(['memory-manager-policy=Static']), file: '/var/lib/kubelet/memory_manager_state' },
    {
      before: ['cpu-manager-policy=static', 'root-dir=/data'],
      change: { type: 'kubelet-args', remove: ['cpu-manager-policy'] },
      file: '/data/cpu_manager_state',
    },
  ])('blocks a change of policy, and names $file', async ({ before, change, file }) => {
    expect(await shopWith(before).blockers(change)).toMatchObject([naming(RISK, file)]);
  });

  it.each([
    { before: [], set: ['cpu-manager-policy=none', 'memory-manager-policy=None'] },
    { before: ['cpu-manager-policy=static'], set: ['cpu-manager-policy=static', 'max-pods=100'] },
  ])('is no risk when $set keeps the policy', async ({ before, set }) => {
    expect(await shopWith(before).blockers(flags(set))).toEqual([]);
  });

  it('is no risk for a pool that has no machines yet', async () => {
    const pools = [{ name: 'control', roles: SERVER }, { name: 'work' }, { name: 'pinned', size: 0 }];
    const { findings } = await new Shop({ pools }).preview(STATIC, { pools: ['pinned'] });
    expect(findings.map(({ code }) => code)).not.toContain(RISK);
  });

  it('stops the first kubelet when the risk is accepted and the file stays, and a revert mends it', async () => {
    const shop = new Shop();
    const id = await shop.start(STATIC, { accept: [RISK] });
    expect((await shop.settle(id)).status).toBe('halted');
    expect(shop.restarted()).toHaveLength(1);
    await shop.finish(await shop.revert(id));
    expect(shop.running()).toEqual([[], [], []]);
  });

  it('lets the change through when the risk is accepted and the files are deleted', async () => {
    const shop = new Shop();
    for (const { agent } of shop.planner.members.values()) agent.deleteCheckpoints();
    await shop.make(STATIC, { accept: [RISK] });
    expect(shop.running()).toEqual([STATIC.set, STATIC.set, STATIC.set]);
  });
});
