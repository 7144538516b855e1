import { expect, it } from '@jest/globals';
import { termsOf } from '../../../src/contract/terms.js';
import { noticesOf } from '../../support/audit.js';
import { CampaignWorld, wave } from '../../support/campaigns.js';
import { shop, WORK } from '../../support/rke2.js';
import { ADMIN, PATCH } from '../../support/world.js';

const config = { policies: [{ clusters: ['prod-*'], require: ['approval'] }] };
const RISKY = {
  ticket: 'CHG-1',
  reason: '<!channel>',
  accept: ['FROZEN', 'UNMANAGED_PODS'],
  rollout: { maxUnavailable: 2, soak: '5m', nodeTimeout: '1h', maxSurge: 0 },
};
const SHOWN = {
  Change: 'newest patch',
  Ticket: 'CHG-1',
  Reason: '<!channel>',
  Overrides: 'FROZEN',
  Accepts: 'UNMANAGED_PODS',
  Rollout: 'maxUnavailable 2, soak 5m',
};
const byName = ({ terms }) => Object.fromEntries(terms.map(({ name, value }) => [name, value]));

it('shows the approver of an upgrade the same terms in the answer and in the notification', async () => {
  const world = new CampaignWorld(['prod-a'], { config });
  const id = await world.submit({ cluster: 'prod-a', change: PATCH, ...RISKY });
  await world.runFor('1m');
  expect(byName(await world.get(id))).toEqual(SHOWN);
  expect((await noticesOf(world, id, 'upgrade.approval_needed')).map(byName)).toEqual([SHOWN]);
  const [{ text }] = await noticesOf(world, id, 'upgrade.approval_needed', 'slack');
  expect(text).toContain('Reason: &lt;!channel&gt;\nOverrides: FROZEN\nAccepts: UNMANAGED_PODS\nRollout: ');
});

it("shows the approver of a wave that wave's own terms", async () => {
  const world = new CampaignWorld(undefined, { config });
  const waves = [wave('test', ['staging']), wave('prod', ['prod-*'], { concurrency: 2, intent: RISKY })];
  await world.launch({ intent: { change: PATCH, ticket: 'CHG-0' }, waves });
  const shown = { ...SHOWN, 'At once': '2 clusters', Clusters: 'prod-a, prod-b' };
  expect(byName((await world.rest()).waves[1])).toEqual(shown);
  const notices = await noticesOf(world, 'campaign:c', 'campaign.approval_needed');
  expect(notices.map((notice) => ({ ticket: notice.ticket, terms: byName(notice) }))).toEqual([
    { ticket: 'CHG-1', terms: shown },
  ]);
});

it('spells out the flags, labels and taints of a change', () => {
  const changes = [
    { type: 'kubelet-args', set: ['v=2'], remove: ['max-pods'], machineSelector: { gpu: 'yes' } },
    { type: 'node-metadata', labels: { set: { tier: 'a' } }, taints: { remove: ['old:NoSchedule'] } },
  ];
  expect(byName({ terms: termsOf({ change: { type: 'combined', changes } }) })).toEqual({
    Change:
      'set kubelet flags v=2; remove kubelet flags max-pods; on machines labelled gpu=yes; set labels tier=a; remove taints old:NoSchedule',
  });
});

it('neither offers nor starts the revert of an upgrade that was aborted before it changed anything', async () => {
  const { world } = shop();
  const id = await world.submit(WORK);
  await world.runUntil(async () => (await world.store.load(id)).state.undo);
  await world.command(id, 'abort');
  expect((await world.settle(id)).actions).toEqual([]);
  await expect(world.core.submissions.revert(id, ADMIN)).rejects.toMatchObject({
    code: 'NO_WAY_BACK',
    message: expect.stringContaining('it has changed nothing'),
  });
});
