import { expect, it } from '@jest/globals';
import { editsBack } from '../../../src/providers/rancher/rke2/in-place/kubelet/edits.js';
import { canonicalJson, sha256 } from '../../../src/platform/json.js';
import { ADMIN } from '../../support/world.js';
import { flags, Shop } from '../../support/in-place.js';
import { uiEntries } from '../../support/ui-entries.js';

const CHANGE = flags(['v=2']);
const madeInUi = () => new Shop({ rkeConfig: { machineSelectorConfig: uiEntries('work') } });

it("changes flags under selectors that Rancher's UI made, and leaves the selectors as they were", async () => {
  const shop = madeInUi();
  await shop.make(CHANGE);
  const selectors = (entries) => entries.map(({ machineLabelSelector }) => machineLabelSelector);
  expect(shop.running().flat()).toEqual(['v=2', 'v=2', 'v=2']);
  expect(selectors(shop.settings.machineSelectorConfig)).toEqual(selectors(uiEntries('work')));
});

it('ends an abort under such selectors', async () => {
  const shop = madeInUi();
  const id = await shop.start(CHANGE);
  await shop.runUntil(() => shop.record.calls('patch Cluster').length > 0);
  await shop.command(id, 'abort');
  expect(await shop.settle(id)).toMatchObject({ status: 'aborted' });
  await shop.expectLetGo(id);
  expect(shop.cluster.object.spec).toEqual(shop.before);
});

it('ends a hand-back after someone has added such selectors', async () => {
  const shop = new Shop();
  await shop.atFirstNode(await shop.start(CHANGE), 'abort');
  shop.cluster.edit(({ rkeConfig }) => rkeConfig.machineSelectorConfig.unshift(...uiEntries('other')));
  const { id } = (await shop.core.submissions.handBack('shop', ADMIN)).state;
  expect(await shop.settle(id)).toMatchObject({ status: 'succeeded' });
  await shop.runFor('10m');
  await shop.expectLetGo(id);
});

it('reverts an entry whose selector the UI has saved again in its own form', async () => {
  const shop = new Shop();
  const { id } = await shop.make(CHANGE, { pools: ['work'] });
  shop.cluster.edit(({ rkeConfig }) => (rkeConfig.machineSelectorConfig[0].machineLabelSelector.matchExpressions = []));
  await shop.finish(await shop.revert(id));
  expect(shop.running().flat()).toEqual([]);
});

it('knows unedited lists by a stored fingerprint that has their selectors word for word', () => {
  const [, , { machineLabelSelector }] = uiEntries('work');
  const lists = { global: undefined, entries: [{ machineLabelSelector, config: { 'kubelet-arg': ['v=2'] } }] };
  const before = sha256(
    canonicalJson([
      [{}, undefined],
      [machineLabelSelector, ['v=2']],
    ]),
  );
  const edits = [{ place: 1, selector: machineLabelSelector, entry: 'insert', to: ['v=2'] }];
  expect(editsBack(lists, { edits, before })).toEqual([]);
});
