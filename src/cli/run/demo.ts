import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { readSettings } from '../../platform/settings.js';
import { serve } from '../../service/serve.js';
import { listen } from '../../simulator/server.js';
import { Simulator } from '../../simulator/simulator.js';
import { Client } from '../client.js';
import { print, tell } from '../output.js';
import { renderPlan, renderUpgrade } from '../render.js';
import { watch } from '../watch.js';

const SPEED = 120;
const INTENT = { cluster: 'iks-vpc', change: { type: 'kubernetes-version', version: '1.34' }, reason: 'The demo' };

export async function runDemo(): Promise<void> {
  tell(`Starting Drover and a simulated IBM Cloud, whose time passes ${SPEED} times as fast.`);
  const simulator = await listen(new Simulator({ now: Date.now(), speed: SPEED }).withBuiltInFleet());
  const dataDir = await mkdtemp(join(tmpdir(), 'drover-demo-'));
  const token = randomBytes(24).toString('base64url');
  // Nothing of the user's environment goes in, so the demo cannot reach a real account or database.
  const env = {
    ...simulator.variables,
    DROVER_ADMIN_TOKEN: token,
    DROVER_LOG_LEVEL: 'error',
    DROVER_POLL_INTERVAL: '400ms',
  };
  const service = await serve(readSettings(env, { port: '0', dataDir }));
  try {
    const client = new Client(service.url, token);
    print(...renderPlan(await client.send<Plan>('POST', '/v1/plans', INTENT)), '');
    const { id } = await client.send<Upgrade>('POST', '/v1/upgrades', INTENT);
    print('', ...renderUpgrade(await watch(client, id)));
  } finally {
    await service.stop();
    await simulator.stop();
    await rm(dataDir, { recursive: true, force: true });
  }
}
