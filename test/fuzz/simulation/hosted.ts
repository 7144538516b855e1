import { SECOND_AMI } from '../../../src/simulator/rancher/hosted/spec.js';
import { version } from '../../support/world.js';

const CHANGES = {
  'stock-ami': version('1.34'),
  'custom-ami': { type: 'image', image: SECOND_AMI },
  'user-template': { type: 'image', launchTemplateVersion: 2 },
};

/** The scenario of an EKS, AKS or GKE cluster. */
export function hosted({ sim }, dice, { name }) {
  const provider = dice.pick(['eks', 'eks', 'aks', 'gke']);
  const kind = provider === 'eks' ? dice.pick(Object.keys(CHANGES)) : 'stock-ami';
  const groups = [
    { name: 'first', kind, size: 1 },
    { name: 'second', kind, size: 1, autoscaled: provider === 'aks' },
    { name: 'other', size: 1, autoscaled: true },
  ];
  const [imported, minorOnly] = [dice.chance(0.5), provider === 'aks' && dice.chance(0.5)];
  const cluster = sim.rancher.hosted.add({ name, provider, imported, minorOnly, groups });
  const { cloud } = cluster;
  const throttle = () => (cluster.refreshesToFail = dice.upTo(2));
  if (provider === 'gke') cloud.showsTargetEarly = dice.chance(0.5);
  if (provider === 'aks' && dice.chance(0.3)) cloud.group('second').resize(0);
  if (provider !== 'eks' && dice.chance(0.5)) {
    // Only a refresh that worked shows this pool, and a list without it deletes it.
    cloud.create({ name: 'unseen', size: 0 });
    throttle();
  }
  const chosen = () => ['first', 'second'].flatMap((group) => cloud.group(group).nodes);
  const before = chosen().map(({ metadata }) => metadata.uid);
  // A GKE cluster that Rancher created lists its sizes between rolls, so a resize falls under the race that cannot be closed.
  const mayResize = provider !== 'gke' || imported;
  return {
    kube: cloud.kube,
    inPlace: true,
    intents: [{ change: CHANGES[kind], pools: ['first', 'second'], accept: ['UNMANAGED_NODE_GROUPS'] }],
    matches: () => chosen().every(({ metadata }) => !before.includes(metadata.uid)),
    outsiders: [() => mayResize && cloud.group('other').resize(cloud.group('other').size + 1), throttle],
  };
}
