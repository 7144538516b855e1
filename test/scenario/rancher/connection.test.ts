import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { parse } from 'yaml';
import { RANCHER_TOKEN } from '../../../src/simulator/rancher/site.js';
import { ADMIN, ORIGIN, World } from '../../support/world.js';
import { OLD, SERVER, shop, WORK, WORK_AND_BATCH } from '../../support/rke2.js';

const [ACCESS, SECRET] = RANCHER_TOKEN.split(':');
const PEM = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----';
const namesSeenBy = async (world) =>
  (await world.core.clusters.discover(0)).clusters.map(({ connection, name }) => `${connection}:${name}`);
const failureOf = async (world) => (await world.core.clusters.discover(0)).failures[0];

describe('the Rancher connection', () => {
  it.each([
    { RANCHER_URL: `${ORIGIN}/v3` },
    { RANCHER_URL: `${ORIGIN}/` },
    { RANCHER_TOKEN_KEY: '', RANCHER_ACCESS_KEY: ACCESS, RANCHER_SECRET_KEY: SECRET },
  ])('connects with %j', async (env) => {
    expect(await namesSeenBy(shop({}, { env }).world)).toEqual(['rancher:shop']);
  });

  it.each([
    [{ RANCHER_URL: 'http://rancher.invalid' }, /RANCHER_URL must be https/],
    [{ RANCHER_TOKEN_KEY: '' }, /RANCHER_URL needs RANCHER_TOKEN_KEY/],
    [{ RANCHER_TOKEN_KEY: '', RANCHER_ACCESS_KEY: ACCESS }, /RANCHER_SECRET_KEY is not/],
    [{ RANCHER_TOKEN_KEY: `Bearer ${RANCHER_TOKEN}` }, /holds a space/],
    [{ RANCHER_CA_CERTS: 'not a certificate' }, /RANCHER_CA_CERTS is neither PEM/],
  ])('refuses %j at the start', (env, message) => {
    expect(() => new World({ fleet: false, env })).toThrow(message);
  });

  it('sends every request with the private CA', async () => {
    const { world } = shop({}, { env: { RANCHER_CA_CERTS: PEM } });
    const [authorities, handle] = [new Set(), world.sim.handle.bind(world.sim)];
    world.sim.handle = (request, now) => (
      request.url.includes('/k8s/') && authorities.add(request.tls?.ca),
      handle(request, now)
    );
    await world.plan(WORK);
    expect([...authorities]).toEqual([PEM]);
  });

  it('plans on a read-only entry of the config file, and refuses to upgrade', async () => {
    const entry = { name: 'dc1', type: 'rancher', url: ORIGIN, token: { env: 'DC1' }, access: 'read-only' };
    const { world } = shop({}, { env: { RANCHER_URL: '', DC1: RANCHER_TOKEN }, config: { connections: [entry] } });
    expect(await namesSeenBy(world)).toEqual(['dc1:shop']);
    await expect(world.submit(WORK)).rejects.toThrow(/read-only/);
  });

  it("lets an entry with the variables' name and key take their place, so that read-only holds", async () => {
    const entry = { name: 'rancher', type: 'rancher', url: ORIGIN, token: { env: 'RANCHER_TOKEN_KEY' } };
    const { world } = shop({}, { config: { connections: [{ ...entry, access: 'read-only' }] } });
    expect(await namesSeenBy(world)).toEqual(['rancher:shop']);
    await expect(world.submit(WORK)).rejects.toThrow(/read-only/);

    const otherKey = { env: { DC1: RANCHER_TOKEN }, config: { connections: [{ ...entry, token: { env: 'DC1' } }] } };
    expect(() => shop({}, otherKey)).toThrow('is used twice');
  });

  it('shows pools, nodes and images, and writes nothing', async () => {
    const { world, record } = shop({ namespace: 'team-a', version: 'v1.33.11+k3s1' });
    const listed = await world.core.clusters.resolve('shop', ADMIN);
    expect(listed).toMatchObject({ provider: 'k3s', version: 'v1.33.11+k3s1', nodeCount: 3, state: 'active' });
    const { view } = await world.core.clusters.providerOf(listed).observe(listed, { purpose: 'inventory' });
    expect(view).toMatchObject({
      pools: [
        { name: 'control', size: 1, roles: SERVER, image: OLD },
        { name: 'work', size: 2 },
      ],
      nodes: Array(3).fill({ health: 'ready', image: OLD, version: 'v1.33.11+k3s1' }),
    });
    expect(record.writes).toEqual([]);
  });

  it('explains a token that is scoped to one cluster, without showing it', async () => {
    const { world, site, cluster } = shop();
    site.tokenScope = cluster.id;
    const { code, message } = await failureOf(world);
    expect({ code, message }).toEqual({ code: 'PROVIDER_DENIED', message: expect.stringContaining('no scope') });
    expect(message).not.toContain(SECRET);
  });

  it('names the right that a write lacks', async () => {
    const { world, site } = shop();
    site.denied.add('patch machinedeployments.cluster.x-k8s.io');
    expect((await world.roll(WORK)).problem).toMatchObject({
      code: 'REQUEST_REFUSED',
      message: expect.stringContaining('cannot patch resource "machinedeployments"'),
    });
  });

  it("may read /metrics with the guide's RoleTemplate, for the check of removed APIs", () => {
    const [role] = readFileSync('docs/reference/rancher.md', 'utf8').match(
      /apiVersion: .*\nkind: RoleTemplate\n[^]*?(?=---)/,
    );
    expect(parse(role).rules).toContainEqual({ nonResourceURLs: ['/metrics'], verbs: ['get'] });
  });

  it("needs no right beyond the guide's GlobalRole", async () => {
    const pools = [
      { name: 'control', roles: SERVER, config: 'shared' },
      { name: 'work', config: 'shared' },
      { name: 'batch' },
    ];
    const { world, site } = shop({ pools });
    site.namespacedOnly = true;
    const upgrade = await world.roll(WORK_AND_BATCH);
    expect(upgrade.status).toBe('succeeded');
    expect((await world.roll({ ...WORK, pools: ['control'] })).status).toBe('succeeded');

    const [role] = readFileSync('docs/reference/rancher.md', 'utf8').match(
      /apiVersion: .*\nkind: GlobalRole\n[^`]*?(?=```)/,
    );
    const { rules: global, namespacedRules } = parse(role);
    const rules = [...global, ...namespacedRules['fleet-default']];
    const allows = (right) => {
      const [, verb, resource, group] = /^(\w+) (\w+)\.?(.*)$/.exec(right);
      return rules.some(
        ({ apiGroups, resources, verbs }) =>
          apiGroups.includes(group) && verbs.includes(verb) && resources.some((one) => one === '*' || one === resource),
      );
    };
    expect([...site.rightsUsed].filter((right) => !allows(right))).toEqual([]);
  });
});
