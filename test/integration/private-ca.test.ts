import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { rootCertificates } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { createCore } from '../support/core.js';
import { API_KEY } from '../../src/simulator/ibm/iam.js';
import { describeWith, Scope } from '../support/processes.js';
import { brokenPromises, ORIGIN, PATCH, World } from '../support/world.js';
import { IKS, oneCluster, ROKS } from '../support/ibm.js';

describeWith('openssl')('a private CA, over real TLS', () => {
  const scope = new Scope();
  let root, intermediate, stranger, server, admin, misnamed;

  function issue(name, issuer, ...extensions) {
    const [certFile, keyFile] = ['cert', 'key'].map((file) => join(scope.directory(), file));
    const flags = [
      ...`req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(' '),
      ...(issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : []),
      ...extensions.flatMap((extension) => ['-addext', extension]),
    ];
    execFileSync('openssl', [...flags, '-out', certFile, '-keyout', keyFile], { stdio: 'ignore' });
    return { certFile, keyFile, cert: readFileSync(certFile, 'utf8'), key: readFileSync(keyFile, 'utf8') };
  }

  beforeAll(() => {
    const [authority, leaf] = ['basicConstraints=critical,CA:TRUE', 'basicConstraints=CA:FALSE'];
    root = issue('root', undefined, authority);
    intermediate = issue('intermediate', root, authority);
    stranger = issue('stranger', root, authority);
    server = issue('server', intermediate, leaf, 'subjectAltName=IP:127.0.0.1');
    misnamed = issue('misnamed', intermediate, leaf, 'subjectAltName=DNS:other.test');
    admin = issue('admin', root, leaf);
  });
  afterAll(() => scope.close());

  /** Puts a TLS server in front of the simulator of the world that `worldOf` gives, and returns its origin. */
  async function front(worldOf, options = {}, { cert, key } = server) {
    const listener = createServer({ cert: cert + intermediate.cert, key, ...options }, async (request, response) => {
      const { method, url, headers } = request;
      const world = worldOf();
      const answer = world.sim.handle({ method, url: ORIGIN + url, headers, body: await text(request) }, world.now);
      response.writeHead(answer.status, answer.headers).end(answer.body);
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    scope.defer(() => listener.close().closeAllConnections());
    return `https://127.0.0.1:${listener.address().port}`;
  }

  /** Sends the world's https requests through real sockets, and returns the list that collects them. */
  function useSockets(world) {
    const [network, requests] = [createNetworkTransport(() => undefined), []];
    const transport = (request) =>
      request.url.startsWith('https:') ? (requests.push(request), network(request)) : world.runtime.transport(request);
    world.core = createCore({ ...world.runtime, transport });
    return requests;
  }

  describe('of an IBM cluster', () => {
    const connectedBy = (endpointType) => ({
      env: { IBMCLOUD_API_KEY: '', KEY: API_KEY },
      config: { connections: [{ name: 'prod', type: 'ibm', apiKey: { env: 'KEY' }, endpointType }] },
    });

    async function setUp(spec, endpointType, ca) {
      const subject = oneCluster(spec, connectedBy(endpointType));
      const origin = await front(() => subject.world, { ca: root.cert, requestCert: true });
      Object.assign(subject.iks.endpoints, {
        enabled: ['public', 'private', 'vpe'],
        unreachable: ['public', 'private', 'vpe'].filter((endpoint) => endpoint !== endpointType),
        origins: { [endpointType]: origin },
        certificates: { ca: ca.cert, cert: admin.cert, key: admin.key },
      });
      return { ...subject, requests: useSockets(subject.world) };
    }

    const cases = ['private', 'vpe'].flatMap((endpointType) => [
      { kind: 'Kubernetes', spec: IKS, endpointType },
      { kind: 'OpenShift', spec: ROKS, endpointType },
    ]);

    it.each(cases)('lets $kind be drained through its $endpointType endpoint', async ({ spec, endpointType }) => {
      const { world, roll, calls } = await setUp(spec, endpointType, root);
      expect(await roll(PATCH)).toMatchObject({ status: 'succeeded' });
      expect(calls('cordon')).toHaveLength(2);
      expect(brokenPromises(world.record)).toEqual([]);
    });

    it.each(cases)("refuses another CA's server for $kind at $endpointType", async ({ spec, endpointType }) => {
      const { findings } = await setUp(spec, endpointType, stranger);
      expect(await findings(PATCH)).toMatchObject([
        { code: 'CANNOT_DRAIN', message: expect.stringContaining('certificate') },
      ]);
    });

    it("is trusted beside the public CAs at OpenShift's VPE gateway", async () => {
      const { plan, requests } = await setUp(ROKS, 'vpe', root);
      await plan(PATCH);
      expect(requests[0].tls.ca).toEqual([...rootCertificates, root.cert]);
    });

    it('is not needed where the kubeconfig of OpenShift names a private host already', async () => {
      const { world, iks, findings } = oneCluster(ROKS, connectedBy('private'));
      iks.endpoints.enabled = ['private'];
      const paths = [];
      world.sim.fault = ({ path }, serve) => (paths.push(path), serve());
      expect(await findings(PATCH)).toEqual([]);
      expect(paths).toContain(`/iks-private-signed/${iks.id}/api/v1/nodes`);
      expect(paths).not.toContain('/global/v2/getCACert');
    });

    it('is reported when IBM does not give it', async () => {
      const { findings } = await setUp(ROKS, 'private', { cert: '' });
      expect(await findings(PATCH)).toMatchObject([
        { code: 'CANNOT_DRAIN', message: expect.stringContaining('no CA') },
      ]);
    });
  });

  describe('of Rancher', () => {
    async function discover(ca, certificate) {
      const url = await front(() => world, {}, certificate);
      const world = new World({ env: { IBMCLOUD_API_KEY: '', RANCHER_URL: url, RANCHER_CA_CERTS: ca?.cert ?? '' } });
      useSockets(world);
      return world.core.clusters.discover();
    }

    it.each(['root', 'intermediate'])('may be the %s certificate', async (name) => {
      const { clusters, failures } = await discover({ root, intermediate }[name]);
      expect(failures).toEqual([]);
      expect(clusters.length).toBeGreaterThan(0);
    });

    it.each([
      { why: 'no CA is given', attempt: () => discover(undefined) },
      { why: 'the CA is another intermediate of the same root', attempt: () => discover(stranger) },
      { why: "the certificate is another host's", attempt: () => discover(intermediate, misnamed) },
    ])('does not pass when $why', async ({ attempt }) => {
      expect(await attempt()).toMatchObject({
        clusters: [],
        failures: [{ message: expect.stringContaining('RANCHER_CA_CERTS') }],
      });
    });
  });
});
