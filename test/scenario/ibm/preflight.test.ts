import { describe, expect, it } from '@jest/globals';
import { parseQuantity } from '../../../src/kubernetes/quantity.js';
import { badGateway } from '../../../src/simulator/simulator.js';
import { traitsOf } from '../../../src/providers/catalog.js';
import { preflight } from '../../../src/upgrades/planning/preflight/preflight.js';
import { PATCH, version, World } from '../../support/world.js';

const cluster = 'iks-vpc';
const intent = { cluster, change: version('1.34') };
const verdicts = (findings) => findings.map(({ severity, code }) => `${severity} ${code}`);
const metric = (release) =>
  `apiserver_requested_deprecated_apis{group="batch",removed_release="${release}",resource="cronjobs",subresource="",version="v1beta1"} 1\n`;

function setUp() {
  const world = new World();
  const iks = world.sim.ibm.cluster(cluster);
  const found = async (fields) => verdicts((await world.plan({ ...intent, ...fields })).findings);
  return { world, iks, kube: iks.kube, first: iks.workers[0], found };
}

/** Each row gives a finding, what its message must name, and how to make a cluster cause it. */
const TROUBLES = [
  [
    'blocker ADDON_INCOMPATIBLE',
    'istio 1.23',
    ({ iks }) => iks.addons.push({ name: 'istio', version: '1.23', supportedKubeRange: '>=1.30.0 <1.34.0' }),
  ],
  ['warning SUPPORT_ENDING', '2027-01-31', ({ iks }) => (iks.releases.get('1.34').endOfService = '2027-01-31')],
  ['warning OPERATING_SYSTEM_CHANGES', 'UBUNTU_22_64', ({ iks }) => (iks.pools[0].operatingSystem = 'UBUNTU_22_64')],
  ['warning AUTOSCALED_POOL', '"edge"', ({ iks }) => (iks.pools[1].autoscale = true)],
  ['warning CONTROL_PLANE_BUSY', 'in progress', ({ iks }) => (iks.master.status = 'Version update in progress.')],
  ['warning NODE_NOT_READY', '-default-', ({ first }) => (first.health = 'critical')],
  ['warning NODE_CORDONED', '-default-', ({ kube, first }) => kube.cordonByHand(first.ip)],
  [
    'warning BUDGET_ALLOWS_NO_EVICTION',
    'default/ledger',
    ({ kube }) => kube.deploy({ name: 'ledger', replicas: 2, budget: { minAvailable: 2 } }),
  ],
  ['warning SINGLETON_GAP', 'default/solo', ({ kube }) => kube.deploy({ name: 'solo', replicas: 1 })],
  [
    'blocker UNMANAGED_PODS',
    'default/debug-',
    ({ kube }) => kube.deploy({ name: 'debug', owner: 'none', replicas: 1 }),
  ],
  ['warning EMPTY_DIR_LOST', 'default/cache-', ({ kube }) => kube.deploy({ name: 'cache', emptyDir: true })],
  ['warning NOT_ENOUGH_ROOM', 'default/big-', ({ kube }) => kube.deploy({ name: 'big', requests: { memory: '8Gi' } })],
  [
    'blocker STORAGE_NEEDS_HOOK',
    'Portworx',
    ({ kube }) => kube.deploy({ name: 'px', owner: 'DaemonSet', image: 'portworx/oci-monitor:3' }),
  ],
  [
    'blocker STORAGE_NEEDS_HOOK',
    'Data Foundation',
    ({ kube }) => kube.deploy({ name: 'rook-ceph-osd', namespace: 'openshift-storage' }),
  ],
  ['warning REMOVED_API_IN_USE', 'batch/v1beta1 cronjobs', ({ kube }) => (kube.metrics = metric('1.34'))],
  ['blocker MISSING_RIGHTS', 'create pods/eviction', ({ kube }) => kube.denied.add('create pods/eviction')],
];

function troubled() {
  const parts = setUp();
  for (const [, , cause] of TROUBLES) cause(parts);
  return parts;
}

describe('the preflight', () => {
  it.each([
    ['iks-vpc', '1.36', 'UBUNTU_22_64'],
    ['iks-classic', '1.36', 'UBUNTU_22_64'],
    ['roks-vpc', '4.22', undefined],
  ])('finds nothing in a healthy %s', async (name, wanted, image) => {
    for (const change of [PATCH, version(wanted), ...(image ? [{ type: 'image', image }] : [])]) {
      const { steps, findings } = await new World().plan({ cluster: name, change });
      expect({ hasSteps: steps.length > 0, findings }).toEqual({ hasSteps: true, findings: [] });
    }
  });

  it.each(TROUBLES)('reports %s, naming %s', async (verdict, named, cause) => {
    const parts = setUp();
    cause(parts);
    const { findings } = await parts.world.plan(intent);
    expect(verdicts(findings)).toEqual([verdict]);
    expect(findings[0]).toMatchObject({ message: expect.stringContaining(named), hint: expect.stringMatching(/\w/) });
  });

  it('reports them all at once, and writes nothing', async () => {
    const { world, found } = troubled();
    expect((await found()).sort()).toEqual(TROUBLES.map(([verdict]) => verdict).sort());
    expect(world.record.writes).toEqual([]);
  });

  it('is silent about what the plan does not meet', async () => {
    const { iks, kube, first, found } = setUp();
    kube.deploy({
      name: 'debug',
      owner: 'none',
      replicas: 1,
      on: [first.ip],
      emptyDir: true,
      budget: { minAvailable: 1 },
    });
    kube.metrics = metric('1.35') + metric('');
    iks.addons.push(
      { name: 'a', supportedKubeRange: '>=1.33.0 <1.35.0' },
      { name: 'b', supportedKubeRange: 'any' },
      { name: 'c' },
    );
    expect(await found({ pools: ['edge'] })).toEqual([]);
    expect(await found({ change: { ...version('1.34'), scope: 'control-plane' } })).toEqual([]);
  });

  it('blocks a pool of one until that is accepted', async () => {
    const { world, found } = setUp();
    const pools = [
      { name: 'default', zones: ['a', 'b'] },
      { name: 'gpu', zones: ['a'] },
    ];
    world.sim.ibm.add({ name: 'small', master: '1.33.12_1561', workers: '1.33.11_1558', pools });
    expect(await found({ cluster: 'small' })).toEqual(['blocker SINGLE_NODE_POOL']);
    expect(await found({ cluster: 'small', accept: ['SINGLE_NODE_POOL'] })).toEqual(['warning SINGLE_NODE_POOL']);
    expect(await found({ cluster: 'small', pools: ['default'] })).toEqual([]);
  });

  it('takes a pool of two for no pool of one while a worker is being replaced', async () => {
    const { iks, found } = setUp();
    iks.removeWorker(iks.workers.at(-1));
    expect(await found({ pools: ['edge'] })).not.toContain('blocker SINGLE_NODE_POOL');
  });

  it('lets an unsupported cluster go up one minor, but replaces no worker on it', async () => {
    const { iks, found } = setUp();
    iks.releases.delete('1.33');
    expect(await found()).toEqual([]);
    expect(await found({ change: PATCH })).toEqual(['warning STATE_UNKNOWN', 'warning UNSUPPORTED_VERSION']);
    expect(await found({ change: { type: 'image', image: 'UBUNTU_22_64' } })).toEqual(['blocker UNSUPPORTED_VERSION']);
  });

  it('finds no way up from two minors below the oldest supported one', async () => {
    const { world, found } = setUp();
    const pools = [{ name: 'default', zones: ['a', 'b'] }];
    world.sim.ibm.add({ name: 'ancient', master: '1.31.9_1500', workers: '1.31.9_1500', pools });
    expect(await found({ cluster: 'ancient', change: version('1.33') })).toEqual(['blocker UNSUPPORTED_VERSION']);
  });

  it('leaves storage to a hook that covers the cluster', async () => {
    const { world, kube, found } = setUp();
    kube.deploy({ name: 'portworx', owner: 'DaemonSet' });
    world.core.hooks.hooksOf = () => [{ name: 'storage' }];
    expect(await found()).toEqual([]);
  });

  it('counts no room on a node whose taint the pod does not tolerate', async () => {
    const { iks, kube, found } = setUp();
    for (const { ip } of iks.workers.slice(1)) kube.nodes.get(ip).spec.taints = [{ key: 'gpu', effect: 'NoSchedule' }];
    for (const pool of iks.pools) pool.taints = { gpu: ':NoSchedule' };
    expect(await found()).toEqual(['warning NOT_ENOUGH_ROOM']);
  });

  it('says which optional reads failed, and blocks nothing', async () => {
    const { world, found } = setUp();
    world.sim.fault = ({ path }, serve) => (/(addons|metrics|reviews|budgets)$/.test(path) ? badGateway() : serve());
    expect(await found()).toEqual(Array(4).fill('warning CHECK_SKIPPED'));
  });

  it('reads the add-ons for the plan alone', async () => {
    const { world } = setUp();
    const paths = [];
    world.sim.fault = ({ path }, serve) => (paths.push(path), serve());
    await world.submit(intent);
    await world.runFor('1m');
    expect(paths.filter((path) => path.endsWith('/addons'))).toHaveLength(1);
  });
});

describe('the preflight of other providers', () => {
  it.each(['rke2-vsphere', 'rke2-ec2', 'aks-managed', 'gke-managed'])('finds nothing in a healthy %s', async (name) => {
    const world = new World();
    const proposals = [];
    world.core.rules.add({ name: 'policy', check: (proposal) => (proposals.push(proposal), []) });
    const { steps } = await world.plan({ cluster: name, change: version('1.34') });
    expect({ hasSteps: steps.length > 0, findings: await preflight(proposals[0]) }).toEqual({
      hasSteps: true,
      findings: [],
    });
  });

  async function review(kind, fields) {
    const { world } = troubled();
    const ref = await world.core.clusters.resolve(cluster, { role: 'admin' });
    const observation = await world.core.clusters.providerOf(ref).observe(ref, { purpose: 'plan' });
    observation.view.pools[0].size = 1;
    const steps = [{ kind, pool: 'default' }];
    const provider = kind === 'group' ? 'eks' : 'rke2';
    const traits = traitsOf({ provider }, (fields?.intent ?? intent).change.type);
    return preflight({ intent, cluster: { ...ref, provider }, traits, observation, steps, drain: 'evict', ...fields });
  }
  const DRAINING = /PODS|BUDGET|ROOM|STORAGE|EMPTY_DIR|RIGHTS/;

  it('says nothing of drains where nothing is drained', async () => {
    const found = verdicts(await review('node', { drain: 'none' }));
    expect({ aboutDraining: found.filter((verdict) => DRAINING.test(verdict)), findings: found.length }).toEqual({
      aboutDraining: [],
      findings: 4,
    });
  });

  it('only warns about a hosted group', async () => {
    const found = verdicts(await review('group'));
    expect(found).toContain('warning UNMANAGED_PODS');
    expect(found.filter((verdict) => verdict.startsWith('blocker'))).toEqual([]);
  });

  it('counts on the spare machine of an image swap', async () => {
    const found = verdicts(await review('node', { intent: { change: { type: 'image', image: 'x' } } }));
    expect(found).toContain('blocker UNMANAGED_PODS');
    expect(found.filter((verdict) => /SINGLE_NODE_POOL|ROOM/.test(verdict))).toEqual([]);
  });
});

it.each([
  ['250m', 250],
  ['2', 2000],
  ['1.5Ki', 1_536_000],
  ['1e3', 1_000_000],
  ['1M', 1e9],
  ['much', undefined],
])('reads the quantity %s', (text, thousandths) => {
  expect(parseQuantity(text)).toBe(thousandths);
});
