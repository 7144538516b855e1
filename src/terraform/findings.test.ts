import { readdirSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import {
  classicCluster,
  classicPool,
  offline,
  planOf,
  PLANS,
  realPlan,
  vpcCluster,
  vpcPool,
} from '../../test/support/terraform.js';

const saying = expect.stringContaining;
const rolls = (pools, words, intent) => ({
  code: 'TF_ROLLS_NODES',
  severity: 'blocker',
  pools,
  message: saying(words),
  ...(intent && { intent }),
});
const deletes = (pools, words) => ({ code: 'TF_DELETES_POOL', severity: 'blocker', pools, message: saying(words) });
const ALL = ['control', 'workers'];
const IMAGE = { type: 'image', image: '/dc1/vm/ubuntu-24.04' };
const AMI = { type: 'image', image: 'ami-0bbbbbbbbbbbbbbbb' };
const version = (text) => ({ type: 'kubernetes-version', version: text });
const changeOf = (plan, type) => plan.resource_changes.findLast((change) => change.type === type).change;

describe("plans of OpenTofu with Rancher's provider", () => {
  it.each([
    'unchanged',
    'created',
    'harmless',
    'moved',
    'cluster-ignored',
    'image-ignored',
    'config-renamed',
    'eks-harmless',
    'eks-no-groups',
    'eks-import',
    'aks-control-plane',
  ])('finds nothing in %s', (name) => {
    expect(offline(name)).toEqual([]);
  });

  it.each(
    Object.entries({
      renamed: [deletes(ALL, 'is destroyed')],
      'pool-removed': [deletes(['batch'], 'leaves batch out')],
      version: [rolls(ALL, 'would restart', { cluster: 'rke2-vsphere', change: version('v1.34.8+rke2r1') })],
      image: [rolls(['workers'], 'would replace', { change: IMAGE, pools: ['workers'] })],
      'config-replaced': [rolls(['workers'], 'clone_from', { change: IMAGE, pools: ['workers'] })],
      'config-shared': [rolls(['pool1', 'pool2'], 'ami', { change: AMI, pools: ['pool1', 'pool2'] })],
      'config-new': [rolls(['pool2'], 'ami', { change: AMI, pools: ['pool2'] })],
      'config-fields': [rolls(['control'], 'changes password.'), rolls(['workers'], 'cpu_count and password')],
      flags: [rolls(ALL, 'max-pods', { change: { type: 'kubelet-args', set: ['max-pods=200'] } })],
      'flags-back': [rolls(ALL, 'max-pods', { change: { type: 'kubelet-args', remove: ['max-pods'] } })],
      'flags-of-pool': [rolls(['workers'], 'max-pods', { pools: ['workers'] })],
      'flags-as-string': [{ code: 'TF_KUBELET_ARG_NOT_A_LIST', severity: 'blocker' }, rolls(ALL, 'max-pods')],
      settings: [rolls(ALL, 'registries'), rolls(ALL, 'changes token in the node config')],
      labels: [
        rolls(['workers'], 'label tier', { change: { labels: { set: { tier: 'web' } } } }),
        rolls(['workers'], 'taint web:NoSchedule', { change: { taints: { set: ['web=only:NoSchedule'] } } }),
      ],
      'eks-group-removed': [deletes(['general'], 'cluster eks-managed')],
      'eks-version': [rolls(['general'], 'EKS would replace', { change: version('1.34'), pools: ['general'] })],
      'eks-ami': [rolls(['custom'], 'image_id', { change: AMI })],
      'eks-instance-type': [rolls(['general'], 'instance_type')],
      'eks-template': [rolls(['general'], 'from 1 to 2', { change: { launchTemplateVersion: 2 } })],
      'eks-first-group': [{ code: 'TF_DELETES_POOL', severity: 'warning' }],
      'aks-version': [rolls(['system', 'general'], 'AKS would', { change: version('1.34.2') })],
      'aks-shifted': [
        deletes(['batch'], 'leaves batch out'),
        { code: 'TF_SHIFTS_POOLS', severity: 'blocker', pools: ['general'], message: saying('taints of batch') },
      ],
      'gke-version': [rolls(['general', 'batch'], 'GKE would', { change: version('1.34.2-gke.1100') })],
      'gke-image': [rolls(['batch'], 'image_type')],
    }),
  )('says what %s would do', (name, expected) => {
    expect(offline(name)).toMatchObject(expected);
  });

  it('names the address, the cluster, the pool and the line that ignores the change', () => {
    const address = 'module.cluster["rke2-vsphere"].rancher2_machine_config_v2.pool["workers"]';
    expect(offline('image')).toMatchObject([
      {
        address,
        message: saying('pool workers in cluster rke2-vsphere'),
        hint: saying('ignore_changes = [vsphere_config[0].clone_from]'),
      },
    ]);
  });

  it.each([
    'unknown-version',
    'unknown-image',
    'unknown-global',
    'unknown-labels',
    'unknown-pool',
    'eks-unknown-version',
  ])('only warns of %s', (name) => {
    expect(offline(name)).toMatchObject([{ severity: 'warning', message: saying('not known yet') }]);
  });

  it('prints no secret from any plan', () => {
    const findings = readdirSync(PLANS).flatMap((file) => offline(file.replace('.json', '')));
    expect(JSON.stringify(realPlan('settings'))).toContain('made-up-secret');
    expect(JSON.stringify(findings)).not.toContain('made-up-secret');
  });

  it.each(['image-sensitive', 'version-back'])('blocks %s and gives no intent', (name) => {
    expect(offline(name).map(({ severity, intent }) => ({ severity, intent }))).toEqual([{ severity: 'blocker' }]);
  });

  it('shows an accepted blocker as a warning, and leaves the others', () => {
    expect(offline('aks-shifted', ['TF_DELETES_POOL'])).toMatchObject([
      { severity: 'warning' },
      { severity: 'blocker' },
    ]);
  });

  it('finds the labels that an older provider passes on by position', () => {
    const plan = realPlan('pool-removed');
    changeOf(plan, 'rancher2_cluster_v2').after.rke_config[0].machine_pools[1].machine_labels = { tier: 'batch' };
    expect(offline(plan)).toMatchObject([{ code: 'TF_DELETES_POOL' }, { code: 'TF_SHIFTS_POOLS', pools: ['workers'] }]);
  });

  it('finds kubelet-arg in the map of an older provider', () => {
    const plan = realPlan('flags');
    const [config] = changeOf(plan, 'rancher2_cluster_v2').after.rke_config;
    config.machine_selector_config[0].config = { 'kubelet-arg': 'max-pods=200' };
    expect(offline(plan)[0].code).toBe('TF_KUBELET_ARG_NOT_A_LIST');
  });

  it('finds the cluster of a machine config in the state of a plan made with -target', () => {
    const plan = realPlan('config-shared');
    const [{ change, ...cluster }] = plan.resource_changes.splice(0, 1);
    plan.prior_state = { values: { root_module: { resources: [{ ...cluster, values: change.before }] } } };
    expect(offline(plan)).toMatchObject([{ cluster: 'rke2-ec2', severity: 'blocker' }]);
  });

  it.each(['no-op', 'forget'])('finds nothing in a resource with the action %s', (action) => {
    const plan = realPlan('renamed');
    for (const { change } of plan.resource_changes) change.actions = [action];
    expect(offline(plan)).toEqual([]);
  });
});

describe("plans written from the schema of IBM's provider", () => {
  const ALL_WORKERS = { update_all_workers: true };
  const PATCH = { change: { type: 'patch' } };
  const IMPORT = { importing: { id: 'c0example' } };

  it.each(
    Object.entries({
      'an unrelated edit with update_all_workers on': vpcCluster({ tags: ['a'] }, ALL_WORKERS),
      'nulls that turn blank': vpcCluster({ patch_version: '', retry_patch_version: 0 }),
      'update_all_workers switched off': vpcCluster({ update_all_workers: false }, ALL_WORKERS),
      'another patch of the same minor': vpcCluster({ kube_version: '1.33.13' }, ALL_WORKERS),
      'an import': vpcCluster({ update_all_workers: false }, { update_all_workers: null }, IMPORT),
      'a resize and a new zone': vpcPool({ worker_count: 3, zones: [1, 2, 3].map((n) => ({ name: `eu-de-${n}` })) }),
      'a new pool': vpcPool({}, {}, { actions: ['create'], before: null }),
      'a pool that is orphaned': vpcPool(null, { orphan_on_delete: true }, { actions: ['delete'] }),
      "a system's other name": vpcPool({ operating_system: 'RHEL_9_64' }, { operating_system: 'REDHAT_9_64' }),
    }),
  )('finds nothing in %s', (_name, change) => {
    expect(offline(planOf(change))).toEqual([]);
  });

  it.each([
    [
      'a version for the master alone',
      vpcCluster({ kube_version: '1.34' }),
      { code: 'TF_LEAVES_WORKERS_BEHIND', severity: 'warning', intent: { change: version('1.34') } },
    ],
    [
      'a version for all workers',
      classicCluster({ kube_version: '1.34' }, ALL_WORKERS),
      rolls([], 'would reload', { cluster: 'iks-classic', change: version('1.34') }),
    ],
    ['update_all_workers switched on', vpcCluster(ALL_WORKERS), rolls([], 'would replace', PATCH)],
    ['an import with update_all_workers', vpcCluster(ALL_WORKERS, {}, IMPORT), rolls([], 'update_all_workers')],
    ['a new patch_version', vpcCluster({ patch_version: '12_1560' }), rolls([], 'patch_version', PATCH)],
    [
      'a removed patch_version',
      vpcCluster({ patch_version: null }, { patch_version: '1' }),
      rolls([], 'patch_version'),
    ],
    [
      'a retry that does not wait',
      vpcCluster({ retry_patch_version: 1, wait_for_worker_update: false }),
      rolls([], 'all at once', PATCH),
    ],
    [
      "a worker's version",
      classicCluster({ workers_info: [{ version: '1.33.12' }] }, { workers_info: [{ version: '1.33.11' }] }),
      rolls([], 'workers_info', PATCH),
    ],
    [
      'a new operating system',
      vpcPool({ operating_system: 'UBUNTU_22_64' }),
      { code: 'TF_LEAVES_WORKERS_BEHIND', intent: { pools: ['edge'], change: { image: 'UBUNTU_22_64' } } },
    ],
    [
      'a version that is not known',
      vpcCluster({ kube_version: undefined }, ALL_WORKERS, { after_unknown: { kube_version: true } }),
      { severity: 'warning', message: saying('not known yet') },
    ],
    [
      'a new flavor',
      vpcPool({ flavor: 'bx2.8x32' }, {}, { actions: ['create', 'delete'], replace_paths: [['flavor']] }),
      { ...deletes(['edge'], 'because flavor'), hint: saying('ignore_changes = [flavor]') },
    ],
    ['a removed zone', vpcPool({ zones: [{ name: 'eu-de-2' }] }), deletes(['edge'], 'zone eu-de-1')],
    ['a removed classic pool', classicPool(null, {}, { actions: ['delete'] }), deletes(['edge'], 'iks-classic')],
    ['a removed cluster', vpcCluster(null, {}, { actions: ['delete'] }), deletes([], 'cluster iks-vpc')],
  ])('says what %s would do', (_name, change, expected) => {
    expect(offline(planOf(change))).toMatchObject([expected]);
  });

  it('blocks a new operating system when the same plan updates the workers', () => {
    const plan = planOf(vpcCluster({ retry_patch_version: 1 }), vpcPool({ operating_system: 'UBUNTU_22_64' }));
    expect(offline(plan)).toMatchObject([rolls([], 'retry_patch_version'), rolls(['edge'], 'operating_system')]);
  });

  it("names a pool's cluster, which the pool knows only by id", () => {
    const pool = vpcPool(null, { cluster: 'c0example' }, { actions: ['delete'] });
    expect(offline(planOf(vpcCluster({}, {}, { actions: ['no-op'] }), pool))).toMatchObject([{ cluster: 'iks-vpc' }]);
  });
});
