import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable, pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { createNetworkTransport } from '../../src/platform/network-transport.js';
import { MAX_ANSWER_BYTES, MIB } from '../../src/platform/transport.js';

describe('an answer without end', () => {
  const spaces = Buffer.alloc(MIB, ' ');
  const zipped = gzipSync(spaces);
  const transport = createNetworkTransport(() => undefined);
  let url;

  function* forever(chunk) {
    for (;;) yield chunk;
  }

  const server = createServer((request, response) => {
    if (request.url === '/full') return response.end(Buffer.alloc(MAX_ANSWER_BYTES, 'é'));
    if (request.url === '/zipped') response.setHeader('content-encoding', 'gzip');
    pipeline(Readable.from(forever(request.url === '/zipped' ? zipped : spaces)), response, () => {});
  });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${server.address().port}`;
  });
  afterAll(() => server.close().closeAllConnections());

  it.each(['/plain', '/zipped'])('is cut off at %s, and the request may have landed', async (path) => {
    await expect(transport({ method: 'POST', url: url + path })).rejects.toMatchObject({
      message: 'the answer is larger than 1 MiB',
      maybeSent: true,
    });
  });

  it('differs from one of just the limit, which is read whole', async () => {
    const { body } = await transport({ method: 'GET', url: `${url}/full` });
    expect(body === 'é'.repeat(MAX_ANSWER_BYTES / 2)).toBe(true);
  });

  it("fails a provider's read and leaves its write unknown, in bounded memory", async () => {
    const program = `
      import { createNetworkTransport } from './src/platform/network-transport.ts';
      import { RancherApi } from './src/providers/rancher/client/api.ts';
      const parts = { transport: createNetworkTransport(() => undefined), clock: Date };
      const api = new RancherApi({ name: 'rancher', url: '${url}', token: 'token' }, parts);
      const read = await api.read(api.management.nodes()).catch(({ code }) => code);
      const write = await api.send({ method: 'POST', path: '/write', body: {} }, Infinity);
      console.log(JSON.stringify({ read, write, peakMib: process.resourceUsage().maxRSS / 1024 }));`;
    const flags = ['--max-old-space-size=128', '--import', './scripts/lib/typescript.js', '--input-type=module'];
    const { stdout } = await promisify(execFile)(process.execPath, [...flags, '--eval', program]);
    const { peakMib, ...results } = JSON.parse(stdout);
    expect(results).toEqual({
      read: 'PROVIDER_UNREACHABLE',
      write: { is: 'unknown', detail: 'the answer is larger than 128 MiB' },
    });
    // Buffers lie outside the heap, so its cap alone would not notice them.
    expect(peakMib).toBeLessThan(600);
  });
});
