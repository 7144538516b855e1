import { PATCH, version } from '../../support/world.js';
import { makeAwkward } from './in-place.js';
import { addAwkwardPods } from './workloads.js';

const NEW_IMAGE = '/dc1/vm/ubuntu-24.04';
const [OLD_SYSTEM, NEW_SYSTEM] = ['UBUNTU_22_64', 'UBUNTU_24_64'];

const IMAGE = { type: 'image', image: NEW_IMAGE };
const FLAGS = { type: 'kubelet-args', set: ['max-pods=200'] };
const LABELS = { type: 'node-metadata', labels: { set: { tier: 'web' } } };
const RECYCLE = { type: 'recycle', olderThan: '0s' };
const VERSION = version('1.34');

/** Adds an operating system to each intent of an IKS scenario. */
export function combinedOnIbm({ sim }, subject) {
  const iks = sim.ibm.cluster(subject.kube.name);
  for (const one of [...iks.pools, ...iks.workers]) one.operatingSystem = OLD_SYSTEM;
  const system = { type: 'image', image: NEW_SYSTEM };
  return {
    ...subject,
    intents: subject.intents.map(({ change }) => ({
      change: { type: 'combined', changes: change === PATCH ? [system, PATCH] : [change, system, PATCH] },
    })),
    matches: ({ change }) =>
      subject.matches({ change: change.changes[0] }) &&
      iks.liveWorkers.every(({ operatingSystem }) => operatingSystem === NEW_SYSTEM),
  };
}

/** Several changes on RKE2: through the planner, on new machines, or one after the other. */
export function combinedOnRke2({ sim }, dice, { name }) {
  sim.rancher.capiVersion = dice.pick(['v1beta1', 'v1beta2']);
  const pools = [
    { name: 'control', roles: ['etcd', 'control-plane'] },
    { name: 'work', size: 2 },
  ];
  const cluster = sim.rancher.add({ name, pools, images: [NEW_IMAGE] });
  addAwkwardPods(cluster.kube, dice);
  const changes = dice.pick([
    [IMAGE, FLAGS],
    [IMAGE, FLAGS],
    [VERSION, FLAGS, LABELS],
    [FLAGS, LABELS],
    [VERSION, IMAGE, FLAGS],
    [LABELS, IMAGE],
    [RECYCLE, FLAGS],
    [RECYCLE, IMAGE, LABELS],
  ]);
  const replaces = changes.includes(IMAGE) || changes.includes(RECYCLE);
  const old = cluster.machines().map(({ metadata }) => metadata.name);
  const shows = new Map([
    [IMAGE, (machine) => cluster.lifecycle.imageOf(machine) === NEW_IMAGE],
    [RECYCLE, ({ metadata }) => !old.includes(metadata.name)],
    [FLAGS, ({ metadata }) => cluster.planner.kubeletArgs(metadata.name).includes('max-pods=200')],
    [LABELS, (_machine, node) => node.metadata.labels.tier === 'web'],
    [VERSION, (_machine, node) => node.nodeInfo.kubeletVersion.startsWith('v1.34.')],
  ]);
  return {
    kube: cluster.kube,
    inPlace: true,
    phases: replaces && (changes.includes(VERSION) || changes.includes(LABELS)) ? 2 : 1,
    reverts: true,
    intents: [{ change: { type: 'combined', changes } }],
    matches: () =>
      cluster
        .machines()
        // A worker that was added late may not have joined yet, and gets the change with its first plan.
        .filter(({ status }) => status.nodeRef)
        .every((machine) =>
          changes.every((part) => shows.get(part)(machine, cluster.kube.nodes.get(machine.metadata.name))),
        ),
    outsiders: [
      () => cluster.edit(({ rkeConfig }) => rkeConfig.machinePools.reverse()),
      () => cluster.edit((spec) => (spec.enableNetworkPolicy = !spec.enableNetworkPolicy)),
      // A parked pool does not scale.
      ...(replaces ? [] : makeAwkward(cluster, dice)),
    ],
  };
}
