import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { DroverError, messageOf } from '../../contract/errors.js';
import { parseJson } from '../../platform/json.js';
import { badSetting, portSetting } from '../../platform/settings.js';
import { copyFleet } from '../../simulator/fleet-copy/index.js';
import { listen, type SimulatorServer } from '../../simulator/server.js';
import { Simulator } from '../../simulator/simulator.js';
import { refusedInput } from '../failure.js';
import { print, tell } from '../output.js';
import { stopSignal } from './signals.js';

export interface SimulateFlags {
  port?: string;
  speed?: string;
  fleet?: string;
  fail?: string[];
}

async function addFleet(sim: Simulator, file: string): Promise<void> {
  const refuse = (cause: string): DroverError =>
    refusedInput(`--fleet ${file}: ${cause} It takes the output of "drover clusters --json".`);
  const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file)).catch((error: unknown) =>
    Promise.reject(refuse(`${messageOf(error)}.`)),
  );
  // PowerShell redirects output as UTF-16.
  const answer = parseJson(legacyHookDecode(bytes));
  if (answer === undefined) throw refuse('The file is not JSON.');
  try {
    tell(...copyFleet(sim, answer));
  } catch (error) {
    throw error instanceof DroverError ? refuse(error.message) : error;
  }
}

export async function startSimulator({
  port = '0',
  speed = '1',
  fleet,
  fail = [],
}: SimulateFlags): Promise<SimulatorServer> {
  if (!(Number(speed) > 0 && Number.isFinite(Number(speed))))
    throw badSetting('--speed', `is "${speed}", but must be a number above 0`);
  const sim = new Simulator({ now: Date.now(), speed: Number(speed) });
  if (fleet === undefined) sim.withBuiltInFleet();
  else await addFleet(sim, fleet);
  for (const drill of fail) sim.drills.start(drill);
  const server = await listen(sim, portSetting(port));
  tell(...fail.map((drill) => `To fix ${drill}: curl -X DELETE ${server.origin}/failures/${drill}`));
  return server;
}

export async function runSimulator(flags: SimulateFlags): Promise<void> {
  const server = await startSimulator(flags);
  print(...Object.entries(server.variables).map(([name, value]) => `${name}=${value}`), '# ready');
  await stopSignal();
  await server.stop();
}
