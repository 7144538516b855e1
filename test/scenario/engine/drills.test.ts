import { expect, it } from '@jest/globals';
import { flags } from '../../support/in-place.js';
import { ORIGIN, PATCH, version, World } from '../../support/world.js';

const rollout = { nodeTimeout: '20m', drainTimeout: '1m', retries: 0 };
const IKS = { cluster: 'iks-vpc', change: PATCH, pools: ['edge'] };
const RKE2 = { cluster: 'rke2-ec2', pools: ['pool3'] };
const IMAGE = { ...RKE2, change: { type: 'image', image: 'ami-0bbbbbbbbbbbbbbbb' } };
const FLAG = { ...RKE2, change: flags(['v=2']) };

function drill() {
  const world = new World({ lagMs: 30_000 });
  const ask = (method, failure) => {
    const { status, body } = world.sim.handle({ method, url: `${ORIGIN}/failures/${failure}` }, world.now);
    return { status, ...JSON.parse(body) };
  };
  return { world, ask };
}

it.each([
  { failure: 'lost-node:iks-vpc', intent: IKS, code: 'NODE_TIMEOUT' },
  { failure: 'lost-node', intent: FLAG, code: 'NODE_FAILED' },
  { failure: 'bad-flag', intent: FLAG, code: 'NODE_FAILED' },
  { failure: 'blocking-budget', intent: IKS, code: 'DRAIN_BLOCKED' },
  { failure: 'provider-down', intent: IKS, code: 'PROVIDER_UNREACHABLE' },
])('$failure halts an upgrade with $code', async ({ failure, intent, code }) => {
  const { world, ask } = drill();
  const id = await world.submit({ ...intent, rollout });
  ask('PUT', failure);
  expect((await world.settle(id)).problem?.code).toBe(code);
  expect(ask('DELETE', failure)).toEqual({ status: 200, failures: [] });
  // A kubelet that a flag has stopped starts again only with other flags.
  if (failure === 'bad-flag') return;
  await world.runFor('2m');
  await world.command(id, 'retry');
  expect((await world.settle(id)).status).toBe('succeeded');
});

it('fails every new image of the named cluster, and of no other', async () => {
  const { world, ask } = drill();
  expect(ask('PUT', 'bad-image:rke2-ec2').failures).toEqual(['bad-image:rke2-ec2']);
  expect((await world.roll({ ...IMAGE, rollout })).problem.code).toBe('NODE_TIMEOUT');
  expect((await world.roll(IKS)).status).toBe('succeeded');
});

it("keeps a hosted group's new nodes from joining", async () => {
  const { world, ask } = drill();
  ask('PUT', 'lost-node:eks-managed');
  const { problem } = await world.roll({ cluster: 'eks-managed', change: version('1.34'), pools: ['general'] });
  expect(problem.message).toContain('general');
});

it.each([
  { failure: 'fire', says: 'Give one of lost-node' },
  { failure: 'lost-node:iks-vcp', says: 'Did you mean "iks-vpc"?' },
  { failure: 'bad-flag:iks-vpc', says: 'needs an RKE2 or K3s cluster' },
  { failure: 'provider-down:iks-vpc', says: 'takes no cluster' },
])('refuses $failure', ({ failure, says }) => {
  expect(drill().ask('PUT', failure)).toEqual({ status: 422, detail: expect.stringContaining(says) });
});
