import { expect, it } from '@jest/globals';
import { API_KEY } from '../../../src/simulator/ibm/iam.js';
import { Simulator } from '../../../src/simulator/simulator.js';
import { IKS } from '../../support/ibm.js';
import { ORIGIN } from '../../support/world.js';

const MINUTE = 60_000;

function setUp() {
  const sim = new Simulator({ now: 0 }).withBuiltInFleet();
  const form = `grant_type=urn:ibm:params:oauth:grant-type:apikey&apikey=${API_KEY}`;
  const token = JSON.parse(sim.handle({ method: 'POST', url: `${ORIGIN}/identity/token`, body: form }, 0).body);
  const headers = { authorization: `Bearer ${token.access_token}` };
  const call = (at, method, path, body) =>
    sim.handle({ method, url: `${ORIGIN}/global${path}`, headers, body: JSON.stringify(body) }, at);
  return { sim, call };
}

it('queues classic updates, and shows them in the arrow form', () => {
  const { sim, call } = setUp();
  const path = '/v1/clusters/iks-classic/workers';
  for (const { id } of sim.ibm.cluster('iks-classic').workers) call(0, 'PUT', `${path}/${id}`, { action: 'update' });
  const workers = JSON.parse(call(2 * MINUTE, 'GET', path).body);
  expect(workers.map(({ state }) => state)).toEqual(['reloading', 'reload_pending', 'reload_pending']);
  expect(workers[0].kubeVersion).toBe('1.33.11_1558 --> 1.33.12_1563 (pending)');
  expect(JSON.parse(call(20 * MINUTE, 'GET', path).body).map(({ state }) => state)).toEqual(Array(3).fill('normal'));
});

it('shrinks a pool by its oldest version without a drain, and builds nothing after a removal until a resize', () => {
  const { sim, call } = setUp();
  const iks = sim.ibm.add({ name: 'one', ...IKS, pools: [{ name: 'default', zones: ['z1'], perZone: 2 }] });
  const [first, second] = iks.workers;
  const resize = (at, size) =>
    call(at, 'POST', '/v2/resizeWorkerPool', { cluster: 'one', workerpool: 'default', size });
  expect(resize(0, 3).status).toBe(202);
  resize(10 * MINUTE, 2);
  call(20 * MINUTE, 'POST', '/v2/removeWorker', { cluster: 'one', workerID: second.id });
  sim.timeline.advanceTo(30 * MINUTE);
  expect({
    undrained: sim.record.undrained.map(({ node }) => node),
    versions: iks.liveWorkers.map(({ actual }) => actual),
    autobalance: iks.pools[0].autobalance,
    least: sim.record.leastSchedulable.get('one/default/z1'),
  }).toEqual({ undrained: [first.id, second.id], versions: [iks.newestWorker()], autobalance: false, least: 1 });
  expect(JSON.parse(resize(30 * MINUTE, 0).body).code).toBe('E1437');
  resize(30 * MINUTE, 2);
  sim.timeline.advanceTo(40 * MINUTE);
  expect({ workers: iks.liveWorkers.length, autobalance: iks.pools[0].autobalance }).toEqual({
    workers: 2,
    autobalance: true,
  });
  iks.pools[0].autoscale = true;
  expect(resize(40 * MINUTE, 3).status).toBe(409);
});

it('refuses the classic update on VPC, and builds no replacement until a pool is rebalanced', () => {
  const { sim, call } = setUp();
  const iks = sim.ibm.cluster('iks-vpc');
  const [{ id, pool }] = iks.workers;
  expect(call(0, 'PUT', `/v1/clusters/iks-vpc/workers/${id}`, { action: 'update' }).status).toBe(400);
  pool.autobalance = false;
  call(0, 'POST', '/v2/vpc/replaceWorker', { cluster: 'iks-vpc', workerID: id, update: true });
  sim.timeline.advanceTo(20 * MINUTE);
  expect(iks.liveWorkers).toHaveLength(4);
  call(20 * MINUTE, 'POST', '/v2/rebalanceWorkerPool', { cluster: 'iks-vpc', workerpool: 'default' });
  sim.timeline.advanceTo(30 * MINUTE);
  expect({ liveWorkers: iks.liveWorkers.length, nodesOut: iks.kube.countOut() }).toEqual({
    liveWorkers: 5,
    nodesOut: 0,
  });
});
