import { Command, CommanderError } from 'commander';
import { VERSION } from '../platform/version.js';
import { addClusterCommands } from './commands/clusters.js';
import { addIntentCommands } from './commands/intents.js';
import { addServerCommands } from './commands/server.js';
import { addUpgradeCommands } from './commands/upgrades.js';
import { EXIT, report } from './failure.js';

const program = new Command('drover')
  .description('Upgrades Kubernetes nodes one at a time, with every step on record.')
  .version(VERSION)
  .exitOverride();

for (const add of [addServerCommands, addClusterCommands, addIntentCommands, addUpgradeCommands]) add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.refused;
  else process.exitCode = report(error, process.argv.includes('--json'));
}
