import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../test/support/processes.js';
import { addCluster, PATCH } from '../test/support/world.js';
import { startStack, submitAll } from './support.js';

const [STUCK_UPGRADES, SPEED] = [300, 20];
const IMAGE = '/dc1/vm/ubuntu-24.04';

/** Passes connections on to the simulator. After `hang` it takes requests and never answers. */
async function startRelay(scope, origin) {
  const sockets = new Set();
  const relay = { hanging: false, unanswered: 0, hang: () => void (relay.hanging = true) };
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(origin).port), '127.0.0.1');
    for (const socket of [client, upstream]) sockets.add(socket.on('error', () => {}));
    client.on('data', (data) => (relay.hanging ? (relay.unanswered += 1) : upstream.write(data)));
    client.on('close', () => upstream.destroy());
    upstream.pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  scope.defer(() => (server.close(), sockets.forEach((socket) => socket.destroy())));
  return Object.assign(relay, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Rolls one IKS cluster in peace, and another while Rancher leaves 300 upgrades without an answer. */
export async function benchDeadProvider(scope) {
  const { sim, origin, start } = await startStack(scope, SPEED);
  for (const name of ['in-peace', 'in-outage']) addCluster(sim, name);
  const stuck = Array.from({ length: STUCK_UPGRADES }, (_, index) => `r${index}`);
  const pools = [
    { name: 'control', size: 1, roles: ['etcd', 'control-plane'] },
    { name: 'workers', size: 2 },
  ];
  for (const name of stuck) sim.rancher.add({ name, pools, images: [IMAGE] });
  const relay = await startRelay(scope, origin);
  const drover = await start('all', { RANCHER_URL: relay.url });

  const timeRoll = async (cluster) => {
    const began = Date.now();
    const { id } = (await drover.api('POST', '/v1/upgrades', { cluster, change: PATCH })).body;
    const succeeded = async () => (await drover.api('GET', `/v1/upgrades/${id}`)).body.status === 'succeeded';
    await eventually(succeeded, 600_000);
    return Date.now() - began;
  };
  const peaceMs = await timeRoll('in-peace');
  const opensAt = Date.now() + 60_000;
  const change = { type: 'image', image: IMAGE };
  await submitAll(drover, stuck, { change, pools: ['workers'], notBefore: new Date(opensAt).toISOString() });
  relay.hang();
  await setTimeout(Math.max(0, opensAt - Date.now()));
  const outageMs = await timeRoll('in-outage');
  return { peaceMs, outageMs, ratio: outageMs / peaceMs, unansweredRequests: relay.unanswered };
}
