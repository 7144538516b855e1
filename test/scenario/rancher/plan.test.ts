import { describe, expect, it } from '@jest/globals';
import { image, NEW, OLD, SERVER, shop, WORK } from '../../support/rke2.js';

const AMI = 'ami-0bbbbbbbbbbbbbbbb';
const work = (more) => ({
  pools: [
    { name: 'control', roles: SERVER },
    { name: 'work', size: 2, ...more },
  ],
});
const ALL = { cluster: 'shop', change: image() };

describe('the plan for an image', () => {
  it('has a step per node, servers first, names the Terraform attribute, and writes nothing', async () => {
    const { world, record } = shop({ pools: work().pools.toReversed() });
    const { steps, sourceChanges } = await world.plan(ALL);
    expect(steps).toMatchObject(
      ['control', 'work', 'work'].map((pool) => ({ kind: 'node', pool, from: OLD, to: NEW })),
    );
    expect(sourceChanges).toMatchObject(Array(2).fill({ attribute: 'vsphere_config.clone_from', from: OLD, to: NEW }));
    expect(record.writes).toEqual([]);
  });

  it.each([
    ['a custom cluster', { driver: 'custom' }, ALL, 'UNSUPPORTED_CHANGE', /Register machines/],
    ['an AMI for vSphere', {}, { ...ALL, change: image(AMI) }, 'WRONG_IMAGE', /template's name or path/],
    ['a template for EC2', { driver: 'Amazonec2' }, ALL, 'WRONG_IMAGE', /AMI in eu-west-1/],
    [
      'one AMI in two regions',
      { driver: 'Amazonec2', ...work({ configFields: { region: 'us-east-1' } }) },
      { ...ALL, change: image(AMI) },
      'MIXED_POOLS',
      /eu-west-1 \(control\); us-east-1 \(work\).*one intent for each/,
    ],
    ['Windows and Linux at once', work({ fields: { machineOS: 'windows' } }), ALL, 'MIXED_POOLS', /operating systems/],
    [
      'the creation type legacy',
      work({ configFields: { creationType: 'legacy' } }),
      WORK,
      'IMAGE_IGNORED',
      /template, vm or library/,
    ],
    [
      'a path for a content library',
      work({ configFields: { creationType: 'library', contentLibrary: 'golden' } }),
      WORK,
      'WRONG_IMAGE',
      /"golden"/,
    ],
    [
      'a launch template version',
      {},
      { ...ALL, change: { type: 'image', launchTemplateVersion: 2 } },
      'UNSUPPORTED_CHANGE',
      /as "image"/,
    ],
    ['drain: none', {}, { ...ALL, rollout: { drain: 'none' } }, 'DRAIN_REQUIRED', /Leave rollout.drain out/],
    ['a paused pool', work({ fields: { paused: true } }), WORK, 'POOL_PAUSED', /Take "paused" off/],
    [
      "another provider's template",
      work({
        fields: {
          machineConfigRef: { apiVersion: 'infrastructure.cluster.x-k8s.io/v1', kind: 'AWSMachineTemplate', name: 'x' },
        },
      }),
      WORK,
      'UNSUPPORTED_DRIVER',
      /vSphere, EC2/,
    ],
  ])('refuses %s, and says what would work', async (_what, spec, intent, code, advice) => {
    const { world, record } = shop(spec);
    const [refusal] = (await world.plan(intent)).findings.filter(({ severity }) => severity === 'blocker');
    expect(refusal.code).toBe(code);
    expect(`${refusal.message} ${refusal.hint}`).toMatch(advice);
    await expect(world.submit(intent)).rejects.toThrow(refusal.message);
    expect(record.writes).toEqual([]);
  });

  it("does not take over somebody else's pause", async () => {
    const { world, cluster } = shop();
    cluster.store.annotate(cluster.deployment('work'), { 'cluster.x-k8s.io/paused': '' });
    await expect(world.submit(WORK)).rejects.toThrow(/Someone has paused MachineDeployment shop-work/);
  });

  it('warns of a GitOps owner on the Cluster or the config', async () => {
    const { world, cluster } = shop();
    cluster.store.annotate(cluster.object, { 'meta.helm.sh/release-name': 'clusters' });
    cluster.store.annotate(cluster.config('work'), { 'argocd.argoproj.io/tracking-id': 'infra:group/Kind:ns/name' });
    expect((await world.plan(WORK)).findings.filter(({ code }) => code === 'GITOPS_OWNER')).toMatchObject([
      { severity: 'warning', message: expect.stringContaining('Fleet release clusters') },
      { severity: 'warning', message: expect.stringContaining('Argo CD application infra,') },
    ]);
  });
});
