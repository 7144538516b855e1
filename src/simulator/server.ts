import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { type HttpRequest, TransportError } from '../platform/transport.js';
import type { Simulator } from './simulator.js';

export interface SimulatorServer {
  origin: string;
  variables: Record<string, string>;
  stop(): Promise<void>;
}

/** Serves the simulator on loopback, on the wall clock. */
export async function listen(simulator: Simulator, port = 0): Promise<SimulatorServer> {
  let origin = '';
  const server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => {
    text(request)
      .then((body) => {
        const { method, url = '/', headers } = request;
        const answer = simulator.handle({ method, url: origin + url, headers, body } as HttpRequest, Date.now());
        response.writeHead(answer.status, answer.headers).end(answer.body);
      })
      .catch((error: unknown) =>
        error instanceof TransportError ? response.destroy() : response.writeHead(500).end(String(error)),
      );
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    origin,
    variables: simulator.variables(origin),
    async stop() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
