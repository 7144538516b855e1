import { isDeepStrictEqual } from 'node:util';
import { renderPodSecurity } from '../../../src/simulator/rancher/pod-security.js';
import { AUTOSCALERS, autoscalerSettings } from '../../support/rke2.js';
import { addAwkwardPods } from './workloads.js';

const NEW_IMAGE = '/dc1/vm/ubuntu-24.04';
export const SPLIT = [
  { name: 'control', roles: ['etcd', 'control-plane'] },
  { name: 'work', size: 2 },
];
export const ALL_ROLES = [{ name: 'all', size: 3, roles: ['etcd', 'control-plane', 'worker'] }];

/** An image swap on RKE2: often on three nodes with every role, and now and then with one of the chosen nodes dead. */
export function imageSwap({ sim }, dice, { name }) {
  const site = sim.rancher;
  site.capiVersion = dice.pick(['v1beta1', 'v1beta2']);
  const shape = dice.pick([
    { pools: SPLIT, chosen: ['work'], mortal: 'work' },
    { pools: SPLIT, mortal: 'work' },
    { pools: ALL_ROLES, mortal: 'all' },
    { pools: ALL_ROLES, mortal: 'all' },
  ]);
  const fields = dice.chance(0.3) ? { rollingUpdate: { maxSurge: 2, maxUnavailable: 1 } } : {};
  Object.assign(fields, dice.pick([{}, {}, ...Object.values(AUTOSCALERS)]));
  const pools = shape.pools.map((pool) => ({ ...pool, fields: structuredClone(fields) }));
  const cluster = site.add({ name, pools, images: [NEW_IMAGE] });
  const { kube } = cluster;
  cluster.keepsEmptySets = dice.chance(0.5);
  if (dice.chance(0.3)) {
    site.podSecurityTemplates.set('strict', 'enforce: baseline');
    cluster.edit((spec) => {
      spec.defaultPodSecurityAdmissionConfigurationTemplateName = 'strict';
      renderPodSecurity(site.podSecurityTemplates)(cluster.object);
    });
  }
  addAwkwardPods(kube, dice);
  const dead = dice.chance(0.3) ? dice.pick(cluster.machines(shape.mortal)).metadata.name : undefined;
  if (dead) kube.change(dead, { ready: false });
  // Rancher has noticed by the time that anybody submits.
  cluster.planner.reconcile();
  const settings = autoscalerSettings(cluster);

  return {
    kube,
    inPlace: false,
    reverts: true,
    intents: [{ change: { type: 'image', image: NEW_IMAGE }, pools: shape.chosen }],
    matches: () =>
      isDeepStrictEqual(autoscalerSettings(cluster), settings) &&
      cluster
        .machines(shape.chosen?.[0])
        .every(
          (machine) => kube.nodes.get(machine.metadata.name)?.ready && cluster.lifecycle.imageOf(machine) === NEW_IMAGE,
        ),
    // A revert does not replace the dead node, so it has to wait for it.
    mend(code) {
      const isTrue = code === 'NODE_OUT' && kube.nodes.get(dead)?.ready === false;
      if (isTrue) kube.change(dead, { ready: true });
      return isTrue;
    },
    outsiders: [
      () => cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.reverse()),
      () => cluster.edit((spec) => (spec.enableNetworkPolicy = !spec.enableNetworkPolicy)),
    ],
  };
}
