import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { brokenPromises } from '../support/world.js';
import { clusterSpecs, reorderings, reorderPoolsBefore, specOf } from '../support/rke2-arbitrary.js';
import { image, leftovers, NEW, OLD, shop } from '../support/rke2.js';

const POOLS = ['control', 'work', 'batch'];

const fieldsOf = (cluster, pool) => ({ ...structuredClone(cluster.config(pool)), metadata: undefined });

it('changes nothing in any cluster but what the plan showed', async () => {
  const property = fc.asyncProperty(
    clusterSpecs,
    fc.subarray(POOLS, { minLength: 1 }),
    reorderings,
    async (spec, pools, moments) => {
      const { world, cluster, record } = shop(spec);
      world.lagMs = 60_000;
      const intent = { cluster: 'shop', change: image(), pools, accept: ['SPLITS_SHARED_CONFIG'] };
      const [expected, configs] = [specOf(cluster), POOLS.map((pool) => fieldsOf(cluster, pool))];
      const { sourceChanges } = await world.plan(intent);
      reorderPoolsBefore(world, cluster, moments);
      expect((await world.roll(intent)).status).toBe('succeeded');

      for (const [index, pool] of POOLS.entries()) {
        const wanted = pools.includes(pool) ? NEW : OLD;
        expect(fieldsOf(cluster, pool)).toEqual({ ...configs[index], cloneFrom: wanted });
        expect(new Set(cluster.bootedImages(pool))).toEqual(new Set([wanted]));
        const pointing = sourceChanges.find(({ attribute }) => attribute.includes(`"${pool}"`));
        if (pointing) expected.rkeConfig.machinePools[pool].machineConfigRef.name = pointing.to;
      }
      expect(specOf(cluster)).toStrictEqual(expected);
      expect({ brokenPromises: brokenPromises(record), leftovers: leftovers(cluster) }).toEqual({
        brokenPromises: [],
        leftovers: [],
      });
    },
  );
  await fc.assert(property, { numRuns: 20, seed: 4 });
});
