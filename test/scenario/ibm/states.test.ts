import { describe, expect, it } from '@jest/globals';
import { json } from '../../../src/simulator/world.js';
import { brokenPromises, PATCH, version } from '../../support/world.js';
import { oneCluster, ROKS } from '../../support/ibm.js';

describe('a classic worker', () => {
  it('is not taken for gone while it reads undeploying and undeployed', async () => {
    const { world, iks, submit, calls } = oneCluster({ provider: 'classic' }, { lagMs: 1 });
    const id = await submit(PATCH);
    for (const state of ['undeploying', 'undeployed']) {
      await world.runUntil(async () => (await world.runFor('1s'), iks.workers[0].state === state));
      const { steps } = await world.plan({ cluster: 'one', change: PATCH });
      expect(steps).toHaveLength(2);
    }
    world.lagMs = 20_000;
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(calls('updateWorker')).toHaveLength(2);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('is gone when someone deletes it in mid-update', async () => {
    const { world, iks, submit } = oneCluster({ provider: 'classic' });
    iks.workerFates.push('stuck');
    const id = await submit(PATCH);
    await world.runUntil(() => iks.workers[0].state === 'reloading');
    iks.workers[0].state = 'deleting';
    expect((await world.settle(id)).problem.code).toBe('NODE_GONE');
  });
});

describe("a master's status", () => {
  it.each([
    'The master is approaching its allotted memory resource limit (93%).',
    'CAE003: Unable to determine the ingress IP address for the network load balancer.',
    "Image security enforcement update canceled. CAE008: can't enable Portieris image security enforcement.",
    'VPN server configuration update failed.',
  ])('is a warning, and holds nothing up, when it reads "%s"', async (notice) => {
    const { iks, findings, roll } = oneCluster();
    iks.notice = notice;
    expect(await findings(version('1.34'))).toMatchObject([
      { severity: 'warning', code: 'CONTROL_PLANE_NOTICE', message: expect.stringContaining(notice) },
    ]);
    expect(await roll(version('1.34'))).toMatchObject({ status: 'succeeded' });
  });

  it.each(['Version update requested.', 'KMS feature enablement in progress.'])(
    'means busy when it reads "%s"',
    async (notice) => {
      const { world, iks, roll } = oneCluster();
      iks.notice = notice;
      expect((await roll(PATCH)).problem.code).toBe('CONTROL_PLANE_BUSY');
      expect(world.record.writes).toEqual([]);
    },
  );
});

describe('a rotation of the CA', () => {
  it.each([
    'CA certificate creation in progress.',
    'CA certificate created and awaiting rotation. Reload your worker nodes then begin CA certificate rotation.',
    'CA certificate rotation in progress.',
  ])('blocks the master, but not the workers that it needs reloaded, at "%s"', async (caRotation) => {
    const { iks, findings } = oneCluster();
    iks.caRotation = caRotation;
    expect(await findings(version('1.34'))).toMatchObject([{ severity: 'blocker', code: 'CA_ROTATION_IN_PROGRESS' }]);
    expect(await findings(PATCH)).toEqual([]);
  });

  it('halts the upgrade before the next master update, and lets it go on when complete', async () => {
    const { world, iks, submit, calls } = oneCluster();
    const id = await submit(version('1.35'));
    await world.runUntil(() => calls('updateMaster').length === 1);
    iks.caRotation = 'CA certificate rotation in progress.';
    expect((await world.settle(id)).problem.code).toBe('CA_ROTATION_IN_PROGRESS');
    iks.caRotation = 'CA certificate rotation complete.';
    await world.command(id, 'retry');
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(calls('updateMaster')).toHaveLength(2);
  });
});

describe('workers that read unsupported', () => {
  it('are upgraded one at a time while their Nodes are Ready', async () => {
    const { world, iks, roll } = oneCluster();
    iks.releases.delete('1.33');
    expect(await roll(version('1.34'))).toMatchObject({ status: 'succeeded' });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('count as out when their Nodes are not Ready', async () => {
    const { iks, findings } = oneCluster();
    iks.releases.delete('1.33');
    const [down, up] = iks.workers;
    iks.kube.change(down.ip, { ready: false });
    const { message } = (await findings(version('1.34'))).find(({ code }) => code === 'NODE_NOT_READY');
    expect(message).toContain(down.id);
    expect(message).not.toContain(up.id);
  });

  it('can be rolled after a master update that was cancelled', async () => {
    const { world, iks, findings } = oneCluster();
    iks.releases.delete('1.33');
    iks.masterFates.push('update_cancelled');
    iks.updateMaster('1.34.9_1544');
    await world.runFor('1h');
    expect(await findings(version('1.34'))).toEqual([]);
  });
});

it("misses a pool's worker also where a zone counts only the workers that it has", async () => {
  const { world, iks, roll } = oneCluster({ pool: { perZone: 2 } });
  iks.zonesCountAttached = true;
  iks.removeWorker(iks.workers[0]);
  expect((await roll(PATCH)).problem?.code).toBe('NODE_OUT');
  expect(world.record.disruptions).toEqual([]);
});

describe("IBM's list of versions, which can trail what workers get", () => {
  const lagging = { master: '4.21.35_1537_openshift', workers: ROKS.workers };

  it('gives way to a newer patch that a worker of the same minor already runs', async () => {
    const { iks, plan } = oneCluster(lagging);
    const newest = iks.newestWorker('4.20');
    Object.assign(iks.workers[0], { actual: newest, desired: newest });
    expect((await plan(PATCH)).steps).toMatchObject([{ name: iks.workers[1].id, to: newest }]);
  });

  it.each([
    { spec: lagging, change: { ...PATCH, atLeast: '4.20.24' } },
    { spec: ROKS, change: version('4.21.40') },
  ])('is named as the reason for refusing $change', async ({ spec, change }) => {
    const refusal = (await oneCluster(spec).findings(change)).find(({ code }) => code === 'PATCH_NOT_AVAILABLE');
    expect(refusal.hint).toContain('can trail');
  });

  it("does not stand against a patch that the workers' target names", async () => {
    const { iks, findings } = oneCluster();
    iks.releases.get('1.33').listed = '1.33.11';
    expect(await findings({ ...PATCH, atLeast: '1.33.12_1563' })).toEqual([]);
    expect(await findings(version('1.33.12'))).toMatchObject([{ severity: 'warning', code: 'PATCH_NOT_PINNED' }]);
  });

  it('does not make a minor unsupported that is too new for it', async () => {
    const { world, findings } = oneCluster({ master: '1.36.5_1537', workers: '1.36.4_1530' });
    world.sim.fault = ({ path }, serve) =>
      path.endsWith('/v1/versions') ? json(200, { kubernetes: [{ major: 1, minor: 35, patch: 9 }] }) : serve();
    expect(await findings(PATCH)).toEqual([]);
  });
});

describe('labels and taints', () => {
  const pool = { labels: { tier: 'web' }, taints: { gpu: 'yes:PreferNoSchedule' } };
  function setByHand({ kube, workers }) {
    const { metadata, spec } = kube.nodes.get(workers[0].ip);
    Object.assign(metadata.labels, { tier: 'db', 'node-role.kubernetes.io/infra': '' });
    spec.taints.push({ key: 'dedicated', value: 'edge', effect: 'PreferNoSchedule' });
  }

  it("raise no warning when they are the pool's or the system's", async () => {
    expect(await oneCluster({ ...ROKS, pool }).findings(PATCH)).toEqual([]);
  });

  it('are named when they are set on a Node that will be replaced', async () => {
    const { iks, findings } = oneCluster({ pool });
    setByHand(iks);
    const [finding] = await findings(PATCH);
    expect(finding).toMatchObject({ severity: 'warning', code: 'NODE_METADATA_LOST' });
    for (const text of [
      iks.workers[0].id,
      'tier=db',
      'node-role.kubernetes.io/infra',
      'dedicated=edge:PreferNoSchedule',
    ])
      expect(finding.message).toContain(text);
    expect(finding.message).not.toContain('gpu');
  });
});

it('says to take an autoscaled pool from the autoscaler before rebalancing it', async () => {
  const findings = await oneCluster({ pool: { autoscale: true, autobalance: false } }).findings(PATCH);
  expect(findings.find(({ code }) => code === 'AUTOBALANCE_OFF').hint).toMatch(/iks-ca-configmap.*rebalance/);
});

describe('a denial', () => {
  it("of the kubeconfig gives IBM's own reason", async () => {
    const { iks, findings } = oneCluster();
    iks.restricted = /getKubeconfig/;
    expect(await findings(PATCH)).toMatchObject([
      { code: 'CANNOT_DRAIN', message: expect.stringContaining('A context-based restriction denies this request') },
    ]);
  });

  it.each([/getCluster/, /replaceWorker/])('of %s names causes other than the role', async (restricted) => {
    const { iks, roll } = oneCluster();
    iks.restricted = restricted;
    const { message } = await roll(PATCH).then(
      ({ problem }) => problem,
      (error) => error,
    );
    expect(message).toMatch(/role.*context-based restrictions/);
  });

  it('with 401 is about the token, and is no reason to go on without a drain', async () => {
    const { world, plan } = oneCluster();
    world.sim.fault = ({ path }, serve) => (path.endsWith('/getKubeconfig') ? json(401, {}) : serve());
    const error = await plan(PATCH).catch((cause) => cause);
    expect(error).toMatchObject({ code: 'PROVIDER_DENIED', message: expect.stringContaining('token') });
    expect(error.message).not.toContain('Administrator');
  });
});
