// Runs the service and the console against the simulator, and reloads each when its source changes. Build first.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer as createTcpServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createServer } from 'vite';
import { listen } from '../dist/simulator/server.js';
import { Simulator } from '../dist/simulator/simulator.js';
import { root } from './lib/run.js';

async function freePort() {
  const server = createTcpServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

// The simulator lives in this process, so upgrades in flight go on when the service restarts.
const simulator = await listen(new Simulator({ now: Date.now(), speed: 60 }).withBuiltInFleet());
const dataDir = mkdtempSync(join(tmpdir(), 'drover-dev-'));
process.on('exit', () => rmSync(dataDir, { recursive: true, force: true }));
const token = randomBytes(24).toString('base64url');
const port = await freePort();
const api = `http://127.0.0.1:${port}`;

const web = await createServer({
  root: join(root, 'src/web'),
  server: { host: '127.0.0.1', proxy: { '/v1': api, '/docs': api, '/openapi.json': api } },
});
await web.listen();
console.log(`Console: ${web.resolvedUrls.local[0]}#token=${token}`);
console.log(`Command line: export DROVER_URL=${api} DROVER_TOKEN=${token}`);

const nest = ['node_modules/@nestjs/cli/bin/nest.js', 'start', '--watch', '--preserveWatchOutput', '--no-shell'];
const service = spawn(process.execPath, [...nest, '--', 'serve', '--port', String(port), '--data-dir', dataDir], {
  cwd: root,
  stdio: 'inherit',
  // Only PATH is inherited, so the service cannot reach a real account or database.
  env: {
    PATH: process.env.PATH,
    HOME: dataDir,
    ...simulator.variables,
    DROVER_ADMIN_TOKEN: token,
    DROVER_POLL_INTERVAL: '1s',
  },
});
// Vite's own listener would exit before the service has stopped.
process.removeAllListeners('SIGTERM');
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => service.kill(signal));
const [status] = await once(service, 'exit');
process.exit(status ?? 0);
