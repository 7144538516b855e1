import { PATCH } from '../../support/world.js';
import { addAwkwardPods } from './workloads.js';

const OUTDATED = '1.33.11_1558';

/** A pool of six is rolled at 50%. Some clusters have 100 more nodes, so that Drover watches their Nodes. */
export function largeCluster({ sim }, dice, { name, isAlone }) {
  const provider = dice.pick(['vpc-gen2', 'classic']);
  const pools = [
    { name: 'default', zones: dice.pick([['z1'], ['z1', 'z2']]) },
    ...(isAlone && dice.chance(0.25) ? [{ name: 'others', zones: ['z1'], perZone: 100 }] : []),
  ];
  pools[0].perZone = 6 / pools[0].zones.length;
  const iks = sim.ibm.add({ name, provider, master: '1.33.12_1561', workers: OUTDATED, pools });
  Object.assign(iks, { overlap: dice.chance(0.3), lagMs: dice.pick([0, 15_000, 50_000]) });
  addAwkwardPods(iks.kube, dice);
  return {
    kube: iks.kube,
    inPlace: provider === 'classic',
    mostOut: 3,
    intents: [{ change: PATCH, pools: ['default'], rollout: { maxUnavailable: '50%' } }],
    matches: () => iks.liveWorkers.every(({ pool, actual }) => pool.name !== 'default' || actual !== OUTDATED),
    outsiders: [() => sim.ibm.iam.expireTokens(), () => iks.kube.denied.add('watch nodes')],
  };
}
