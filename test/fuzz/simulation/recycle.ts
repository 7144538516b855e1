import { isDeepStrictEqual } from 'node:util';
import { AUTOSCALERS, autoscalerSettings, leftovers } from '../../support/rke2.js';
import { ALL_ROLES, SPLIT } from './image-swap.js';
import { addAwkwardPods } from './workloads.js';

/** Every node that the cluster starts with is due, and none that is built during a seed. */
const AGED = { type: 'recycle', olderThan: '30d' };

export const AGE_MS = 40 * 86_400_000;

function age(world) {
  world.now += AGE_MS;
  world.sim.timeline.advanceTo(world.now);
}

/** Turns an IBM subject into one that is recycled. A worker has been built anew once its Node shows another boot. */
export function recycleIbm(world, subject) {
  const boots = () => [...subject.kube.nodes.values()].map(({ nodeInfo }) => nodeInfo.bootID);
  const first = boots();
  age(world);
  // No worker can be built on a minor that IBM has dropped, so there the upgrade to the next one stays.
  if (subject.intents.length === 1) return subject;
  return { ...subject, intents: [{ change: AGED }], matches: () => !boots().some((boot) => first.includes(boot)) };
}

/** A recycle on RKE2: of workers or of servers, often under an autoscaler, and now and then with a dead node. */
export function recycleRke2(world, dice, { name }) {
  const site = world.sim.rancher;
  site.capiVersion = dice.pick(['v1beta1', 'v1beta2']);
  const shape = dice.pick([
    { pools: SPLIT, chosen: ['work'], mortal: 'work' },
    { pools: SPLIT, mortal: 'work' },
    { pools: ALL_ROLES, mortal: 'all' },
  ]);
  const fields = dice.pick([{}, ...Object.values(AUTOSCALERS)]);
  const pools = shape.pools.map((pool) => ({ ...pool, fields: structuredClone(fields) }));
  const cluster = site.add({ name, pools });
  const { kube } = cluster;
  const [first, settings] = [cluster.machines(shape.chosen?.[0]), autoscalerSettings(cluster)];
  age(world);
  addAwkwardPods(kube, dice);
  if (dice.chance(0.3)) kube.change(dice.pick(cluster.machines(shape.mortal)).metadata.name, { ready: false });
  // Rancher has noticed by the time that anybody submits.
  cluster.planner.reconcile();

  return {
    kube,
    inPlace: false,
    intents: [{ change: AGED, pools: shape.chosen }],
    matches: () =>
      !cluster.machines().some((machine) => first.includes(machine)) &&
      pools.every((pool) => cluster.machines(pool.name).length === (pool.size ?? 1)) &&
      isDeepStrictEqual(autoscalerSettings(cluster), settings) &&
      leftovers(cluster).length === 0,
    outsiders: [
      () => cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.reverse()),
      () => cluster.edit((spec) => (spec.enableNetworkPolicy = !spec.enableNetworkPolicy)),
    ],
  };
}
