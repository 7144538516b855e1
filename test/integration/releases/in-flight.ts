// What the script that makes the fixtures and the test that opens them have to agree on.
import { SECOND_AMI } from '../../../src/simulator/rancher/hosted/spec.js';
import { Simulator } from '../../../src/simulator/simulator.js';
import { ORIGIN, START, version } from '../../support/world.js';

export const NEW_IMAGE = '/dc1/vm/ubuntu-24.04';

export const FILES = {
  dump: new URL('0.1.0-in-flight.sql.gz', import.meta.url),
  dataDirectory: new URL('0.1.0-in-flight.tar.br', import.meta.url),
  /** The requests that changed something at the provider, and the text of the tokens. */
  outside: new URL('0.1.0-in-flight.json.gz', import.meta.url),
};

const rke2 =
  (fields) =>
  ({ rancher }, name) =>
    rancher.add({
      name,
      pools: [
        { name: 'control', roles: ['etcd', 'control-plane'] },
        { name: 'work', size: 2, fields },
      ],
    });
const importedEks =
  (kind) =>
  ({ rancher }, name) =>
    rancher.hosted.add({ name, provider: 'eks', imported: true, groups: [{ name: 'work', kind }] });
const work = (change, accept) => ({ change, pools: ['work'], accept });
const UNMANAGED = ['UNMANAGED_NODE_GROUPS'];

/** One upgrade for each cluster. The release left it once it had placed `holds` and disrupted `disrupted` nodes. */
export const UPGRADES = {
  parked: { add: rke2(), intent: work({ type: 'image', image: NEW_IMAGE }), holds: ['pool/work/parked'], disrupted: 0 },
  image: {
    add: rke2({ rollingUpdate: { maxSurge: 2, maxUnavailable: 1 } }),
    intent: work({ type: 'image', image: NEW_IMAGE }),
    holds: ['pool/work/parked', 'pool/work/surge', 'pool/work/image'],
    disrupted: 1,
  },
  flags: {
    add: rke2(),
    intent: work({ type: 'kubelet-args', set: ['max-pods=200'] }),
    holds: ['kubelet-args'],
    disrupted: 1,
  },
  labels: {
    add: rke2(),
    intent: work({ type: 'node-metadata', labels: { set: { tier: 'web' } } }),
    holds: ['planner: labels and taints'],
    disrupted: 1,
  },
  version: { add: rke2(), intent: { change: version('1.34') }, holds: ['planner: version'], disrupted: 2 },
  'eks-image': {
    add: importedEks('custom-ami'),
    intent: work({ type: 'image', image: SECOND_AMI }, UNMANAGED),
    holds: ['node-group-list'],
    disrupted: 1,
  },
  'eks-version': {
    add: importedEks('stock-ami'),
    intent: work(version('1.34'), UNMANAGED),
    holds: ['kubernetes-version'],
    disrupted: 0,
  },
};

/** Gives a world, of this version or of the release, a store and today's simulator with the clusters as they began. */
export function connect(world, store) {
  const sim = new Simulator({ now: START });
  const clusters = Object.fromEntries(Object.entries(UPGRADES).map(([name, { add }]) => [name, add(sim, name)]));
  Object.assign(world, { store, sim, record: sim.record, env: sim.variables(ORIGIN) }).restart();
  return clusters;
}
