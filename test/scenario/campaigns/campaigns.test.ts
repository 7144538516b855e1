import { describe, expect, it } from '@jest/globals';
import { campaignPlanSchema } from '../../../src/contract/campaign.js';
import { badGateway } from '../../../src/simulator/simulator.js';
import { ADMIN, brokenPromises, PATCH, version } from '../../support/world.js';
import { CampaignWorld, NEW, OLD, operator, patching, upgradeOf, wave } from '../../support/campaigns.js';

const HOUR = 3_600_000;
const canary = (rest) => wave('canary', ['staging'], rest);
const prod = (rest) => wave('prod', ['prod-*'], rest);
const timesOf = (world, cluster) => world.record.writes.filter((one) => one.cluster === cluster).map(({ at }) => at);
const names = (items) => items.map(({ cluster }) => cluster.name);

describe('planning', () => {
  it('shows waves, what is left out and the forecast, and writes nothing', async () => {
    const world = new CampaignWorld(['staging', 'prod-a', 'prod-b', 'prod-c', 'prod-legacy', 'other']);
    world.sim.ibm.cluster('prod-c').pools[0].autobalance = false;
    const waves = (concurrency) => [
      canary({ soak: '24h' }),
      wave('prod', ['*', '!prod-legacy', '!other'], { concurrency }),
    ];
    const plan = campaignPlanSchema.parse(await world.preview(patching(...waves(1))));
    expect(plan.waves.map(({ clusters }) => names(clusters))).toEqual([['staging'], ['prod-a', 'prod-b']]);
    expect(plan.waves[1].leftOut).toMatchObject([{ cluster: { name: 'prod-c' }, reason: { code: 'AUTOBALANCE_OFF' } }]);
    const each = plan.waves[0].clusters[0].estimate.seconds * 1000;
    const span = ({ estimate }) => Date.parse(estimate.end) - Date.parse(estimate.start);
    expect(span(plan)).toBe(3 * each + 24 * HOUR);
    expect(span(await world.preview(patching(...waves(2))))).toBe(2 * each + 24 * HOUR);
    expect({ stored: await world.store.find({}), writes: world.record.writes }).toEqual({ stored: [], writes: [] });
  });

  it('counts the openings that a campaign needs', async () => {
    const world = new CampaignWorld();
    await world.window();
    const { estimate } = await world.preview({
      intent: { change: PATCH, window: 'weekend' },
      waves: [canary({ soak: '24h' }), prod()],
    });
    expect(estimate).toMatchObject({ start: '2027-01-09T22:00:00.000Z', windows: 2 });
  });

  it.each([
    [patching(wave('a', ['stagign'])), 'Did you mean "staging"?'],
    [patching(wave('a', ['dev-*']), prod()), 'Wave a has no cluster'],
    [patching(canary(), canary()), 'Another wave is called'],
    [patching(canary({ soke: '1h' })), 'Did you mean "soak"?'],
    [patching(canary({ intent: { window: 'never' } })), 'waves.0.intent.window'],
    [{ waves: [canary()] }, 'intent.change: Is required'],
    [{ intent: { change: version('1.20') }, waves: [canary()] }, 'No cluster can take the change. staging:'],
  ])('refuses bad input %#, and stores nothing', async (document, message) => {
    const world = new CampaignWorld();
    await expect((async () => world.launch(document))()).rejects.toThrow(message);
    expect(await world.store.find({})).toEqual([]);
  });

  it('refuses a pattern while a connection is down, since it could forget clusters', async () => {
    const world = new CampaignWorld();
    world.sim.fault = (request, serve) => (request.path.includes('getClusters') ? badGateway() : serve());
    await expect(world.launch(patching(prod()))).rejects.toThrow('Connection "ibm"');
  });

  it('answers an equal PUT, even with the provider down, and refuses a different one', async () => {
    const world = new CampaignWorld();
    await Promise.all([world.launch(patching(canary())), world.launch(patching(canary()))]);
    world.sim.fault = badGateway;
    await world.launch({ kind: 'Campaign', name: 'c', ...patching(canary()) });
    await expect(world.launch(patching(prod()))).rejects.toMatchObject({ kind: 'conflict' });
    expect(await world.eventTypes('campaign:c')).toEqual(['CampaignSubmitted']);
  });
});

describe('waves', () => {
  it('goes cluster by cluster, soaks, waits for approval, and keeps the clusters of its submission', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary({ soak: '6h' }), prod({ approval: 'required' })));
    world.sim.ibm.add({ name: 'prod-new', master: '1.33.12_1561', workers: OLD, pools: [{ name: 'p', zones: ['z'] }] });
    expect((await world.rest()).waitingOn.message).toContain('drover campaigns approve c');
    expect(world.now - timesOf(world, 'staging').at(-1)).toBeGreaterThan(6 * HOUR);
    await world.runFor('2d');
    expect(world.touched).toEqual(['staging']);
    await world.steer('approve');
    expect(await world.rest()).toMatchObject({ status: 'succeeded', progress: { done: 3, total: 3 } });
    expect(world.touched).toEqual(['staging', 'prod-a', 'prod-b']);
    expect(timesOf(world, 'prod-b')[0]).toBeGreaterThan(timesOf(world, 'prod-a').at(-1));
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('runs as many clusters at once as a wave allows, and no more', async () => {
    const world = new CampaignWorld(['prod-a', 'prod-b', 'prod-c']);
    await world.launch(patching(prod({ concurrency: 2 })));
    await world.rest();
    const [a, b, c] = ['prod-a', 'prod-b', 'prod-c'].map((name) => timesOf(world, name));
    expect(b[0]).toBeLessThan(a.at(-1));
    expect(c[0]).toBeGreaterThan(Math.min(a.at(-1), b.at(-1)));
  });

  it("lets a wave's intent override the shared one field by field", async () => {
    const world = new CampaignWorld();
    const own = { change: version('1.34'), rollout: { retries: 1 } };
    await world.launch({
      intent: { change: PATCH, ticket: 'T-1', rollout: { drainTimeout: '5m' } },
      waves: [canary({ intent: own })],
    });
    expect(await world.get(upgradeOf(await world.rest(), 'staging'))).toMatchObject({
      campaign: 'c',
      status: 'succeeded',
      intent: { change: own.change, ticket: 'T-1', rollout: { drainTimeout: '5m', retries: 1 } },
    });
  });

  it('asks for approval when the wave before had nothing to test on', async () => {
    const world = new CampaignWorld();
    world.sim.ibm.cluster('staging').pools[0].autobalance = false;
    await world.launch(patching(canary(), prod()));
    expect((await world.rest()).waitingOn.message).toContain('no cluster to test');
    expect(world.touched).toEqual([]);
  });
});

describe('the soak', () => {
  async function soaking() {
    const world = new CampaignWorld();
    await world.launch(patching(canary({ soak: '6h' }), prod()));
    await world.waitsFor('SOAK');
    await world.runFor('5h');
    const [worker] = world.sim.ibm.cluster('staging').liveWorkers;
    const setHealthy = (ready) => world.sim.ibm.cluster('staging').kube.change(worker.ip, { ready });
    return { world, setHealthy };
  }

  it('begins anew after a node was down', async () => {
    const { world, setHealthy } = await soaking();
    setHealthy(false);
    await world.runFor('20m');
    setHealthy(true);
    const back = world.now;
    expect((await world.rest()).status).toBe('succeeded');
    expect(timesOf(world, 'prod-a')[0] - back).toBeGreaterThanOrEqual(6 * HOUR);
  });

  it.each([
    { pause: '2m', hoursLeft: 1 },
    { pause: '2h', hoursLeft: 6 },
  ])('has $hoursLeft h left after a pause of $pause, in which nobody watched', async ({ pause, hoursLeft }) => {
    const { world } = await soaking();
    await world.steer('pause');
    await world.runFor(pause);
    await world.steer('resume');
    const resumed = world.now;
    expect((await world.rest()).status).toBe('succeeded');
    expect(Math.round((timesOf(world, 'prod-a')[0] - resumed) / HOUR)).toBe(hoursLeft);
  });

  it('halts when a node stays down, and goes on after a retry', async () => {
    const { world, setHealthy } = await soaking();
    setHealthy(false);
    expect((await world.rest()).problem).toMatchObject({
      code: 'SOAK_FAILED',
      message: expect.stringContaining('staging'),
    });
    setHealthy(true);
    await world.runFor('1d');
    expect(world.touched).toEqual(['staging']);
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('does not end unseen', async () => {
    const { world } = await soaking();
    await world.runFor('40m');
    world.sim.fault = badGateway;
    await world.runFor('40m');
    expect(await world.campaign()).toMatchObject({
      waitingOn: { reason: 'WAVE_UNHEALTHY' },
      waves: [{ status: 'soaking' }, {}],
    });
  });
});

describe('steering', () => {
  it('halts when its upgrade is aborted, and skips only on a command', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary(), prod()));
    await world.command(upgradeOf(await world.waitsFor('UPGRADING'), 'staging'), 'abort');
    expect((await world.rest()).problem.code).toBe('UPGRADE_ABORTED');
    await expect(world.steer('retry')).rejects.toThrow('You can: pause, skip, abort');
    expect(await world.upgraded()).toEqual(['staging']);
    await world.steer('skip');
    expect(await world.rest()).toMatchObject({ status: 'partial', progress: { done: 2, total: 3 } });
  });

  it('halts when a cluster is blocked at its turn', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary(), prod()));
    const [pool] = world.sim.ibm.cluster('prod-a').pools;
    pool.autobalance = false;
    expect((await world.rest()).problem.code).toBe('AUTOBALANCE_OFF');
    expect(world.touched).toEqual(['staging']);
    pool.autobalance = true;
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('waits out a provider that is down at a turn, and halts if it stays down', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary()));
    world.sim.fault = badGateway;
    expect((await world.waitsFor('PROVIDER_UNREACHABLE')).status).toBe('waiting');
    expect((await world.rest()).problem.code).toBe('PROVIDER_UNREACHABLE');
    world.sim.fault = undefined;
    await world.steer('retry');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('keeps an upgrade that waits for its turn from beginning while another is halted', async () => {
    const world = new CampaignWorld();
    const blocker = await world.submit({ cluster: 'prod-b', change: PATCH, rollout: { soak: '3h' } });
    world.sim.ibm.cluster('prod-a').workerFates.push('provision_failed');
    await world.launch({ intent: { change: version('1.34') }, waves: [prod({ concurrency: 2 })] });
    expect((await world.rest()).problem.code).toBe('UPGRADE_HALTED');
    await world.settle(blocker);
    await world.runFor('10m');
    expect((await world.get(upgradeOf(await world.campaign(), 'prod-b'))).waitingOn.reason).toBe('CAMPAIGN_HALTED');
    expect(world.sim.ibm.cluster('prod-b').master.version).toMatch(/^1\.33/);
  });

  it('pauses and resumes its upgrades, but leaves paused what a person paused', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(prod({ concurrency: 2 })));
    await world.runUntil(() => world.record.disruptions.length === 2);
    const byHand = upgradeOf(await world.campaign(), 'prod-b');
    await world.command(byHand, 'pause');
    await world.steer('pause');
    expect((await world.rest()).status).toBe('paused');
    await world.runFor('1d');
    expect(world.record.disruptions).toHaveLength(2);
    await world.steer('resume');
    await world.runFor('3h');
    expect({ versions: world.versions('prod-a'), statusByHand: (await world.get(byHand)).status }).toEqual({
      versions: [NEW],
      statusByHand: 'paused',
    });
    await world.command(byHand, 'resume');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it('aborts after the node in flight, and starts nothing more', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary(), prod()));
    await world.runUntil(() => world.record.disruptions.length === 1);
    await world.steer('abort');
    expect(await world.rest()).toMatchObject({ status: 'aborted', actions: [] });
    expect({ versions: world.versions('staging').sort(), upgraded: await world.upgraded() }).toEqual({
      versions: [OLD, NEW],
      upgraded: ['staging'],
    });
  });

  it('aborts an upgrade that was being submitted as the campaign was aborted', async () => {
    const world = new CampaignWorld();
    await world.launch(patching(canary()));
    let commits = 0;
    world.stallAt = (point) => (point === 'before commit' && ++commits === 2 ? 5000 : 0);
    await world.step();
    await world.steer('abort');
    await world.runFor('1h');
    expect((await world.store.find({})).map(({ status }) => status)).toEqual(['aborted', 'aborted']);
    expect(world.touched).toEqual([]);
  });
});

describe('what was tested is what ships', () => {
  const NEWER = '1.33.12_1570';

  it.each([
    ['patched', OLD],
    ['already up to date', NEW],
  ])('waits for approval when the fix pack has moved since a canary that was %s', async (_how, runs) => {
    const world = new CampaignWorld(['prod-a', 'prod-b']);
    world.sim.ibm.add({
      name: 'staging',
      master: '1.33.12_1561',
      workers: runs,
      pools: [{ name: 'p', zones: ['a', 'b'] }],
    });
    await world.launch(patching(canary({ soak: '1h' }), prod()));
    await world.waitsFor('SOAK');
    world.publish(NEWER);
    expect((await world.rest()).waitingOn.message).toContain(`moved to ${NEWER}, and earlier waves ran ${NEW}`);
    expect(await world.upgraded()).toEqual(['staging']);
    await world.steer('approve');
    expect((await world.rest()).status).toBe('succeeded');
    expect(world.versions('prod-b')).toEqual([NEWER]);
  });

  it('builds no spare on a fix pack that has moved', async () => {
    const world = new CampaignWorld();
    const intent = { rollout: { maxSurge: 1 }, notBefore: new Date(world.now + 6 * 3_600_000).toISOString() };
    await world.launch(patching(canary(), prod({ intent })));
    await world.runFor('5h');
    world.publish(NEWER);
    expect((await world.rest()).waitingOn.message).toContain(`moved to ${NEWER}`);
    await world.runFor('3h');
    expect(world.record.writes.filter(({ cluster }) => cluster.startsWith('prod'))).toEqual([]);
  });

  it.each([
    ['a patch', PATCH, NEWER, '1.33'],
    ['a version', version('1.34'), '1.34.8_1550', '1.34'],
  ])('also when it moves while %s waits for its time', async (_what, change, newer, minor) => {
    const world = new CampaignWorld();
    await world.launch({
      intent: { change },
      waves: [canary(), prod({ intent: { notBefore: '2027-01-05T09:00:00Z' } })],
    });
    await world.waitsFor('NOT_BEFORE');
    world.publish(newer, minor);
    expect((await world.rest()).waitingOn.message).toContain(`moved to ${newer}`);
    expect(world.versions('prod-a')).toEqual([OLD]);
    await world.steer('approve');
    expect((await world.rest()).status).toBe('succeeded');
  });

  it.each([
    ['leaves the master alone when its patch has moved', '1.34.10_1560', 'waiting', '1.33.12_1561'],
    ['asks nothing when nothing has moved', '1.34.9_1544', 'succeeded', '1.34.9_1544'],
  ])('%s', async (_what, master, status, runs) => {
    const world = new CampaignWorld(['staging', 'prod-a']);
    await world.launch({ intent: { change: version('1.34') }, waves: [canary({ soak: '1h' }), prod()] });
    await world.waitsFor('SOAK');
    world.sim.ibm.releases.get('1.34').master = master;
    expect({
      status: (await world.rest()).status,
      masterVersion: world.sim.ibm.cluster('prod-a').master.version,
    }).toEqual({ status, masterVersion: runs });
  });
});

describe("the submitter's rights", () => {
  it('keeps a limited token to its clusters, and hides wider campaigns from it', async () => {
    const world = new CampaignWorld();
    const limited = operator('team', ['staging']);
    await expect(world.launch(patching(wave('a', ['prod-a'])), limited)).rejects.toThrow('"prod-a" is no cluster');
    await world.launch(patching(wave('all', ['*'])), limited);
    await world.rest();
    expect(world.touched).toEqual(['staging']);
    await world.launch(patching(canary(), prod()), ADMIN, 'wide');
    await expect(world.steer('abort', limited, 'wide')).rejects.toMatchObject({ kind: 'not-found' });
    await expect(world.launch(patching(canary(), prod()), limited, 'wide')).rejects.toMatchObject({ kind: 'conflict' });
    expect((await world.core.campaigns.list({ limit: 1 }, limited)).items.map(({ name }) => name)).toEqual(['c']);
  });

  it('leaves out a cluster whose policy the intent does not meet', async () => {
    const world = new CampaignWorld(undefined, {
      config: { policies: [{ clusters: ['prod-a'], require: ['ticket'] }] },
    });
    await world.launch(patching(prod()));
    expect(names((await world.rest()).waves[0].leftOut)).toEqual(['prod-a']);
    expect(world.touched).toEqual(['prod-b']);
  });

  it('lets only an admin override a freeze', async () => {
    const document = { intent: { change: PATCH, accept: ['FROZEN'] }, waves: [canary()] };
    await expect(new CampaignWorld().launch(document, operator('author'))).rejects.toMatchObject({ kind: 'forbidden' });
  });

  it('needs a second person where a policy does, once for the whole wave', async () => {
    const world = new CampaignWorld(undefined, {
      config: { policies: [{ clusters: ['prod-*'], require: ['approval'] }] },
    });
    await world.launch(patching(canary(), prod()), operator('author'));
    await world.rest();
    await expect(world.steer('approve', operator('author'))).rejects.toMatchObject({ code: 'OWN_APPROVAL' });
    expect(world.touched).toEqual(['staging']);
    await world.steer('approve', operator('reviewer'));
    const events = await world.store.events(upgradeOf(await world.rest(), 'prod-b'));
    const actorOf = (type) => events.find((event) => event.type === type).actor.name;
    expect({ submittedBy: actorOf('UpgradeSubmitted'), approvedBy: actorOf('UpgradeApproved') }).toEqual({
      submittedBy: 'author',
      approvedBy: 'reviewer',
    });
    expect(world.versions('prod-b')).toEqual([NEW]);
  });
});
