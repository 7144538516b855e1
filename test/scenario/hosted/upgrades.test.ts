import { ADMIN, brokenPromises, version } from '../../support/world.js';
import {
  ACCEPT,
  ami,
  amisOf,
  blockers,
  codes,
  configWrites,
  FIRST_AMI,
  holds,
  hostedWorld,
  kubelets,
  rolls,
  SECOND_AMI,
  listed,
  template,
} from '../../support/hosted.js';

describe('an imported EKS cluster whose list is null', () => {
  test('is discovered and planned without one write', async () => {
    const world = hostedWorld('eks-imported');
    const cluster = await listed(world);
    const { view } = await world.core.clusters.providerOf(cluster).observe(cluster, { purpose: 'inventory' });
    const plan = await world.plan(world.intent(template(2)));

    expect(cluster).toMatchObject({ provider: 'eks', version: '1.33', state: 'active', nodeCount: 7 });
    expect(view.pools[0]).toEqual({
      takes: ['launchTemplateVersion'],
      launchTemplateVersion: '1',
      name: 'general',
      kind: 'user-template',
      version: '1.33',
      image: FIRST_AMI,
      size: 3,
      autoscaled: true,
    });
    expect(plan.steps.map(({ kind, name }) => `${kind} ${name}`)).toEqual([
      'group general',
      'group batch',
      'group custom',
    ]);
    expect(codes(blockers(plan))).toEqual(['UNMANAGED_NODE_GROUPS']);
    expect(plan.findings.find(({ code }) => code === 'CLOUD_ROLLS_GROUP').message).toMatch(
      /Each step is a whole node group.*cannot be paused/,
    );
    await expect(world.submit(world.intent(template(2)))).rejects.toThrow(/UNMANAGED_NODE_GROUPS|does not manage/);
    expect(world.record.writes).toEqual([]);
  });

  test('rolls one group at a time with whole lists, and gets null back while each rolls', async () => {
    const world = hostedWorld('eks-imported');
    const before = structuredClone(world.cluster.config);
    const listsInMidRoll = [];
    world.cloud.onStart = () => world.sim.timeline.after(150_000, () => listsInMidRoll.push(world.cluster.list));
    const upgrade = await world.roll(world.intent(template(2), { accept: ACCEPT }));

    expect(upgrade).toMatchObject({ status: 'succeeded', progress: { done: 3, total: 3 } });
    expect(rolls(world)).toEqual(['general to 2', 'batch to 2', 'custom to 2']);
    expect(listsInMidRoll).toEqual([null, null, null]);
    for (const { nodeGroups, ...rest } of configWrites(world)) {
      expect(rest).toEqual({});
      if (nodeGroups !== null)
        expect(nodeGroups.map(({ nodegroupName, desiredSize }) => ({ nodegroupName, desiredSize }))).toEqual([
          { nodegroupName: 'general', desiredSize: null },
          { nodegroupName: 'batch', desiredSize: null },
          { nodegroupName: 'custom', desiredSize: null },
        ]);
    }
    expect(world.cluster.config).toEqual(before);
    expect(amisOf(world, 'batch')).toEqual([SECOND_AMI]);
    expect(brokenPromises(world.record)).toEqual([]);
    expect(await holds(world)).toEqual([]);

    const sent = world.patches.length;
    expect((await world.roll(world.intent(template(2)))).status).toBe('succeeded');
    expect(world.patches).toHaveLength(sent);
  });

  test('takes a new control plane without any list, and gets its null version back', async () => {
    const world = hostedWorld('eks-imported');
    const upgrade = await world.roll(world.intent({ ...version('1.35'), scope: 'control-plane' }));

    expect(upgrade.status).toBe('succeeded');
    expect(configWrites(world)).toEqual(
      ['1.34', null, '1.35', null].map((kubernetesVersion) => ({ kubernetesVersion })),
    );
    expect(world.cloud.version).toBe('1.35');
    expect(rolls(world)).toEqual([]);
  });

  test("keeps the list for a group on Rancher's template until the proof is in", async () => {
    const world = hostedWorld({
      provider: 'eks',
      imported: true,
      groups: [{ name: 'own', kind: 'custom-ami' }, { name: 'web' }],
    });
    const id = await world.submit(world.intent(ami(SECOND_AMI), { pools: ['own'], accept: ACCEPT }));
    await world.runUntil(() => amisOf(world, 'own').join() === SECOND_AMI);

    expect(world.cluster.list).toHaveLength(2);
    expect((await holds(world))[0].description).toMatch(/was null/);
    expect((await world.settle(id)).status).toBe('succeeded');
    expect(world.cluster.list).toBeNull();
    expect(JSON.stringify(await world.store.events(id))).not.toContain('simulated-join-secret');
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test('is reverted to the template version that each group had', async () => {
    const groups = [1, 2].map((templateVersion) => ({
      name: `on-${templateVersion}`,
      kind: 'user-template',
      size: 1,
      templateVersion,
      templateImages: [FIRST_AMI, FIRST_AMI, SECOND_AMI],
    }));
    const world = hostedWorld({ provider: 'eks', imported: true, groups });
    const { id } = await world.roll(world.intent(template(3), { accept: ACCEPT }));
    const back = await world.core.submissions.revert(id, ADMIN);

    expect((await world.settle(back.state.id)).status).toBe('succeeded');
    expect(rolls(world)).toEqual(['on-1 to 3', 'on-2 to 3', 'on-1 to 1', 'on-2 to 2']);
    expect(world.cluster.list).toBeNull();
  });
});

describe('a new Kubernetes version', () => {
  test.each([
    ['aks-managed', ['1.34.2', '1.35.2']],
    ['gke-managed', ['1.34.2-gke.1100', '1.35.2-gke.1100']],
  ])('moves the control plane of %s minor by minor, and then each pool once', async (name, hops) => {
    const world = hostedWorld(name);
    const upgrade = await world.roll(world.intent(version('1.35')));

    expect(upgrade.status).toBe('succeeded');
    expect(configWrites(world).slice(0, 2)).toEqual(hops.map((kubernetesVersion) => ({ kubernetesVersion })));
    expect(configWrites(world)).toHaveLength(4);
    expect(kubelets(world)).toEqual([`v${hops[1]}`]);
    expect(rolls(world)).toHaveLength(2);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test('rolls the pools on the way where they would fall too far behind', async () => {
    const world = hostedWorld({ provider: 'aks', groups: [{ name: 'sys', size: 1 }] });
    const { steps } = await world.plan(world.intent(version('1.36')));
    const narrow = await world.plan(world.intent({ ...version('1.36'), scope: 'control-plane' }));

    expect(steps.map(({ name, to }) => `${name} ${to}`)).toEqual([
      'control plane 1.34.2',
      'control plane 1.35.2',
      'sys 1.35.2',
      'control plane 1.36.1',
      'sys 1.36.1',
    ]);
    expect(codes(blockers(narrow))).toEqual(['VERSION_SKEW']);
    expect((await world.roll(world.intent(version('1.36')))).status).toBe('succeeded');
    expect(rolls(world)).toEqual(['sys to 1.35.2', 'sys to 1.36.1']);
  });

  test('reaches stock and custom groups through the sequence that the plan spells out', async () => {
    const world = hostedWorld('eks-managed');
    const sizes = world.cluster.list.map(({ desiredSize }) => desiredSize);
    const [blocker] = blockers(await world.plan(world.intent(version('1.34'))));
    expect(blocker.code).toBe('NEEDS_AMI');
    expect(blocker.hint).toMatch(
      /\(1\).*kubernetes-version.*pools: \[general\].*\(2\).*an AMI for 1\.34.*pools: \[custom\]/,
    );

    expect((await world.roll(world.intent(version('1.34'), { pools: ['general'] }))).status).toBe('succeeded');
    expect((await world.roll(world.intent(ami(SECOND_AMI), { pools: ['custom'] }))).status).toBe('succeeded');
    expect(kubelets(world)).toEqual(['v1.34.2-eks-1a2b3c4']);
    expect((await world.plan(world.intent(version('1.34')))).steps).toEqual([]);
    expect(world.cluster.list.map(({ desiredSize }) => desiredSize)).toEqual(sizes);
    expect(configWrites(world).some(({ nodeGroups }) => nodeGroups === null)).toBe(false);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  test('asks for an exact version where Rancher lists none', async () => {
    const world = hostedWorld('aks-managed');
    world.sim.rancher.denied.add('update clusters.management.cattle.io');

    expect(codes(blockers(await world.plan(world.intent(version('1.34')))))).toEqual(['EXACT_VERSION_NEEDED']);
    expect((await world.roll(world.intent(version('1.34.1')))).status).toBe('succeeded');
    expect(kubelets(world)).toEqual(['v1.34.1']);
  });

  test('finishes the running group on a pause, and starts no other', async () => {
    const world = hostedWorld('gke-managed');
    const id = await world.submit(world.intent(version('1.34')));
    await world.runUntil(() => rolls(world).length === 1);
    await world.command(id, 'pause');

    expect((await world.settle(id)).nodes.map(({ status }) => status)).toEqual(['done', 'pending']);
    await world.runFor('3h');
    expect(rolls(world)).toHaveLength(1);
    await world.command(id, 'resume');
    expect((await world.settle(id)).status).toBe('succeeded');
  });

  test('says so when only the cloud can vouch for a group with no nodes', async () => {
    const world = hostedWorld({
      provider: 'eks',
      groups: [
        { name: 'web', size: 1 },
        { name: 'spare', size: 0 },
      ],
    });
    const { status, nodes } = await world.roll(world.intent(version('1.34')));

    expect(status).toBe('succeeded');
    expect(nodes[1].to).toMatch(/no node to show it/);
    expect(world.cloud.group('spare').version).toBe('1.34');
  });
});

describe('an intent that cannot work is refused before any write', () => {
  const mixed = {
    provider: 'eks',
    groups: ['stock-ami', 'custom-ami', 'user-template', 'no-template'].map((kind) => ({ name: kind, kind })),
  };
  test.each([
    [
      mixed,
      version('1.34'),
      'user-template',
      'NEEDS_LAUNCH_TEMPLATE_VERSION',
      /needs a launch template version.*scope: control-plane.*launchTemplateVersion/,
    ],
    [mixed, ami(SECOND_AMI), 'user-template', 'NEEDS_LAUNCH_TEMPLATE_VERSION', /launchTemplateVersion/],
    [mixed, template(2), 'custom-ami', 'NEEDS_AMI', /as image/],
    [mixed, ami(SECOND_AMI), 'stock-ami', 'STOCK_AMI', /kubernetes-version/],
    [mixed, version('1.34'), 'no-template', 'NO_LAUNCH_TEMPLATE', /in AWS/],
    [mixed, ami('ubuntu'), 'custom-ami', 'INVALID_IMAGE', /not the id of an AMI/],
    [mixed, version('1.34.2'), 'stock-ami', 'VERSION_UNAVAILABLE', /Use 1\.34\./],
    [mixed, version('1.99'), 'stock-ami', 'VERSION_UNAVAILABLE', /too far/],
    [mixed, version('1.32'), 'stock-ami', 'DOWNGRADE', /runs 1\.33/],
    [mixed, { type: 'patch' }, 'stock-ami', 'UNSUPPORTED_CHANGE', /kubernetes-version or image/],
    ['aks-managed', ami(SECOND_AMI), 'system', 'UNSUPPORTED_CHANGE', /Use kubernetes-version\./],
    ['gke-managed', version('1.37'), 'batch', 'VERSION_UNAVAILABLE', /It offers 1\.33\.3-gke/],
  ])('case %#', async (spec, change, pool, code, words) => {
    const world = hostedWorld(spec);
    const intent = world.intent(change, { pools: [pool] });
    const found = blockers(await world.plan(intent));

    expect(codes(found)).toEqual([code]);
    expect(`${found[0].message} ${found[0].hint}`).toMatch(words);
    await expect(world.submit(intent)).rejects.toThrow();
    expect(world.record.writes).toEqual([]);
  });

  test.each([
    ['aks-managed', 'UNSAFE_CONFIG', ({ cluster }) => cluster.edit((config) => (config.authorizedIpRanges = null))],
    ['gke-managed', 'AUTOPILOT', ({ cluster }) => (cluster.upstream.autopilotConfig = { enabled: true })],
    ['gke-managed', 'UNSAFE_NODE_GROUPS', ({ cluster }) => cluster.edit((config) => (config.nodePools = []))],
  ])('%s with %s', async (name, code, arrange) => {
    const world = hostedWorld(name);
    arrange(world);
    expect(codes(blockers(await world.plan(world.intent(version('1.34')))))).toEqual([code]);
  });
});
