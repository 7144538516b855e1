import { describe, expect, it } from '@jest/globals';
import { campaignSchema } from '../../../src/contract/campaign.js';
import { validate } from '../../../src/contract/validate.js';
import { NotificationSender } from '../../../src/notifications/notification-sender.js';
import { readTargets } from '../../../src/notifications/targets.js';
import { Config } from '../../../src/platform/config.js';
import { auditedNodes, noticesOf } from '../../support/audit.js';
import { finding, OPERATOR, putFreeze, putWindow } from '../../support/calendar.js';
import { flags, metadata, SERVER, Shop } from '../../support/in-place.js';
import { ADMIN, brokenPromises, PATCH, version, World } from '../../support/world.js';

const POOLS = [
  { name: 'control', roles: SERVER },
  { name: 'work', size: 2 },
];
const MORNINGS = { days: ['mon', 'tue'], start: '09:00', end: '11:00', clusters: ['*'] };
const SECOND = { actor: { type: 'token', name: 'second' }, role: 'operator' };

/** A flag takes a node down after `good` nodes have taken it well, and then the window closes. */
async function badNight(good) {
  const config = { policies: [{ clusters: ['prod'], require: ['ticket', 'approval', 'window'] }] };
  const world = new World({ fleet: false, config, lagMs: 10_000 });
  const cluster = world.sim.rancher.add({ name: 'prod', pools: POOLS });
  await putWindow(world, 'mornings', MORNINGS);
  const id = await world.submit({ cluster: 'prod', change: flags(['v=2']), ticket: 'CHG-1' }, OPERATOR);
  await world.command(id, 'approve', {}, SECOND);
  await world.runUntil(async () => (await world.get(id)).progress.done === good);
  world.sim.drills.start('bad-flag');
  const halted = await world.settle(id);
  await world.runFor('2h');
  const revert = async (body, caller = OPERATOR) => (await world.core.submissions.revert(id, caller, body)).state.id;
  return { world, cluster, halted, revert };
}

describe('a flag that takes a node down', () => {
  it('halts in the words of the Node and of Rancher, and recommends the revert, which nothing holds up', async () => {
    const { world, cluster, halted, revert } = await badNight(0);
    expect(halted.problem.message).toMatch(/waiting for probes: kubelet.*Kubelet stopped posting node status/);
    expect(halted.problem.hint).toContain(`drover revert ${halted.id.slice(0, 8)}`);
    expect(halted.problem.hint).not.toContain('retry');
    expect(halted.actions[0].name).toBe('revert');

    await putFreeze(world, 'incident');
    const plan = await world.core.submissions.planRevert(halted.id, OPERATOR);
    expect(plan.findings.map(({ code }) => code)).toContain('RESTORES_AT_ONCE');
    expect(plan.findings.filter(({ code }) => ['APPROVAL_REQUIRED', 'FROZEN'].includes(code))).toEqual([]);
    expect(Date.parse(plan.estimate.start)).toBe(world.now);
    const back = await world.settle(await revert(), '10m');
    expect({ status: back.status, holds: back.holds, out: cluster.kube.countOut() }).toEqual({
      status: 'succeeded',
      holds: [],
      out: 0,
    });
    expect(finding(await world.core.submissions.planRevert(halted.id, OPERATOR), 'ALREADY_REVERTED')).toBeDefined();
    expect(await noticesOf(world, back.id, 'upgrade.approval_needed')).toEqual([]);
    const { name: node } = halted.nodes[0];
    expect((await auditedNodes(world, { ticket: 'CHG-1' })).filter((row) => row.node === node)).toMatchObject([
      { upgrade: halted.id, status: 'reverted' },
      { upgrade: back.id, status: 'done', approvedBy: SECOND.actor },
    ]);
  });

  it('brings back only that node at once, and an admin can override the window for the rest', async () => {
    const { world, cluster, halted, revert } = await badNight(1);
    const { estimate } = await world.core.submissions.planRevert(halted.id, OPERATOR);
    expect(Date.parse(estimate.start)).toBe(world.now);
    const stateOf = async (id) => {
      await world.runFor('10m');
      const { progress, waitingOn } = await world.get(id);
      return { done: progress.done, waitsFor: waitingOn?.reason, out: cluster.kube.countOut() };
    };
    const first = await revert();
    expect(await stateOf(first)).toEqual({ done: 1, waitsFor: 'APPROVAL', out: 0 });
    await world.command(first, 'approve', {}, SECOND);
    expect(await stateOf(first)).toEqual({ done: 1, waitsFor: 'WINDOW', out: 0 });
    expect(await revert()).toBe(first);

    const override = { accept: ['OUTSIDE_WINDOW'] };
    await expect(revert(override)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    const second = await revert(override, ADMIN);
    expect(await stateOf(second)).toEqual({ done: 0, waitsFor: 'APPROVAL', out: 0 });
    await world.command(second, 'approve', {}, SECOND);
    expect((await world.settle(second, '10m')).status).toBe('succeeded');
    expect((await world.get(first)).status).toBe('aborted');
    expect([...cluster.kube.nodes.keys()].flatMap((node) => cluster.planner.kubeletArgs(node))).toEqual([]);
  });

  it('does not restart a node out of hours that has come back by itself', async () => {
    const { world, cluster, halted, revert } = await badNight(0);
    const id = await revert();
    cluster.kube.change(halted.nodes[0].name, { ready: true, doomed: false });
    await world.runFor('10m');
    expect({ waitsFor: (await world.get(id)).waitingOn.reason, restarts: world.record.disruptions.length }).toEqual({
      waitsFor: 'APPROVAL',
      restarts: 1,
    });
    await world.command(id, 'pause');
    await world.command(id, 'resume');
    await world.runFor('2m');
    expect(await noticesOf(world, id, 'upgrade.approval_needed')).toMatchObject([
      { message: expect.stringContaining(`drover approve ${id}`) },
    ]);
  });
});

it("replaces at once an IBM worker's failed replacement", async () => {
  const world = new World({ lagMs: 10_000 });
  const cluster = world.sim.ibm.cluster('iks-vpc');
  const image = cluster.supportedSystems.find((system) => system !== cluster.pools[0].operatingSystem);
  cluster.workerFates.push('deploy_failed');
  const { id, actions } = await world.roll({ cluster: 'iks-vpc', change: { type: 'image', image } });
  expect(actions[0].name).toBe('retry');
  await putFreeze(world, 'incident');
  const back = await world.settle((await world.core.submissions.revert(id, ADMIN)).state.id, '30m');
  expect({ status: back.status, out: cluster.kube.countOut() }).toEqual({ status: 'succeeded', out: 0 });
});

it('pages once for an incident of a campaign, with a link, and never suggests going on', async () => {
  const world = new World({ fleet: false, lagMs: 10_000, env: { DROVER_CONSOLE_URL: 'http://127.0.0.1:2/' } });
  for (const name of ['a', 'b']) world.sim.rancher.add({ name, pools: POOLS }).planner.fatalFlags.add('v=2');
  const document = { intent: { change: flags(['v=2']) }, waves: [{ name: 'all', clusters: ['a', 'b'] }] };
  await world.core.campaigns.put('c', validate(campaignSchema, document), ADMIN);
  await world.runFor('10m');
  const [{ id }] = await world.store.find({ kind: 'upgrade' });
  await world.core.submissions.revert(id, ADMIN);
  await world.runFor('10m');
  const events = [...(await world.store.events(id)), ...(await world.store.events('campaign:c'))];

  async function pagesOf(types) {
    const target = { name: 'pager', type: 'webhook', url: 'http://127.0.0.1:1', secret: { env: 'KEY' }, events: types };
    const [pager] = readTargets(new Config({ KEY: 'a-signing-key' }, { notifications: [target] }));
    const due = events.map((event) => ({ event }));
    const outbox = { claim: async () => due.shift(), remove: async () => {} };
    const pages = [];
    const transport = async ({ body }) => pages.push(JSON.parse(body)) && { status: 200, headers: {}, body: '' };
    await new NotificationSender(pager, outbox, { ...world.runtime, transport }).sendDue();
    return pages.map(({ type, data }) => ({ type, url: data.url, message: data.message }));
  }
  const message = expect.stringContaining('drover revert');
  expect(await pagesOf(['upgrade.halted', 'campaign.halted'])).toEqual([
    { type: 'upgrade.halted', url: `http://127.0.0.1:2/upgrades/${id}`, message },
  ]);
  expect(await pagesOf(['campaign.halted'])).toEqual([
    { type: 'campaign.halted', url: 'http://127.0.0.1:2/campaigns/c', message },
  ]);
  const { problem } = await world.core.campaigns.get('c', ADMIN);
  expect(problem).toMatchObject({ code: 'UPGRADE_ABORTED', hint: expect.not.stringContaining('skip') });
  expect(new Set(world.record.disruptions.map(({ cluster }) => cluster))).toEqual(new Set(['a']));
});

describe('an urgent change behind a version roll', () => {
  /** The roll has written its version and placed its holds, and no node has been touched. */
  async function heldAtZero() {
    const shop = new Shop();
    const id = await shop.start(version('1.34'));
    await shop.runUntil(() => shop.cluster.object.spec.kubernetesVersion.startsWith('v1.34'));
    await putFreeze(shop, 'routine');
    await shop.runFor('10m');
    expect({ holds: (await shop.holds(id)).length, restarted: shop.restarted() }).toEqual({ holds: 1, restarted: [] });
    return { shop, id };
  }

  it.each([
    flags(['v=2']),
    PATCH,
    metadata({ labels: { set: { tier: 'gold' } } }),
    { type: 'image', image: '/dc1/vm/new' },
  ])('passes one that has touched no node: $type', async (change) => {
    const { shop, id } = await heldAtZero();
    expect(finding(await shop.preview(change), 'CLUSTER_BUSY')).toMatchObject({
      message: expect.stringContaining(id),
      hint: expect.stringContaining('--supersedes'),
    });
    await shop.make(change, { supersedes: id, accept: ['FROZEN'] });
    expect((await shop.get(id)).status).toBe('aborted');
    expect(shop.versions().filter((one) => !one.startsWith('v1.33'))).toEqual([]);
    expect(brokenPromises(shop.record)).toEqual([]);
  });

  it('warns that the held version has no way back', async () => {
    const { shop, id } = await heldAtZero();
    expect(finding(await shop.preview(version('1.34'), { supersedes: id }), 'NO_WAY_BACK')).toBeDefined();
  });

  it('says why it cannot pass one that has, and lets no patch finish the minor', async () => {
    const shop = new Shop();
    const id = await shop.start(version('1.34'));
    await shop.atFirstNode(id, 'pause');
    expect(await shop.blockers(flags(['v=2']), { supersedes: id })).toMatchObject([
      {
        code: 'CLUSTER_HELD',
        message: expect.stringContaining('1 of 3 done'),
        hint: expect.not.stringContaining('revert'),
      },
    ]);
    expect(await shop.blockers(PATCH, { supersedes: id })).toMatchObject([{ code: 'MINOR_UNDER_WAY' }]);
  });

  it('does not abort one that has begun on a node since the plan', async () => {
    const { shop, id } = await heldAtZero();
    const urgent = await shop.start(flags(['v=2']), { supersedes: id });
    await shop.command(urgent, 'pause');
    await shop.core.calendar.deleteFreeze('routine', ADMIN);
    await shop.runUntil(() => shop.restarted().length > 0);
    await shop.command(urgent, 'resume');
    expect((await shop.settle(id)).status).toBe('succeeded');
    expect((await shop.settle(urgent)).status).toBe('succeeded');
  });
});
