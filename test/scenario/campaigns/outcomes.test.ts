import { describe, expect, it } from '@jest/globals';
import { campaignSchema } from '../../../src/contract/campaign.js';
import { validate } from '../../../src/contract/validate.js';
import { noticeOf } from '../../../src/notifications/notice.js';
import { CampaignWorld, NEW, operator, patching, upgradeOf, wave } from '../../support/campaigns.js';
import { ADMIN, crashAtEveryPoint, PATCH, version } from '../../support/world.js';

const canary = (rest) => wave('canary', ['staging'], rest);
const prod = (rest) => wave('prod', ['prod-*'], rest);
const requiring = (what, clusters = ['prod-*']) => ({ config: { policies: [{ clusters, require: [what] }] } });
const approve = (world, name, caller = ADMIN) =>
  world.core.campaigns.command('c', { name: 'approve', wave: name }, caller);
const launchLater = (world, document, caller = ADMIN) =>
  world.core.campaigns.put('c', validate(campaignSchema, document), caller, { planLater: true });
const breakNextWorker = (world, cluster) => world.sim.ibm.cluster(cluster).workerFates.push('provision_failed');

async function noticesOf(world) {
  const events = await world.store.events('campaign:c');
  return events.flatMap((event) => noticeOf(event, events[0]) ?? []);
}

describe('clusters that are left out', () => {
  it('make the campaign partial when a blocker is the cause, and its notice says why', async () => {
    const world = new CampaignWorld(undefined, requiring('ticket'));
    await world.launch(patching(canary(), prod()));
    const shortfall = [{ code: 'TICKET_REQUIRED', clusters: ['prod-a', 'prod-b'] }];
    expect(await world.rest()).toMatchObject({ status: 'partial', shortfall });
    expect((await noticesOf(world)).at(-1).data).toMatchObject({
      message: 'Campaign c has ended in part, with 2 clusters not upgraded: 2 TICKET_REQUIRED (prod-a, prod-b).',
      shortfall,
      clusters: [{ name: 'staging' }, { name: 'prod-a' }, { name: 'prod-b' }],
    });
  });

  it.each([
    { intent: { change: { type: 'kubelet-args', set: { 'max-pods': '200' } } }, cause: 'not-applicable' },
    { intent: { pools: ['gpu'] }, cause: 'not-applicable' },
    { intent: { pools: ['default', 'gpu'] }, cause: 'blocked' },
  ])('are $cause with $intent, whatever else blocks them', async ({ intent, cause }) => {
    const world = new CampaignWorld(['staging', 'prod-a'], requiring('ticket'));
    await world.launch(patching(canary(), prod({ intent })));
    expect(await world.rest()).toMatchObject({
      status: cause === 'blocked' ? 'partial' : 'succeeded',
      waves: [{}, { leftOut: [{ cause }] }],
    });
  });
});

describe('approval', () => {
  it('can be given ahead, by a second person, and then nothing asks for it', async () => {
    const world = new CampaignWorld(undefined, requiring('approval'));
    await world.launch(patching(canary({ approval: 'required' }), prod()), operator('author'));
    await world.rest();
    await expect(approve(world, 'prod', operator('author'))).rejects.toMatchObject({ code: 'OWN_APPROVAL' });
    await expect(approve(world, 'prd')).rejects.toThrow('Did you mean "prod"?');
    expect((await approve(world, 'prod', operator('board'))).waves).toMatchObject([
      { approvable: true, approvedBy: null },
      { approvable: false, approvedBy: { name: 'board' } },
    ]);
    await expect(approve(world, 'prod')).rejects.toThrow('has been approved by board');
    await world.runFor('1h');
    expect(world.touched).toEqual([]);

    await world.steer('approve');
    const campaign = await world.rest();
    const { approvedBy, findings } = await world.get(upgradeOf(campaign, 'prod-b'));
    expect({
      status: campaign.status,
      notices: (await noticesOf(world)).map(({ type }) => type),
      approver: approvedBy.name,
      stillAsks: findings.some(({ code }) => code === 'APPROVAL_REQUIRED'),
    }).toEqual({
      status: 'succeeded',
      notices: ['campaign.approval_needed', 'campaign.ended'],
      approver: 'board',
      stillAsks: false,
    });
  });

  it('that the submitter gave before planning found a policy does not count', async () => {
    const world = new CampaignWorld(undefined, requiring('approval'));
    await launchLater(world, patching(prod({ approval: 'required' })), operator('author'));
    await approve(world, 'prod', operator('author'));
    expect(await world.rest()).toMatchObject({ waitingOn: { reason: 'APPROVAL' }, waves: [{ approvedBy: null }] });
  });

  it('of an override is for an admin, though an operator can plan one', async () => {
    const world = new CampaignWorld();
    const author = operator('author');
    const document = patching(canary({ intent: { accept: ['FROZEN'] } }));
    expect((await world.preview(document, author)).waves[0].clusters[0].findings).toContainEqual(
      expect.objectContaining({ code: 'ADMIN_REQUIRED', severity: 'warning' }),
    );
    await expect(launchLater(world, document, author)).rejects.toMatchObject({ kind: 'forbidden' });
    await world.window();
    const schedule = patching(canary({ intent: { accept: ['OUTSIDE_WINDOW'] } }));
    await expect(world.schedule(schedule, author)).rejects.toMatchObject({ kind: 'forbidden' });
  });
});

describe('planning after the answer', () => {
  const MANY = Array.from({ length: 22 }, (_, index) => `prod-${String(index).padStart(2, '0')}`);

  it('plans each cluster once, wherever it crashes', async () => {
    const makeWorld = () => new CampaignWorld(MANY, requiring('ticket', ['prod-21']));
    await crashAtEveryPoint(makeWorld, async (world) => {
      expect(await launchLater(world, patching(prod({ approval: 'required' })))).toMatchObject({
        status: 'waiting',
        waitingOn: { reason: 'PLANNING', message: 'Planned 0 of 22 clusters.' },
        planning: { done: 0, total: 22 },
      });
      const { planning, waves } = await world.rest();
      const batches = (await world.store.events('campaign:c')).filter(({ type }) => type === 'ClustersPlanned');
      expect({
        planning,
        members: waves[0].clusters.map(({ cluster }) => cluster.name),
        leftOut: waves[0].leftOut.map(({ cluster }) => cluster.name),
        batches: batches.map(({ data }) => data.members.length + data.leftOut.length),
      }).toEqual({ planning: null, members: MANY.slice(0, 21), leftOut: ['prod-21'], batches: [20, 2] });
    });
  });

  it('frees the name of a campaign that no cluster can take', async () => {
    const world = new CampaignWorld(['prod-a'], requiring('ticket'));
    await expect(launchLater(world, patching(canary()))).rejects.toThrow('"staging" is no cluster');
    await launchLater(world, patching(prod()));
    expect(await world.rest()).toMatchObject({ status: 'aborted', problem: { code: 'NO_CLUSTERS' } });
    await launchLater(world, patching(prod({ intent: { ticket: 'CHG-1' } })));
    expect(await world.rest()).toMatchObject({ status: 'succeeded', problem: null, shortfall: [] });
  });
});

describe('after', () => {
  const upTo = (minor, rest) => ({ intent: { change: version(minor) }, waves: [canary()], ...rest });

  it('plans and starts once the other has succeeded, and lists the edits from there', async () => {
    const world = new CampaignWorld(['staging']);
    await world.launch(upTo('1.34'), ADMIN, 'first');
    expect((await world.launch(upTo('1.35', { after: 'first' }))).waitingOn.reason).toBe('AFTER');
    const { status, sourceChanges, waves } = await world.rest();
    const started = (await world.get(waves[0].clusters[0].upgrade)).submittedAt;
    const gapMs = Date.parse(started) - Date.parse((await world.campaign('first')).endedAt);
    expect({ status, sourceChanges, followsAtOnce: gapMs >= 0 && gapMs < 300_000 }).toMatchObject({
      status: 'succeeded',
      sourceChanges: [{ cluster: 'staging', attribute: 'kube_version', from: '1.34', to: '1.35' }],
      followsAtOnce: true,
    });
  });

  it('halts when the other does not succeed, and refuses one that cannot', async () => {
    const world = new CampaignWorld(['staging']);
    const second = upTo('1.35', { after: 'first' });
    expect((await world.preview(second)).findings).toMatchObject([{ code: 'PLANNED_LATER' }]);
    await expect(world.launch(second)).rejects.toThrow('after: There is no campaign "first"');
    await world.launch(patching(canary({ approval: 'required' })), ADMIN, 'first');
    await world.launch(second);
    await world.steer('abort', ADMIN, 'first');
    expect((await world.rest()).problem.code).toBe('PREDECESSOR_FAILED');
    await expect(world.launch(second, ADMIN, 'late')).rejects.toMatchObject({ code: 'PREDECESSOR_FAILED' });
    expect({ status: (await world.steer('abort')).status, touched: world.touched }).toEqual({
      status: 'aborted',
      touched: [],
    });
  });
});

describe('tolerate', () => {
  const STORES = ['prod-a', 'prod-b', 'prod-c'];

  it.each([1, '50%'])('%s goes on past one halt of three, and not past two', async (tolerate) => {
    const world = new CampaignWorld(STORES);
    breakNextWorker(world, 'prod-a');
    breakNextWorker(world, 'prod-b');
    await world.launch(patching(prod({ tolerate })));
    expect(await world.rest()).toMatchObject({
      problem: { code: 'UPGRADE_HALTED', message: expect.stringContaining('prod-b') },
      shortfall: [{ clusters: ['prod-a'] }],
    });
    expect(world.touched).toEqual(['prod-a', 'prod-b']);
  });

  it('ends as partial, and leaves a halt that the next campaign tolerates too', async () => {
    const world = new CampaignWorld(['prod-a', 'prod-b']);
    breakNextWorker(world, 'prod-a');
    await world.launch(patching(prod({ tolerate: 1 })));
    expect(await world.rest()).toMatchObject({
      status: 'partial',
      progress: { done: 1, total: 2 },
      waves: [{ clusters: [{ status: 'halted', tolerated: {} }, { status: 'succeeded' }] }],
    });
    await world.launch(patching(prod({ tolerate: 1 })), ADMIN, 'next');
    expect(await world.rest('next')).toMatchObject({ status: 'partial', shortfall: [{ code: 'CLUSTER_BUSY' }] });
  });

  it('asks before the next wave if nothing was tested, and succeeds if the halt is mended in time', async () => {
    const world = new CampaignWorld(['staging', 'prod-a']);
    breakNextWorker(world, 'staging');
    await world.launch(patching(canary({ tolerate: 1 }), prod()));
    const asking = await world.rest();
    expect(asking.waitingOn.reason).toBe('APPROVAL');
    await world.command(upgradeOf(asking, 'staging'), 'retry');
    await world.runFor('2h');
    await world.steer('approve');
    expect(await world.rest()).toMatchObject({ status: 'succeeded', shortfall: [] });
  });

  it('puts a cluster that does not answer last, and then goes without it', async () => {
    const world = new CampaignWorld(STORES);
    await world.launch(patching(prod({ tolerate: 1 })));
    const start = world.now;
    world.cutOff('prod-a');
    expect(await world.rest()).toMatchObject({
      status: 'partial',
      shortfall: [{ code: 'PROVIDER_UNREACHABLE', clusters: ['prod-a'] }],
    });
    expect({ versions: world.versions('prod-c'), heldUp: world.record.writes[0].at - start > 600_000 }).toEqual({
      versions: [NEW],
      heldUp: false,
    });
  });

  it.each([
    { which: 'first', before: [], outcome: { status: 'halted', problem: { code: 'SOAK_FAILED' } } },
    { which: 'second', before: [canary()], outcome: { status: 'partial', shortfall: [{ clusters: ['prod-a'] }] } },
  ])('is $outcome.status when workloads ail in the soak of the $which wave', async ({ before, outcome }) => {
    const world = new CampaignWorld();
    await world.launch({ intent: { change: PATCH }, waves: [...before, prod({ tolerate: 1, soak: '2h' })] });
    await world.waitsFor('SOAK');
    world.sim.ibm.cluster('prod-a').kube.pods.find(({ workload }) => workload.name === 'web').ready = false;
    expect(await world.rest()).toMatchObject(outcome);
  });

  it.each([-1, 1.5, '5', '101%'])('refuses %p', (tolerate) => {
    expect(() => validate(campaignSchema, patching(prod({ tolerate })))).toThrow('such as 5%');
  });
});
