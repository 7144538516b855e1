import { Command } from 'commander';
import { VERSION } from '../platform/version.js';
import { addCheckCommands } from './commands/check.js';
import { addClusterCommands } from './commands/clusters.js';
import { addDriftCommands } from './commands/drift.js';
import { addExplainCommands } from './commands/explain.js';
import { addIntentCommands } from './commands/intents.js';
import { addLoginCommands } from './commands/login.js';
import { addServerCommands } from './commands/server.js';
import { addUpgradeCommands } from './commands/upgrades.js';
import { addCalendarCommands } from './commands/calendar.js';
import { addCampaignCommands } from './commands/campaigns.js';
import { addTokenCommands } from './commands/tokens.js';
import { addAuditCommands } from './commands/audit.js';
import { addDoctorCommands } from './commands/doctor.js';
import { addRebuildCommands } from './commands/rebuild.js';
import { addSteeringCommands } from './commands/steering.js';
import { tell } from './output.js';

const AFTER_HELP = `
Examples:
  drover demo
  drover upgrade prod-eu --kube-version 1.35 --dry-run
  drover apply -f upgrade.yaml --wait

DROVER_URL names the server, by default the local one. Sign in with "drover login", or set DROVER_TOKEN.

Exit status:
  0  done
  2  the input was refused, or the plan is blocked
  3  the awaited upgrade did not succeed, or check or drift found something
  1  anything else`;

const GROUPS = {
  'Plan and start:': [addIntentCommands],
  'Follow and steer:': [addUpgradeCommands, addSteeringCommands, addExplainCommands],
  'Clusters:': [addClusterCommands, addDriftCommands, addCheckCommands],
  'Calendar and campaigns:': [addCalendarCommands, addCampaignCommands],
  'Sign in:': [addLoginCommands],
  'Run the service:': [addServerCommands, addDoctorCommands, addTokenCommands, addAuditCommands, addRebuildCommands],
};

export const program = new Command('drover')
  .description('Upgrades Kubernetes nodes one at a time, with every step on record.')
  .version(VERSION)
  // Otherwise "drover upgrade prod --version 1.35" would print Drover's version and exit with 0.
  .enablePositionalOptions()
  .configureOutput({
    outputError: (text) =>
      tell(
        ...text
          .trimEnd()
          .replace(/^error/, 'Error')
          .split('\n'),
      ),
  })
  .configureHelp({
    subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
  })
  .showHelpAfterError('Add --help for the options and examples.')
  .addHelpText('after', AFTER_HELP)
  .exitOverride();

for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}
program.commandsGroup('Help:').helpCommand('help [command]', 'Show the options and examples of a command');
