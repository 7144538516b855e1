import { describe, expect, it } from '@jest/globals';
import { isPlannerIdle } from '../../../src/providers/rancher/rke2/view.js';
import {
  ALL_ROLES,
  handBack,
  image,
  leftovers,
  namesIn,
  NEW,
  OLD,
  pauseAfterFirst,
  SERVER,
  shop,
  WORK,
} from '../../support/rke2.js';

const SWAP = { cluster: 'shop', change: image() };
const POOLS = {
  pools: [{ name: 'control', roles: SERVER }, { name: 'work', size: 2 }, { name: 'batch' }],
};

async function kill({ world, cluster }, node) {
  cluster.kube.change(node, { ready: false });
  await world.runFor('1m');
  expect(cluster.controlPlane.status.conditions).toContainEqual(
    expect.objectContaining({ type: 'Ready', status: 'Unknown', message: expect.stringMatching(/^non-ready /) }),
  );
  return node;
}

describe('an image swap beside a dead node', () => {
  it('replaces a dead server of three first, and then the others', async () => {
    const made = shop(ALL_ROLES);
    const { world, cluster, record } = made;
    const dead = await kill(made, namesIn(cluster)[2]);
    expect((await world.plan(SWAP)).findings.filter(({ code }) => code.startsWith('CONTROL_PLANE'))).toEqual([]);
    expect(await world.roll(SWAP)).toMatchObject({ status: 'succeeded' });
    expect(record.disruptions).toMatchObject([{ node: dead }, { othersOut: 0 }, { othersOut: 0 }]);
    expect(cluster.bootedImages()).toEqual([NEW, NEW, NEW]);
    expect({ undrained: record.undrained, violations: record.violations, leftovers: leftovers(cluster) }).toEqual({
      undrained: [],
      violations: [],
      leftovers: [],
    });
  });

  it('names one outside the intent, and replaces servers and workers once it is skipped', async () => {
    const made = shop(POOLS);
    const { world, cluster, record } = made;
    const dead = await kill(made, namesIn(cluster, 'batch')[0]);
    const { id, problem } = await world.roll({ ...SWAP, pools: ['control', 'work'], rollout: { nodeTimeout: '20m' } });
    expect(problem).toMatchObject({ code: 'NODE_OUT', message: expect.stringContaining(dead) });

    // The pod on the dead node uses up one disruption of the budget.
    cluster.kube.workloads.find(({ name }) => name === 'web').budget.maxUnavailable = 2;
    await world.command(id, 'skip', { node: dead });
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(cluster.bootedImages()).toEqual([OLD, NEW, NEW, NEW]);
    expect({ undrained: record.undrained, leftovers: leftovers(cluster) }).toEqual({ undrained: [], leftovers: [] });
  });

  it('is handed back', async () => {
    const made = shop(POOLS);
    const { world, cluster } = made;
    const id = await pauseAfterFirst(world, WORK);
    await kill(made, namesIn(cluster, 'batch')[0]);
    await world.command(id, 'abort');
    await world.settle(id);
    expect(await world.settle(await handBack(world, 'shop'))).toMatchObject({ status: 'succeeded' });
    expect(leftovers(cluster)).toEqual([]);
  });
});

describe("Rancher's planner", () => {
  it.each([
    { status: 'True', message: '', idle: true },
    {
      status: 'Unknown',
      message: 'non-ready worker machine(s) shop-work-1: Node condition Ready is Unknown',
      idle: true,
    },
    { status: 'Unknown', message: 'failing etcd machine(s) shop-all-1', idle: true },
    {
      status: 'Unknown',
      message: 'non-ready bootstrap machine(s) shop-all-1 and join url to be available on bootstrap node',
      idle: false,
    },
    {
      status: 'Unknown',
      message: 'configuring worker node(s) shop-work-1: waiting for plan to be applied',
      idle: false,
    },
    { status: 'False', message: 'failing to load the plan', idle: false },
  ])('is idle ($idle) with Ready $status and the message "$message"', ({ idle, ...condition }) => {
    expect(isPlannerIdle({ controlPlane: { status: { conditions: [{ type: 'Ready', ...condition }] } } })).toBe(idle);
  });
});
