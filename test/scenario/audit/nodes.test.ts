import { describe, expect, it } from '@jest/globals';
import { markdownReport } from '../../../src/audit/formats/report.js';
import { auditedNodes } from '../../support/audit.js';
import { CampaignWorld, NEW, OLD, operator, wave } from '../../support/campaigns.js';
import { ACCEPT, hostedWorld } from '../../support/hosted.js';
import { shop, WORK } from '../../support/rke2.js';
import { ADMIN, PATCH, version } from '../../support/world.js';

const tally = (rows) => rows.map(({ cluster, status }) => `${cluster.name} ${status}`);
const workers = (world, name) => world.sim.ibm.cluster(name).liveWorkers.map(({ id }) => id);

describe('the nodes of a campaign', () => {
  /** Staging is patched, prod is left out for its ticket, and the campaign is aborted before it reaches edge. */
  async function cutShort() {
    const config = { policies: [{ clusters: ['prod'], require: ['ticket'] }] };
    const world = new CampaignWorld(['staging', 'prod', 'edge'], { config });
    const before = workers(world, 'staging');
    const waves = [
      wave('first', ['staging', 'prod'], { approval: 'required' }),
      wave('last', ['edge'], { approval: 'required', intent: { ticket: 'CHG-2' } }),
    ];
    await world.launch({ intent: { change: PATCH }, waves });
    await world.steer('approve', operator('board'));
    await world.rest();
    await world.steer('abort');
    return { world, before };
  }

  it('are named with their replacements and approver, also where it left a cluster out or never came', async () => {
    const { world, before } = await cutShort();
    const rows = await auditedNodes(world, { campaign: 'c' });
    const of = (name) => rows.filter(({ cluster }) => cluster.name === name);
    expect(of('staging')).toMatchObject(
      before.map((node) => ({ node, from: OLD, to: NEW, status: 'done', approvedBy: { name: 'board' } })),
    );
    expect(
      of('staging')
        .map(({ replacedBy }) => replacedBy)
        .sort(),
    ).toEqual(workers(world, 'staging'));
    const detail = expect.stringContaining('TICKET_REQUIRED');
    expect(of('prod')).toMatchObject(
      workers(world, 'prod').map((node) => ({ node, status: 'left-out', detail, approvedBy: null })),
    );
    expect(of('edge')).toMatchObject(workers(world, 'edge').map((node) => ({ node, status: 'pending', from: OLD })));

    expect(await auditedNodes(world, { campaign: 'c', limit: 1 })).toEqual(rows);
    expect(await auditedNodes(world, { ticket: 'CHG-2' })).toEqual(of('edge'));
    expect(await auditedNodes(world, { cluster: 'st*' })).toEqual(of('staging'));
    expect(await auditedNodes(world, { campaign: 'c' }, operator('own', ['prod']))).toEqual(of('prod'));
    const last = of('staging')
      .map(({ provedAt }) => provedAt)
      .sort()[1];
    expect(tally(await auditedNodes(world, { from: last }))).toEqual(['staging done']);
    expect(await auditedNodes(world, { to: last })).toHaveLength(5);
    for (const [campaign, caller] of [
      ['d', ADMIN],
      ['c', operator('stranger', ['other'])],
    ])
      await expect(auditedNodes(world, { campaign }, caller)).rejects.toMatchObject({ code: 'UNKNOWN_CAMPAIGN' });

    const { items } = await world.core.upgrades.list({ campaign: 'c', limit: 10 }, ADMIN);
    expect(items.map(({ cluster }) => cluster.name)).toEqual(['staging']);
    expect((await world.core.upgrades.list({ campaign: 'd', limit: 10 }, ADMIN)).items).toEqual([]);
    const proofs = await world.core.upgrades.events(items[0].id, { type: 'StepProved', limit: 10 }, ADMIN);
    expect(proofs.items.map(({ type }) => type)).toEqual(['StepProved', 'StepProved']);
    expect(markdownReport(items[0], [])).toContain(
      `| ${before[0]} | default | replaced by ${of('staging')[0].replacedBy} |`,
    );
  });

  it('still show a cluster whose provider is down', async () => {
    const { world } = await cutShort();
    world.sim.fault = () => ({ status: 503, headers: {}, body: '' });
    await world.runFor('10m');
    expect(await auditedNodes(world, { cluster: 'prod' })).toMatchObject([
      { node: null, status: 'left-out', detail: expect.stringContaining('cannot be listed') },
    ]);
  });
});

it('has one row for a node that an aborted upgrade left and the next one fixed', async () => {
  const world = new CampaignWorld(['prod']);
  const id = await world.submit({ cluster: 'prod', change: PATCH, ticket: 'CHG-1' });
  await world.command(id, 'abort');
  expect(tally(await auditedNodes(world, { ticket: 'CHG-1' }))).toEqual(['prod pending', 'prod pending']);
  const { id: upgrade } = await world.roll({ cluster: 'prod', change: PATCH, ticket: 'CHG-2' });
  const fixed = [
    { upgrade, status: 'done' },
    { upgrade, status: 'done' },
  ];
  expect({ all: await auditedNodes(world), first: await auditedNodes(world, { ticket: 'CHG-1' }) }).toMatchObject({
    all: fixed,
    first: fixed,
  });
});

it.each([
  ['RKE2', () => ({ ...shop({}, { lagMs: 10_000 }), intent: WORK })],
  [
    'EKS',
    () => {
      const world = hostedWorld('eks-managed');
      return {
        world,
        cluster: world.cloud,
        intent: world.intent(version('1.34'), { accept: ACCEPT, pools: ['general'] }),
      };
    },
  ],
])('names each old Node and its replacement on %s', async (_provider, given) => {
  const { world, cluster, intent } = given();
  const before = [...cluster.kube.nodes.keys()];
  await world.roll(intent);
  const after = [...cluster.kube.nodes.keys()];
  const rows = await auditedNodes(world);
  expect(rows.length).toBeGreaterThan(1);
  expect({ old: rows.map(({ node }) => node).sort(), new: rows.map(({ replacedBy }) => replacedBy).sort() }).toEqual({
    old: before.filter((name) => !after.includes(name)).sort(),
    new: after.filter((name) => !before.includes(name)).sort(),
  });
});
