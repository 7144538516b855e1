import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { describeWithSchemas, replay, startSchemaServer, tapWrites } from '../support/real-schemas.js';
import { Scope } from '../support/processes.js';
import { PATCH } from '../support/world.js';
import { flags, metadata, SERVER, Shop } from '../support/in-place.js';

describeWithSchemas("changes in place, with Rancher's and Cluster API's real schemas", () => {
  const scope = new Scope();
  let server;
  beforeAll(async () => (server = await startSchemaServer(scope)));
  afterAll(() => scope.close());

  it.each([
    flags(['eviction-hard=memory.available<200Mi,nodefs.available<5%']),
    PATCH,
    metadata({ labels: { set: { a: 'b' } }, taints: { set: ['a:PreferNoSchedule'] } }),
  ])('answers each write of $type as the simulator does', async (change) => {
    const shop = new Shop({ pools: [{ name: 'all', roles: [...SERVER, 'worker'] }] });
    const tapped = tapWrites(shop);
    await shop.make(change);
    // A mirrored object is new, and so at its first generation.
    const atFirst = (write) => ({ ...write, body: write.body.replace(/(?<=generation","value":)\d+/, '1') });
    await replay(server, tapped.map(atFirst));

    const guarded = tapped.findLast(({ path }) => path.endsWith('/clusters/shop'));
    const answer = JSON.stringify({ message: 'the server rejected our request due to an error in our request' });
    expect(guarded.before.metadata.generation).toBeGreaterThan(1);
    await replay(server, [{ ...guarded, status: 422, answer, after: guarded.before }]);
  });
});
