import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { probeProviders } from '../../../src/diagnostics/provider-probes.js';
import { API_KEY } from '../../../src/simulator/ibm/iam.js';
import { ADMIN, PATCH, World } from '../../support/world.js';

const intent = { cluster: 'iks-vpc', change: PATCH };
const entry = (fields) => ({ name: 'prod', type: 'ibm', apiKey: { env: 'KEY' }, ...fields });
const IBM_ONLY = { RANCHER_URL: '', RANCHER_TOKEN_KEY: '', RANCHER_ACCESS_KEY: '', RANCHER_SECRET_KEY: '' };

/** The endpoints are left as they are, so every request still goes to the simulator. */
const connected = (connections, env = {}) =>
  new World({ env: { ...IBM_ONLY, IBMCLOUD_API_KEY: '', KEY: API_KEY, ...env }, config: { connections } });
const codes = async (world, fields) => (await world.plan({ ...intent, ...fields })).findings.map(({ code }) => code);

describe('connections', () => {
  it('tells two apart by name, and keeps both under one rate limit', async () => {
    const world = connected([entry(), entry({ name: 'test' })]);
    await expect(world.plan(intent)).rejects.toThrow('prod:iks-vpc, test:iks-vpc');
    expect((await world.plan({ ...intent, cluster: 'test:iks-vpc' })).cluster.connection).toBe('test');
    for (let round = 0; round < 50; round += 1) await world.core.clusters.discover(0);
    expect({ manyRequests: world.sim.ibm.requests > 300, throttled: world.sim.ibm.throttled }).toEqual({
      manyRequests: true,
      throttled: 0,
    });
  });

  it('halts before any cordon when its connection has been made read-only', async () => {
    const world = connected([entry()]);
    const id = await world.submit(intent);
    world.config = { connections: [entry({ access: 'read-only' })] };
    world.restart();
    expect({ code: (await world.settle(id)).problem.code, writes: world.record.writes }).toEqual({
      code: 'READ_ONLY_CONNECTION',
      writes: [],
    });
  });

  it('evicts nothing more when its connection is made read-only in mid-drain', async () => {
    const world = connected([entry()]);
    const { kube } = world.sim.ibm.cluster('iks-vpc');
    const [node] = kube.nodes.keys();
    kube.deploy({ name: 'queue', replicas: 3, on: [node], budget: { maxUnavailable: 1 } });
    const id = await world.submit(intent);
    await world.runUntil(() => world.record.calls('cordon').length > 0);
    const before = world.record.writes.length;
    world.config = { connections: [entry({ access: 'read-only' })] };
    world.restart();
    world.lagMs = 5000;
    expect({ status: (await world.settle(id)).status, writes: world.record.writes.length }).toEqual({
      status: 'halted',
      writes: before,
    });
  });

  it.each([
    [[entry(), entry()], 'is used twice'],
    [[entry({ name: 'a:b' })], 'holds a colon'],
    [[entry({ type: 'aws' })], 'Must be ibm or rancher'],
    [[entry({ apiKey: undefined })], 'Give apiKey, trustedProfile or both'],
    [[entry({ apiKey: 'a-key-in-the-file' })], 'never holds one'],
    [[entry({ apiKey: { env: 'UNSET' } })], 'names UNSET, which is empty or not set'],
    [[entry({ url: 'ftp://127.0.0.1' })], 'must be https'],
    [[entry({ endpointtype: 'private' })], 'Did you mean "endpointType"?'],
  ])('refuses a bad entry at start (%#)', (connections, message) => {
    expect(() => connected(connections)).toThrow(message);
  });

  it('sends no write when read-only, and gains no second connection from its variable', async () => {
    const readOnly = entry({ access: 'read-only', apiKey: { env: 'IBMCLOUD_API_KEY' } });
    const world = connected([readOnly], { IBMCLOUD_API_KEY: API_KEY });
    expect(await codes(world)).toEqual(['READ_ONLY_CONNECTION']);
    const [provider, another] = world.core.clusters.providers;
    const write = { call: 'update-master', version: '1.34' };
    expect(await provider.send(world.sim.ibm.cluster('iks-vpc'), write, Infinity)).toMatchObject({ is: 'refused' });
    expect({ another, writes: world.record.writes }).toEqual({ another: undefined, writes: [] });
  });

  it.each([
    { endpointType: 'private', enabled: ['private'], unreachable: [], expected: [] },
    { endpointType: 'private', enabled: ['public', 'private'], unreachable: ['public'], expected: [] },
    { endpointType: 'public', enabled: ['public', 'private'], unreachable: ['public'], expected: ['CANNOT_DRAIN'] },
    { endpointType: 'private', enabled: ['public'], unreachable: [], expected: ['CANNOT_DRAIN'] },
    { endpointType: 'vpe', enabled: ['private', 'vpe'], unreachable: ['private'], expected: [] },
    { endpointType: 'vpe', enabled: ['public', 'private'], unreachable: [], expected: ['CANNOT_DRAIN'] },
  ])(
    'with endpointType $endpointType, a cluster that has $enabled and no route to $unreachable, finds $expected',
    async ({ endpointType, enabled, unreachable, expected }) => {
      const world = connected([entry({ endpointType })]);
      Object.assign(world.sim.ibm.cluster('iks-vpc').endpoints, { enabled, unreachable });
      expect(await codes(world)).toEqual(expected);
    },
  );

  it("acts with the role of the profile that a key assumes, and not with the key's", async () => {
    const world = connected([], { IBMCLOUD_API_KEY: 'viewer-key', IBMCLOUD_IAM_PROFILE_ID: 'Profile-1' });
    world.sim.ibm.iam.keys.set('viewer-key', 'Viewer');
    await expect(world.plan(intent)).rejects.toThrow('refused the trusted profile Profile-1');
    world.sim.ibm.iam.profiles.set('Profile-1', { role: 'Administrator' });
    expect(await codes(world)).toEqual([]);
  });

  it("reads a pod's token anew for each exchange", async () => {
    const directory = mkdtempSync(join(tmpdir(), 'drover-'));
    try {
      const tokenFile = join(directory, 'token');
      const world = connected([entry({ apiKey: undefined, trustedProfile: { id: 'Profile-1', tokenFile } })]);
      await expect(world.plan(intent)).rejects.toThrow(`no service-account token can be read at ${tokenFile}`);
      for (const podToken of ['first-pod-token', 'rotated-pod-token']) {
        writeFileSync(tokenFile, `${podToken}\n`);
        world.sim.ibm.iam.profiles.set('Profile-1', { role: 'Administrator', podToken });
        expect(await codes(world)).toEqual([]);
        await world.runFor('2h');
      }
    } finally {
      rmSync(directory, { recursive: true });
    }
  });
});

describe('the checks of connections and clusters', () => {
  const probe = (world, caller = ADMIN, only = undefined) => probeProviders(world.core.clusters, caller, only);
  const summary = (checks) => checks.map(({ status, name }) => `${status} ${name}`);

  it('say what fails and how to fix it, and change nothing', async () => {
    const world = connected([entry(), entry({ name: 'old', apiKey: { env: 'OLD' } })], { OLD: 'deleted-key' });
    world.sim.ibm.cluster('iks-classic').kube.reachable = false;
    world.sim.ibm.cluster('roks-vpc').kube.denied.add('patch nodes');
    const checks = await probe(world);
    expect(summary(checks)).toEqual([
      'ok connection prod',
      'failed connection old',
      'ok cluster prod:iks-vpc',
      'failed cluster prod:roks-vpc',
      'failed cluster prod:iks-classic',
    ]);
    expect(checks[1].hint).toBe('Check OLD, and that the key has not been deleted.');
    expect({ hints: checks.filter(({ hint }) => hint).length, writes: world.record.writes }).toEqual({
      hints: 3,
      writes: [],
    });
  });

  it('show a caller only its own clusters', async () => {
    const [world, caller] = [connected([entry()]), { ...ADMIN, clusters: ['roks-*'] }];
    expect(await probe(world, caller)).toMatchObject([
      { message: 'It lists 1 cluster.' },
      { name: 'cluster prod:roks-vpc' },
    ]);
    expect((await probe(world, caller, 'iks-vpc'))[1].message).toContain('There is no cluster');
  });

  it('reach every cluster of a large fleet, or one by name', async () => {
    const world = connected([entry()]);
    const spec = { master: '1.33.12_1561', workers: '1.33.11_1558', pools: [{ name: 'default', zones: ['a'] }] };
    for (let index = 0; index < 50; index += 1) world.sim.ibm.add({ ...spec, name: `extra-${index}` });
    expect(summary(await probe(world)).filter((line) => line.startsWith('ok cluster '))).toHaveLength(53);
    expect(summary(await probe(world, ADMIN, 'extra-49'))).toEqual(['ok connection prod', 'ok cluster prod:extra-49']);
  });

  it('say how to add the first connection', async () => {
    expect(await probe(connected([]))).toMatchObject([
      { status: 'warning', hint: expect.stringContaining('RANCHER_URL') },
    ]);
  });
});
