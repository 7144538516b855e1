import { PATCH, version } from '../../support/world.js';
import { combinedOnIbm, combinedOnRke2 } from './combined.js';
import { hosted } from './hosted.js';
import { imageSwap } from './image-swap.js';
import { makeAwkward } from './in-place.js';
import { largeCluster } from './large-cluster.js';
import { AGE_MS, recycleIbm, recycleRke2 } from './recycle.js';
import { spareWorkers } from './spare-workers.js';
import { addAwkwardPods } from './workloads.js';

const NEW_IMAGE = '/dc1/vm/ubuntu-24.04';

const IKS = {
  master: '1.33.12_1561',
  workers: '1.33.11_1558',
  minors: ['1.33', '1.34', '1.35'],
  fixPack: '1.33.13_1570',
};
const ROKS = {
  master: '4.20.23_1551_openshift',
  workers: '4.20.23_1550_openshift',
  minors: ['4.20', '4.21', '4.22'],
  fixPack: '4.20.25_1560_openshift',
};

function ibm(
  { sim },
  dice,
  { name, isAlone },
  provider,
  { master, workers, minors: [own, next, last], fixPack } = IKS,
) {
  const isVpc = provider === 'vpc-gen2';
  const isBareMetal = isVpc && master === ROKS.master && dice.chance(0.4);
  const pools = ['default', 'edge']
    .slice(0, dice.upTo(2))
    .map((pool) => ({ name: pool, zones: ['z1', 'z2'], flavor: isBareMetal ? 'bx2d.metal.96x384' : 'bx2.4x16' }));
  const iks = sim.ibm.add({ name, provider, master, workers, pools });
  Object.assign(iks, {
    overlap: dice.chance(0.3),
    lagMs: dice.pick([0, 15_000, 50_000]),
    masterUpdateMs: 300_000,
    zonesCountAttached: dice.chance(0.5),
    notice: dice.pick([undefined, 'The master is approaching its allotted memory resource limit (93%).']),
    caRotation: dice.pick(['', 'CA certificate rotation complete.']),
  });
  if (iks.operators) Object.assign(iks.operators, { lagMs: dice.pick([0, 90_000]), updateMs: 240_000 });
  if (isVpc && !isBareMetal && dice.chance(0.1)) iks.workerFates.push(dice.pick(['provision_failed', 'deploy_failed']));
  if (dice.chance(0.1)) iks.masterFates.push(dice.pick(['update_failed', 'update_cancelled', 'rolled_back']));
  // On a minor that IBM has dropped every worker reads `unsupported`, and only the next minor can be asked for.
  const isUnsupported = isAlone && dice.chance(0.15);
  const release = iks.releases.get(own);
  if (isUnsupported) iks.releases.delete(own);
  addAwkwardPods(iks.kube, dice);
  return {
    kube: iks.kube,
    inPlace: !isVpc || isBareMetal,
    intents: (isUnsupported ? [version(next)] : [PATCH, version(next), version(last)]).map((change) => ({ change })),
    matches: ({ change }) =>
      iks.liveWorkers.every(({ actual, desired }) =>
        change.version ? (actual || desired).startsWith(change.version) : actual !== workers,
      ),
    mend(code) {
      const failed = iks.workers.filter(({ state }) => state.endsWith('_failed'));
      if (code === 'NODE_OUT') failed.forEach((worker) => iks.heal(worker));
      if (code === 'NODE_OUT' || code === 'NODE_FAILED') return failed.length > 0;
      const hasFailed = iks.master.status.startsWith('Version update');
      if (code === 'CONTROL_PLANE_BUSY') iks.updateMaster(iks.master.version);
      return code.startsWith('CONTROL_PLANE') && hasFailed;
    },
    outsiders: [
      () => isVpc && iks.newestWorker() && iks.addWorker(iks.pools[0], 'z1'),
      () => (release.worker = fixPack),
      () => sim.ibm.iam.expireTokens(),
    ],
  };
}

function rke2({ sim }, dice, { name }, intent, shows, { reverts = true } = {}) {
  sim.rancher.capiVersion = dice.pick(['v1beta1', 'v1beta2']);
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 2 },
  ];
  const cluster = sim.rancher.add({ name, pools, images: [NEW_IMAGE] });
  addAwkwardPods(cluster.kube, dice);
  return {
    kube: cluster.kube,
    inPlace: true,
    reverts,
    intents: [intent],
    matches: () =>
      cluster
        .machines(intent.pools?.[0])
        // A worker that was added late may not have joined yet, and gets the change with its first plan.
        .filter(({ status }) => status.nodeRef)
        .every(({ metadata }) => shows(cluster.kube.nodes.get(metadata.name), cluster)),
    outsiders: [
      () => cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.reverse()),
      () => cluster.edit((spec) => (spec.enableNetworkPolicy = !spec.enableNetworkPolicy)),
      ...makeAwkward(cluster, dice),
    ],
  };
}

/** The place of a cluster that has the world to itself. Only such a one may be large, or have its minor dropped by IBM. */
export const ALONE = { name: 'subject', isAlone: true };

const work = (change) => ({ change, pools: ['work'] });

/**
 * What a seed can pick. `build` makes the cluster and returns its intents, whether the nodes really match one, what
 * others may do to it meanwhile, and `mend`: whether a halt is true, after doing what a person would do about it.
 * `mostOut` is how many nodes its intents allow out at once, if that is more than one. `judge` checks promises of its own, given the
 * holds that stand in the end. `takesMs` is how far `build` moves the clock.
 */
export const scenarios = [
  { name: 'iks-vpc', build: (world, dice, place) => ibm(world, dice, place, 'vpc-gen2') },
  { name: 'iks-spares', build: spareWorkers },
  { name: 'iks-classic', build: (world, dice, place) => ibm(world, dice, place, 'classic') },
  {
    name: 'roks',
    build: (world, dice, place) => ibm(world, dice, place, dice.pick(['vpc-gen2', 'vpc-gen2', 'classic']), ROKS),
  },
  { name: 'large-cluster', build: largeCluster },
  { name: 'rke2-image', build: imageSwap },
  {
    name: 'rke2-kubelet-args',
    build: (world, dice, place) =>
      rke2(world, dice, place, work({ type: 'kubelet-args', set: ['max-pods=200'] }), ({ metadata }, { planner }) =>
        planner.kubeletArgs(metadata.name).includes('max-pods=200'),
      ),
  },
  {
    name: 'rke2-node-metadata',
    build: (world, dice, place) =>
      rke2(
        world,
        dice,
        place,
        work({ type: 'node-metadata', labels: { set: { tier: 'web' } } }),
        ({ metadata }) => metadata.labels.tier === 'web',
      ),
  },
  {
    name: 'rke2-version',
    build: (world, dice, place) =>
      rke2(
        world,
        dice,
        place,
        { change: version('1.34') },
        ({ nodeInfo }) => nodeInfo.kubeletVersion.startsWith('v1.34.'),
        {
          reverts: false,
        },
      ),
  },
  {
    name: 'ibm-recycle',
    takesMs: AGE_MS,
    build: (world, dice, place) =>
      recycleIbm(world, ibm(world, dice, place, dice.pick(['vpc-gen2', 'classic']), dice.pick([IKS, ROKS]))),
  },
  { name: 'rke2-recycle', takesMs: AGE_MS, build: recycleRke2 },
  { name: 'hosted', build: hosted },
  {
    name: 'iks-combined',
    build: (world, dice, place) => combinedOnIbm(world, ibm(world, dice, place, dice.pick(['vpc-gen2', 'classic']))),
  },
  { name: 'rke2-combined', build: combinedOnRke2 },
];
