import { describe, expect, it } from '@jest/globals';
import { badGateway } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { leftovers, pauseAfterFirst, revert, shop, WORK } from '../../support/rke2.js';
import { ADMIN, brokenPromises } from '../../support/world.js';

const HURRIED = { ...WORK, rollout: { nodeTimeout: '1s' } };
const offered = ({ actions }) => actions.map(({ name }) => name);

describe('an abort', () => {
  it('ends although the timeout that halted the upgrade is too short for the clean-up, and is pending until then', async () => {
    const { world, cluster } = shop();
    const { id, status } = await world.roll(HURRIED);
    expect(status).toBe('halted');
    expect(await world.command(id, 'abort')).toMatchObject({ pending: 'abort', problem: null });
    const ended = await world.settle(id);
    expect(ended).toMatchObject({ status: 'aborted', pending: null, holds: [], sourceChanges: [] });
    expect(offered(ended)).toEqual([]);
    expect(leftovers(cluster)).toEqual([]);
  });

  it.each([
    ['is down', badGateway],
    ['refuses the clean-up', ({ method }, serve) => (method === 'GET' ? serve() : json(422, { message: 'No.' }))],
  ])('ends with its holds on record when the provider %s', async (_title, fault) => {
    const { world } = shop();
    const id = await world.submit(WORK);
    await world.runUntil(() => world.record.writes.length > 1);
    world.sim.fault = fault;
    await world.command(id, 'abort');
    const { status, holds } = await world.settle(id, '3h');
    expect(status).toBe('aborted');
    expect(holds).not.toEqual([]);
  });
});

describe('a revert', () => {
  it('takes the default timeouts unless it is given others', async () => {
    for (const rollout of [undefined, { nodeTimeout: '2h' }]) {
      const { world } = shop();
      const { id } = await world.roll(HURRIED);
      const { state } = await world.core.submissions.revert(id, ADMIN, { rollout });
      expect(state.intent.rollout).toEqual(rollout);
      expect((await world.settle(state.id)).status).toBe('succeeded');
    }
  });

  it('is named by the upgrade that it undoes, which then lists no change and offers no other revert', async () => {
    const { world } = shop();
    const id = await pauseAfterFirst(world, WORK);
    expect((await world.get(id)).sourceChanges).toHaveLength(1);
    const revertId = await revert(world, id);
    expect(offered(await world.get(id))).not.toContain('revert');
    expect(await world.settle(revertId)).toMatchObject({ status: 'succeeded', reverts: id, revertedBy: null });
    expect(await world.get(id)).toMatchObject({ revertedBy: revertId, sourceChanges: [], actions: [] });
    expect(await revert(world, id)).toBe(revertId);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('says what it gives back, and is not offered for an upgrade that had nothing to do', async () => {
    const { world } = shop();
    const intent = { cluster: WORK.cluster, change: { type: 'kubelet-args', set: ['max-pods=200'] } };
    const { id, actions } = await world.roll(intent);
    expect(actions).toMatchObject([{ name: 'revert', consequence: expect.stringContaining('settings for max-pods') }]);
    expect(await world.roll(intent)).toMatchObject({ status: 'succeeded', actions: [], sourceChanges: [] });
    expect((await world.get(await revert(world, id))).summary).toBe('revert of kubelet flags');
  });

  it('is offered again once it has been aborted', async () => {
    const { world } = shop();
    const { id } = await world.roll(WORK);
    await world.command(await revert(world, id), 'abort');
    const upgrade = await world.get(id);
    expect(upgrade.revertedBy).toBeNull();
    expect(offered(upgrade)).toEqual(['revert']);
  });
});
