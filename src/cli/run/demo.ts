import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client, itemPath } from '../client.js';
import { EXIT } from '../failure.js';
import { print, tell } from '../output.js';
import { pollUntilSettled } from '../poll.js';
import { showProgress } from '../progress.js';
import { renderPlan, renderUpgrade } from '../render.js';
import { howToReach, type Sandbox, withSandbox } from './sandbox.js';
import { stopSignal } from './signals.js';
import { startSimulator } from './simulate.js';

const SPEED = 120;
const change = { type: 'kubernetes-version', version: '1.34' };
const INTENT = { cluster: 'iks-vpc', change, reason: 'The demo' };

/** These give the console's other screens something to show and something to press. */
const SAMPLE_DOCUMENTS = {
  '/v1/windows/weekend': { timezone: 'UTC', days: ['sat', 'sun'], start: '22:00', end: '04:00', clusters: ['roks-*'] },
  '/v1/campaigns/to-1-34': {
    intent: { change, reason: 'The demo' },
    waves: [
      { name: 'canary', clusters: ['gke-managed'] },
      { name: 'prod', clusters: ['aks-managed', 'rke2-vsphere'], concurrency: 2, approval: 'required' },
    ],
  },
};

/** Unlike `drover watch`, this does not say on Ctrl-C that the upgrade goes on, because the demo's server stops too. */
async function show(client: Client, first: Upgrade, stop: AbortSignal): Promise<Upgrade> {
  const read = (): Promise<Upgrade> => client.get(itemPath('upgrades', first.id));
  const upgrade = await pollUntilSettled(first, read, showProgress(first.id), stop);
  if (!stop.aborted) print('', ...renderUpgrade(upgrade));
  return upgrade;
}

async function perform({ url, token }: Sandbox, stopped: Promise<void>): Promise<void> {
  const stop = new AbortController();
  void stopped.then(() => stop.abort());
  const client = new Client(url, token);
  print(...renderPlan(await client.send<Plan>('POST', '/v1/plans', INTENT)), '');
  const upgrade = await client.send<Upgrade>('POST', '/v1/upgrades', INTENT);
  if (!process.stdout.isTTY) {
    if ((await show(client, upgrade, stop.signal)).status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
    return;
  }
  print(
    'Watch and steer it in the console. This link is signed in:',
    `  ${url}/upgrades/${upgrade.id}#token=${token}`,
    '',
  );
  for (const [path, document] of Object.entries(SAMPLE_DOCUMENTS)) await client.send('PUT', path, document);
  await show(client, upgrade, stop.signal);
  if (stop.signal.aborted) return;
  print('', 'The demo keeps serving until Ctrl-C, and then forgets everything.', ...howToReach({ url, token }));
  await stopped;
}

export async function runDemo(): Promise<void> {
  const stopped = stopSignal();
  tell(`Starting Drover, and a simulated IBM Cloud and Rancher whose time passes ${SPEED} times as fast.`);
  const simulator = await startSimulator({ speed: String(SPEED) });
  try {
    await withSandbox(simulator.variables, (sandbox) => perform(sandbox, stopped));
  } finally {
    await simulator.stop();
  }
}
