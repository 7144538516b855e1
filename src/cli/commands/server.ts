import type { Command } from 'commander';
import type { ServeFlags } from '../../platform/settings.js';

// The service and the simulator are loaded only by the commands that run them, which keeps the others quick.
export function addServerCommands(program: Command): void {
  program
    .command('serve')
    .description('Run the API and the workers')
    .option('--role <role>', 'all, api or worker (default: all)')
    .option('--host <host>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <port>', 'the port to listen on (default: 7420; a worker listens only if given one)')
    .option('--data-dir <dir>', 'where the embedded database and the admin token are kept')
    .option('--config <file>', 'connections, policies, hooks, notifications and OIDC')
    .action(async (flags: ServeFlags) => (await import('../run/serve.js')).runService(flags));
  program
    .command('simulate')
    .description('Run simulated providers on loopback, and print the variables that point Drover at them')
    .option('--port <port>', 'the port to listen on (default: any free one)')
    .option('--speed <factor>', 'how many times as fast provider time passes (default: 1)')
    .option('--fleet <file>', 'simulate the clusters of this output of "drover clusters --json"')
    .action(async (flags: { port?: string; speed?: string; fleet?: string }) =>
      (await import('../run/simulate.js')).runSimulator(flags),
    );
  program
    .command('demo')
    .description('Roll a simulated cluster from start to end')
    .action(async () => (await import('../run/demo.js')).runDemo());
}
