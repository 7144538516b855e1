import { describe, expect, it } from '@jest/globals';
import { API_KEY } from '../../../src/simulator/ibm/iam.js';
import { badGateway, lostAnswer } from '../../../src/simulator/simulator.js';
import { json } from '../../../src/simulator/world.js';
import { ADMIN, brokenPromises, PATCH, version } from '../../support/world.js';
import { image, oneCluster, ROKS } from '../../support/ibm.js';

const ACK = { reason: 'AdminAckRequired', message: 'Kubernetes 1.34 removes several APIs.' };

describe('the cluster operators', () => {
  it.each([0, 300_000])('finish before any worker or further master update (they begin after %d ms)', async (lagMs) => {
    const { world, iks, roll, calls } = oneCluster(ROKS);
    iks.operators.lagMs = lagMs;
    expect(await roll(version('4.22'))).toMatchObject({ status: 'succeeded' });
    expect(calls('updateMaster')).toHaveLength(2);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('hold back the first worker after a master patch that IBM started', async () => {
    const { world, iks, findings, roll } = oneCluster(ROKS);
    iks.updateMaster('4.20.25_1555_openshift');
    await world.runFor('42m');
    expect(await findings(PATCH)).toMatchObject([{ code: 'CONTROL_PLANE_BUSY' }]);
    expect(await roll(PATCH)).toMatchObject({ status: 'succeeded' });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('do not hold back the dead worker that they are waiting for', async () => {
    const { world, iks, roll, calls } = oneCluster(ROKS);
    const dead = iks.workers[1];
    iks.kube.change(dead.ip, { ready: false });
    expect(await roll(version('4.21'))).toMatchObject({ status: 'succeeded' });
    expect(calls('replaceWorker')[0].target).toBe(dead.id);
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('hold back a healthy worker that could go beside the dead one', async () => {
    const { world, iks } = oneCluster({ ...ROKS, pool: { zones: ['z1'], perZone: 3 } });
    iks.kube.change(iks.workers[1].ip, { ready: false });
    const intent = { cluster: 'one', change: version('4.21'), rollout: { maxUnavailable: 2 } };
    expect(await world.roll(intent)).toMatchObject({ status: 'succeeded' });
    expect(brokenPromises(world.record, 2)).toEqual([]);
  });

  it('hold back a dead worker that comes back during its drain', async () => {
    const { world, iks, submit } = oneCluster(ROKS);
    const { ip } = iks.workers[1];
    iks.kube.change(ip, { ready: false });
    const id = await submit(version('4.21'));
    await world.runUntil(() => iks.kube.nodes.get(ip).spec.unschedulable);
    iks.kube.change(ip, { ready: true });
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('are not taken for finished while their status cannot be read', async () => {
    const { world, iks, submit } = oneCluster(ROKS);
    const id = await submit(version('4.21'));
    await world.runUntil(() => iks.operators.behind);
    world.sim.fault = ({ path }, serve) => (path.includes('clusterversions') ? badGateway() : serve());
    await world.runFor('10m');
    world.sim.fault = undefined;
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it('are reported as unchecked where the cluster has no ClusterVersion', async () => {
    const { world, findings } = oneCluster(ROKS);
    world.sim.fault = ({ path }, serve) => (path.includes('clusterversions') ? json(404, {}) : serve());
    expect(await findings(PATCH)).toMatchObject([{ severity: 'warning', code: 'CHECK_SKIPPED' }]);
  });
});

describe("a patch of workers on an older minor than the master's", () => {
  const ahead = { ...ROKS, master: '4.21.9_1520_openshift' };

  it('is unknown in the plan, the upgrade and the campaign, where IBM shows nothing newer', async () => {
    const { world, plan, roll } = oneCluster(ahead);
    const unknown = expect.arrayContaining([expect.objectContaining({ code: 'STATE_UNKNOWN' })]);
    expect(await plan(PATCH)).toMatchObject({ steps: [], findings: unknown });
    expect(await roll(PATCH)).toMatchObject({ status: 'partial', findings: unknown });
    const { campaigns } = world.core;
    await campaigns.put('c', { intent: { change: PATCH }, waves: [{ name: 'all', clusters: ['one'] }] }, ADMIN);
    await world.runFor('10m');
    expect(await campaigns.get('c', ADMIN)).toMatchObject({ status: 'partial' });
    expect(world.record.writes).toEqual([]);
  });

  it('succeeds where the workers are rebuilt', async () => {
    const { iks, roll } = oneCluster({ ...ahead, workers: '4.20.20_1540_openshift' });
    expect(await roll(PATCH)).toMatchObject({ status: 'succeeded' });
    expect(iks.liveWorkers.map(({ actual }) => actual)).toEqual(['4.20.24_1553_openshift', '4.20.24_1553_openshift']);
  });
});

describe('Upgradeable=False', () => {
  it('blocks a master update with its reason, and no patch', async () => {
    const { iks, findings } = oneCluster(ROKS);
    iks.operators.notUpgradeable = ACK;
    expect(await findings(version('4.21'))).toMatchObject([
      {
        severity: 'blocker',
        code: 'NOT_UPGRADEABLE',
        message: expect.stringContaining(ACK.message),
        hint: expect.stringContaining('admin-acks'),
      },
    ]);
    expect(await findings(PATCH)).toEqual([]);
  });

  it('lets the workers catch up, halts before the next minor, and goes on once it is lifted', async () => {
    const { world, iks, submit, calls } = oneCluster(ROKS);
    const id = await submit(version('4.22'));
    await world.runUntil(() => iks.operators.behind);
    iks.operators.notUpgradeable = ACK;
    expect((await world.settle(id)).problem.code).toBe('NOT_UPGRADEABLE');
    expect(calls('replaceWorker')).toHaveLength(2);
    iks.operators.notUpgradeable = undefined;
    await world.command(id, 'retry');
    expect(await world.settle(id)).toMatchObject({ status: 'succeeded' });
    expect(calls('updateMaster')).toHaveLength(2);
  });

  it('is foretold for a later minor that needs an acknowledgement', async () => {
    const { iks, findings } = oneCluster({ master: '4.18.9_1500_openshift', workers: '4.18.9_1500_openshift' });
    for (const minor of ['4.18', '4.19'])
      iks.releases.set(minor, { master: `${minor}.9_1500_openshift`, worker: `${minor}.9_1500_openshift` });
    expect(await findings(version('4.21'))).toMatchObject([
      { severity: 'warning', code: 'ADMIN_ACK_AHEAD', message: expect.stringContaining('4.20') },
    ]);
  });
});

describe('a bare-metal worker on VPC', () => {
  const pool = { flavor: 'bx2d.metal.96x384' };

  it('is patched by a reload, which keeps its id and needs no auto-rebalance', async () => {
    const { world, iks, roll, calls } = oneCluster({ ...ROKS, pool: { ...pool, autobalance: false } });
    const ids = iks.workers.map(({ id }) => id);
    expect(await roll(PATCH)).toMatchObject({ status: 'succeeded' });
    expect(calls('reloadWorker').map(({ target }) => target)).toEqual(ids);
    expect(iks.workers).toMatchObject(ids.map((id) => ({ id, actual: '4.20.24_1553_openshift' })));
    expect(brokenPromises(world.record)).toEqual([]);
  });

  it.each([
    { why: 'a reload keeps the minor', spec: { ...ROKS, pool }, change: version('4.21') },
    {
      why: 'a reload keeps the operating system',
      spec: { ...ROKS, pool: { ...pool, operatingSystem: 'REDHAT_8_64' } },
      change: image('RHEL_9_64'),
    },
    { why: 'it does not run OpenShift', spec: { pool }, change: PATCH },
  ])('is replaced where $why', async ({ spec, change }) => {
    const { roll, calls } = oneCluster(spec);
    expect(await roll(change)).toMatchObject({ status: 'succeeded' });
    expect(calls('replaceWorker')).toHaveLength(2);
    expect(calls('reloadWorker')).toEqual([]);
  });

  it('is reloaded once when the answer is lost', async () => {
    const { world, roll, calls } = oneCluster({ ...ROKS, pool });
    world.sim.fault = ({ path }, serve) => {
      if (path !== '/graphql') return serve();
      world.sim.fault = undefined;
      serve();
      throw lostAnswer();
    };
    expect(await roll(PATCH)).toMatchObject({ status: 'succeeded' });
    expect(calls('reloadWorker')).toHaveLength(2);
  });

  it('halts with the error that IBM sends under status 200', async () => {
    const { world, submit, calls } = oneCluster({ ...ROKS, pool });
    const id = await submit(PATCH);
    world.sim.ibm.iam.keys.set(API_KEY, 'Viewer');
    world.sim.ibm.iam.expireTokens();
    expect((await world.settle(id)).problem).toMatchObject({
      code: 'REQUEST_REFUSED',
      message: expect.stringContaining('This needs the Operator role'),
    });
    expect(calls('reloadWorker')).toHaveLength(1);
  });
});
