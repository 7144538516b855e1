import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { asV1beta1 } from '../../src/simulator/rancher/capi/v1beta1.js';
import { Scope } from '../support/processes.js';
import { World } from '../support/world.js';
import { SERVER, shop, WORK_AND_BATCH } from '../support/rke2.js';
import { describeWithSchemas, mirror, replay, startSchemaServer, tapWrites } from '../support/real-schemas.js';

describeWithSchemas("with Rancher's and Cluster API's real schemas", () => {
  const scope = new Scope();
  let real;
  beforeAll(async () => (real = await startSchemaServer(scope)));
  afterAll(() => scope.close());

  it("accepts the simulator's objects, in both versions", async () => {
    for (const cluster of new World().sim.rancher.clusters.values()) {
      expect((await mirror(real, cluster.object)).spec).toMatchObject(cluster.object.spec);
      for (const object of [cluster.deployments()[0], cluster.sets()[0], cluster.machines()[0]]) {
        expect((await mirror(real, object)).status).toEqual(object.status);
        const old = asV1beta1(object);
        await real.send(
          'POST',
          `/apis/${old.apiVersion}/namespaces/default/${old.kind.toLowerCase()}s?dryRun=All&fieldValidation=Strict`,
          { ...old, metadata: { name: 'old' } },
        );
      }
    }
  });

  it('answers each write as the simulator does, conflicts and failed tests included', async () => {
    const pools = [
      { name: 'control', roles: SERVER, config: 'shared' },
      { name: 'work', config: 'shared', fields: { rollingUpdate: { maxSurge: '50%' } } },
      { name: 'batch', configFields: { cloneFrom: undefined } },
    ];
    const { world, cluster } = shop({ pools });
    world.lagMs = 30_000;
    const seen = new Set();
    const once = (what) => !seen.has(what) && seen.add(what);
    const tapped = tapWrites(world, ({ method, path }) => {
      if (path.endsWith('/clusters/shop') && once('reorder'))
        cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.unshift(rkeConfig.machinePools.pop()));
      if (method === 'PATCH' && path.includes('configs/') && once('conflict'))
        cluster.store.annotate(cluster.config('batch'), { note: 'saved' });
    });
    const upgrade = await world.roll(WORK_AND_BATCH);
    expect(upgrade.status).toBe('succeeded');
    expect(new Set(tapped.map(({ status }) => status))).toEqual(new Set([200, 201, 409, 422]));
    await replay(real, tapped);
  });
});
