import { badSetting, portSetting } from '../../platform/settings.js';
import { listen } from '../../simulator/server.js';
import { Simulator } from '../../simulator/simulator.js';
import { print } from '../output.js';
import { stopSignal } from './signals.js';

export async function runSimulator({ port = '0', speed = '1' }: { port?: string; speed?: string }): Promise<void> {
  if (!(Number(speed) > 0 && Number.isFinite(Number(speed))))
    throw badSetting('--speed', `is "${speed}", but must be a number above 0`);
  const server = await listen(
    new Simulator({ now: Date.now(), speed: Number(speed) }).withBuiltInFleet(),
    portSetting(port),
  );
  print(...Object.entries(server.variables).map(([name, value]) => `${name}=${value}`), '# ready');
  await stopSignal();
  await server.stop();
}
