import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, it } from '@jest/globals';
import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { proxyFromEnv } from '../../src/platform/proxy.js';
import { describeWith, Scope } from '../support/processes.js';

describe('the choice of proxy', () => {
  const HTTPS_PROXY = 'http://127.0.0.1:3128';

  it.each([
    ['https://api.example.com', '', true],
    ['https://127.0.0.1:8443', '', false],
    ['https://localhost', '', false],
    ['https://[::1]', '', false],
    ['https://api.example.com', '*', false],
    ['https://api.example.com', 'other.test, .Example.com', false],
    ['https://api.example.com', 'example.com', false],
    ['https://badexample.com', 'example.com', true],
    ['https://api.example.com', 'example.com:443', false],
    ['https://api.example.com:31000', 'example.com:443', true],
    ['https://192.0.2.7:6443', '192.0.2.0/24', false],
    ['https://198.51.100.7', '192.0.2.0/24', true],
    ['https://[2001:db8::1]', '2001:db8::1', false],
  ])('for %s with NO_PROXY=%s is the proxy: %s', (url, NO_PROXY, proxied) => {
    expect(proxyFromEnv({ HTTPS_PROXY, NO_PROXY })(url)).toBe(proxied ? HTTPS_PROXY : undefined);
  });

  it('takes lower case and a bare address, and refuses another protocol', () => {
    expect(proxyFromEnv({ https_proxy: '127.0.0.1:3128' })('https://api.example.com')).toBe(HTTPS_PROXY);
    expect(() => proxyFromEnv({ HTTPS_PROXY: 'socks5://127.0.0.1' })).toThrow('HTTPS_PROXY must be a URL');
  });
});

describeWith('openssl')('a request through a proxy', () => {
  const scope = new Scope();
  afterEach(() => scope.close());

  async function listening(server) {
    const sockets = [];
    await once(server.on('connection', (socket) => sockets.push(socket)).listen(0, '127.0.0.1'), 'listening');
    scope.defer(() => (sockets.forEach((socket) => socket.destroy()), server.close()));
    return server.address().port;
  }

  async function setUp(password) {
    const [certFile, keyFile] = ['cert', 'key'].map((name) => join(scope.directory(), name));
    const flags =
      'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=admin -addext subjectAltName=IP:127.0.0.1';
    execFileSync('openssl', [...flags.split(' '), '-out', certFile, '-keyout', keyFile], { stdio: 'ignore' });
    const [cert, key] = [certFile, keyFile].map((file) => readFileSync(file, 'utf8'));
    const tls = { ca: cert, cert, key };
    const greet = ({ socket }, response) => response.end(socket.getPeerCertificate().subject.CN);
    const port = await listening(createTlsServer({ ...tls, requestCert: true }, greet));
    const tunnels = [];
    const proxy = createServer().on('connect', ({ url, headers }, client) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('user:right-password')}`)
        return client.end('HTTP/1.1 407 No\r\n\r\n');
      tunnels.push(url);
      const server = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      client
        .on('error', () => {})
        .pipe(server.on('error', () => {}))
        .pipe(client);
    });
    const proxyUrl = `http://user:${password}@127.0.0.1:${await listening(proxy)}`;
    const send = () =>
      createNetworkTransport(() => proxyUrl)({ method: 'GET', url: `https://127.0.0.1:${port}/`, tls });
    return { send, tunnels, port };
  }

  it("keeps the cluster's CA and the client certificate inside the tunnel", async () => {
    const { send, tunnels, port } = await setUp('right-password');
    expect({ body: (await send()).body, tunnels }).toEqual({ body: 'admin', tunnels: [`127.0.0.1:${port}`] });
  });

  it('counts as never sent when the proxy refuses, and names the proxy without its password', async () => {
    const error = await (await setUp('wrong-password')).send().catch((cause) => cause);
    expect(error.maybeSent).toBe(false);
    expect(error.message).toMatch(/HTTP 407, through the proxy 127\.0\.0\.1:\d+$/);
  });
});
