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
import { EXIT_STATUSES } from './failure.js';
import { tell } from './output.js';
import { CLI_VARIABLES } from './variables.js';

/** Lays out terms and their meanings as commander lays out options. */
function helpList(title: string, meanings: [string, string][]): string {
  const help = program.createHelp();
  help.prepareContext({ helpWidth: process.stdout.columns });
  const width = Math.max(...meanings.map(([term]) => term.length));
  return [title, ...meanings.map(([term, text]) => help.formatItem(term, width, text.replaceAll('`', '"'), help))].join(
    '\n',
  );
}

const afterHelp = (): string => `
Examples:
  drover demo
  drover upgrade prod-eu --kube-version 1.35 --dry-run
  drover apply -f upgrade.yaml --wait

${helpList('Environment:', [
  ['DROVER_URL', CLI_VARIABLES.DROVER_URL],
  ['DROVER_TOKEN', CLI_VARIABLES.DROVER_TOKEN],
])}

${helpList('Exit status:', EXIT_STATUSES)}`;

const GROUPS = {
  'Plan and start:': [addIntentCommands],
  'Follow and steer:': [addUpgradeCommands, addSteeringCommands, addExplainCommands],
  'Clusters:': [addClusterCommands, addDriftCommands, addCheckCommands],
  'Calendar and campaigns:': [addCalendarCommands, addCampaignCommands],
  'Sign in:': [addLoginCommands],
  'Run the service:': [addServerCommands, addDoctorCommands, addTokenCommands, addAuditCommands, addRebuildCommands],
};

export const program: Command = new Command('drover')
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
  .addHelpText('after', afterHelp)
  .exitOverride();

for (const [heading, adders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const add of adders) add(program);
}
program.commandsGroup('Help:').helpCommand('help [command]', 'Show the options and examples of a command');
