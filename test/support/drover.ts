import { fileURLToPath } from 'node:url';
import { listen } from '../../src/simulator/server.js';
import { Simulator } from '../../src/simulator/simulator.js';
import { dataDirectory } from './data-directory.js';
import { eventually, freePort } from './processes.js';

export const BIN = fileURLToPath(new URL('../../bin/drover.js', import.meta.url));
export const TOKEN = 'test-admin-token';

/** Starts the simulator in this process, on loopback, so that a test can read its record. */
export async function startSimulator(scope, { speed = 600, fleet = true } = {}) {
  const sim = new Simulator({ now: Date.now(), speed });
  if (fleet) sim.withBuiltInFleet();
  const server = await listen(sim);
  scope.defer(server.stop);
  return { sim, record: sim.record, ...server };
}

/** Runs the built CLI to its end. It inherits no variable, so it can reach only what the test names. */
export async function runCli(scope, args, env = {}, input = '') {
  const cli = scope.spawn(process.execPath, [BIN, ...args], {
    env: { HOME: scope.directory(), DROVER_URL: 'http://127.0.0.1:1', ...env },
  });
  cli.child.stdin.on('error', () => {}).end(input);
  return { status: await cli.exited, stdout: cli.stdout, stderr: cli.stderr };
}

/** Starts a real `drover serve` process. */
export async function startDrover(scope, env = {}, args = []) {
  const [port, dataDir] = [await freePort(), await dataDirectory(scope)];
  const drover = {
    url: `http://127.0.0.1:${port}`,
    dataDir,
    async start() {
      const variables = { HOME: dataDir, DROVER_ADMIN_TOKEN: TOKEN, DROVER_POLL_INTERVAL: '200ms', ...env };
      const started = scope.spawn(
        process.execPath,
        [BIN, 'serve', '--port', String(port), '--data-dir', dataDir, ...args],
        { env: variables },
      );
      drover.process = started;
      await eventually(() => started.child.exitCode !== null || started.stderr.includes('Drover is ready'));
      if (started.child.exitCode !== null) throw new Error(started.stderr);
    },
    async api(method, path, body, headers = {}) {
      const response = await fetch(drover.url + path, {
        method,
        headers: { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json', ...headers },
        body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = /^application\/(problem\+)?json/.test(response.headers.get('content-type') ?? '');
      return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
    },
    cli: (cliArgs, input) => runCli(scope, cliArgs, { DROVER_URL: drover.url, DROVER_TOKEN: TOKEN }, input),
    settle: (id) =>
      eventually(async () => {
        const { body } = await drover.api('GET', `/v1/upgrades/${id}`);
        return ['succeeded', 'partial', 'aborted', 'halted'].includes(body.status) && body;
      }),
  };
  await drover.start();
  return drover;
}
