import { setFlagsFromString } from 'node:v8';
import { readSettings, type ServeFlags } from '../../platform/settings.js';
import { stopSignal } from './signals.js';

export async function runService(flags: ServeFlags): Promise<void> {
  const settings = readSettings(process.env, flags);
  // On a large machine V8 lets garbage grow to four times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=30');
  const stopped = stopSignal();
  const service = await (await import('../../app/serve.js')).serve(settings);
  await stopped;
  await service.stop();
  // Idle connections to providers would keep the process for a while.
  process.exit();
}
