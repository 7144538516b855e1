import { expect, it } from '@jest/globals';
import { putWindow } from '../../support/calendar.js';
import { ADMIN, PATCH, World } from '../../support/world.js';

const intent = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] };

it('answers each key of an equal intent with its upgrade for good', async () => {
  const world = new World();
  const submit = (idempotencyKey, more) => world.submit({ ...intent, ...more }, ADMIN, { idempotencyKey });
  const [id, ...others] = await Promise.all([submit('A'), submit('B'), submit('B')]);
  expect({ racing: new Set(others), later: await submit('C') }).toEqual({ racing: new Set([id]), later: id });
  await world.command(id, 'abort');
  await world.settle(id);
  for (const key of ['A', 'B', 'C']) {
    expect(await submit(key)).toBe(id);
    await expect(submit(key, { ticket: 'T' })).rejects.toMatchObject({ code: 'IDEMPOTENCY_KEY_REUSED' });
  }
  expect(await submit('D')).not.toBe(id);
});

it('lets a stored upgrade for past the year 9999 wait, also under a window', async () => {
  const world = new World();
  const { id } = (await world.core.submissions.submit({ ...intent, notBefore: '9999-12-31T23:59:59-05:00' }, ADMIN))
    .state;
  await putWindow(world, 'nights', { cron: '0 22 * * *', duration: '6h', clusters: ['iks-*'] });
  await world.runFor('1h');
  expect(await world.get(id)).toMatchObject({ status: 'waiting', waitingOn: { reason: 'NOT_BEFORE' } });
  await world.command(id, 'abort');
  expect((await world.settle(id)).status).toBe('aborted');
});
