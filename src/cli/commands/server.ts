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
    .option(
      '--speed <factor>',
      `how many times as fast the providers work. Drover's own deadlines, soaks and windows keep real time (default: ${speed})`,
    )
    .option(
      '--fleet <file>',
      'simulate the clusters in this output of "drover clusters --json", up to 20,000 nodes (default: a built-in fleet)',
    )
    .option(
      '--fail <failure[:cluster]>',
      'start with a failure, on every cluster unless you name one; may be repeated. With "lost-node" a node does not come back, with "bad-image" a new image never becomes Ready, with "bad-flag" any new kubelet flag stops the kubelet, and with "blocking-budget" a PodDisruptionBudget allows no eviction. "provider-down" answers every request with 502, and takes no cluster',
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
    .description(
      'Runs Drover: the API, the console, and the workers that carry out upgrades. Its other settings are environment variables and the config file. A bad setting stops start-up, with a message that names it.',
    )
    .option(
      '--role <role>',
      '"api" serves the API and the console, "worker" carries out upgrades, and "all" does both. The first two need DATABASE_URL (default: all)',
    )
    .option(
      '--host <host>',
      'the address to listen on. Off loopback, serve TLS or put a TLS proxy in front (default: 127.0.0.1)',
    )
    .option(
      '--port <port>',
      'the port to listen on. A worker listens, for probes and metrics, only if it is given one (default: 7420)',
    )
    .option(
      '--data-dir <dir>',
      'where the embedded database and the admin token are kept (default: DROVER_DATA_DIR, or ~/.local/share/drover)',
    )
    .option(
      '--config <file>',
      'the config file, with connections, OIDC, policies, checks, silences, hooks and notifications',
    )
    .action(async (flags: ServeFlags) => (await import('../run/serve.js')).runService(flags));
  addSimulation(program, 'rehearse', 'Run a throwaway Drover on simulated clusters, to practise on', 120)
    .description(
      'Runs a throwaway Drover that knows only simulated clusters, and prints how to reach its console and its API. It takes no setting from your environment, and forgets everything at Ctrl-C.',
    )
    .action(async (flags: SimulateFlags) => (await import('../run/rehearse.js')).runRehearsal(flags));
  addSimulation(program, 'simulate', 'Run simulated providers on loopback', 1)
    .description(
      'Runs simulated providers on loopback. It prints the variables that point a Drover server at them, and then "# ready".',
    )
    .option('--port <port>', 'the port to listen on (default: any free one)')
    .action(async (flags: SimulateFlags) => (await import('../run/simulate.js')).runSimulator(flags));
  addPlainCommand(program, 'demo', 'Roll a simulated cluster from start to end', ['drover demo']).action(async () =>
    (await import('../run/demo.js')).runDemo(),
  );
}
