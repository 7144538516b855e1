import { World } from './world.js';

export const IKS = { master: '1.33.12_1561', workers: '1.33.11_1558' };
export const ROKS = { master: '4.20.23_1551_openshift', workers: '4.20.23_1550_openshift' };
export const image = (name) => ({ type: 'image', image: name });

/** Builds a world with one IBM cluster of two workers, and helpers to plan and roll it. */
export function oneCluster({ pool = {}, ...spec } = {}, options = {}) {
  const world = new World({ fleet: false, lagMs: 20_000, ...options });
  const pools = [{ name: 'default', zones: ['z1', 'z2'], ...pool }];
  const iks = world.sim.ibm.add({ name: 'one', ...IKS, pools, ...spec });
  return {
    world,
    iks,
    plan: (change) => world.plan({ cluster: 'one', change }),
    findings: async (change) => (await world.plan({ cluster: 'one', change })).findings,
    submit: (change) => world.submit({ cluster: 'one', change }),
    roll: (change) => world.roll({ cluster: 'one', change }),
    calls: (call) => world.record.calls(call),
  };
}
