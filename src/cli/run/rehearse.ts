import { print } from '../output.js';
import { howToReach, withSandbox } from './sandbox.js';
import { stopSignal } from './signals.js';
import { type SimulateFlags, startSimulator } from './simulate.js';

export async function runRehearsal({ speed = '120', ...flags }: Omit<SimulateFlags, 'port'>): Promise<void> {
  const simulator = await startSimulator({ speed, ...flags });
  const stopped = stopSignal();
  try {
    await withSandbox(simulator.variables, async (sandbox) => {
      print(
        `This Drover knows only simulated clusters, whose time passes ${speed} times as fast.`,
        'It serves until Ctrl-C, and then forgets everything.',
        '',
        ...howToReach(sandbox),
      );
      await stopped;
    });
  } finally {
    await simulator.stop();
  }
}
