import type { Command } from 'commander';
import type { ServeFlags } from '../../platform/settings.js';
import { addPlainCommand, collect } from '../command.js';
import type { SimulateFlags } from '../run/simulate.js';

function addSimulation(program: Command, name: string, summary: string, speed: number): Command {
  const examples = ['--speed 600', '--fleet clusters.json', '--fail bad-flag:rke2-vsphere'];
  return addPlainCommand(
    program,
    name,
    summary,
    examples.map((flags) => `drover ${name} ${flags}`),
  )
    .option('--speed <factor>', `how many times as fast provider time passes (default: ${speed})`)
    .option('--fleet <file>', 'simulate the clusters of this output of "drover clusters --json"')
    .option(
      '--fail <failure[:cluster]>',
      'for a drill: lost-node, bad-image, bad-flag, blocking-budget or provider-down; may be repeated',
      collect,
    );
}

// The service and the simulator are loaded only by the commands that run them, which keeps the others quick.
export function addServerCommands(program: Command): void {
  addPlainCommand(program, 'serve', 'Run the API and the workers', [
    'drover serve',
    'drover serve --host 0.0.0.0 --config drover.yaml',
    'drover serve --role worker',
  ])
    .option('--role <role>', 'all, api or worker (default: all)')
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <port>', 'the port to listen on (default: 7420; a worker listens only if given one)')
    .option('--data-dir <dir>', 'where the embedded database and the admin token are kept')
    .option('--config <file>', 'connections, policies, hooks, notifications and OIDC')
    .action(async (flags: ServeFlags) => (await import('../run/serve.js')).runService(flags));
  addSimulation(program, 'rehearse', 'Run a throwaway Drover on simulated clusters, to practise on', 120).action(
    async (flags: SimulateFlags) => (await import('../run/rehearse.js')).runRehearsal(flags),
  );
  addSimulation(
    program,
    'simulate',
    'Run simulated providers on loopback, and print the variables that point Drover at them',
    1,
  )
    .option('--port <port>', 'the port to listen on (default: any free one)')
    .action(async (flags: SimulateFlags) => (await import('../run/simulate.js')).runSimulator(flags));
  addPlainCommand(program, 'demo', 'Roll a simulated cluster from start to end', ['drover demo']).action(async () =>
    (await import('../run/demo.js')).runDemo(),
  );
}
