import { Command, CommanderError } from 'commander';
import { VERSION } from '../platform/version.js';
import { addClusterCommands } from './commands/clusters.js';
import { addIntentCommands } from './commands/intents.js';
import { addServerCommands } from './commands/server.js';
import { addUpgradeCommands } from './commands/upgrades.js';
import { addCalendarCommands } from './commands/calendar.js';
import { addCampaignCommands } from './commands/campaigns.js';
import { addTokenCommands } from './commands/tokens.js';
import { addAuditCommands } from './commands/audit.js';
import { addDoctorCommands } from './commands/doctor.js';
import { addRebuildCommands } from './commands/rebuild.js';
import { EXIT, report } from './failure.js';

const program = new Command('drover')
  .description('Upgrades Kubernetes nodes one at a time, with every step on record.')
  .version(VERSION)
  .exitOverride();

for (const add of [
  addServerCommands,
  addClusterCommands,
  addIntentCommands,
  addUpgradeCommands,
  addCalendarCommands,
  addCampaignCommands,
  addTokenCommands,
  addAuditCommands,
  addDoctorCommands,
  addRebuildCommands,
])
  add(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.refused;
  else process.exitCode = report(error, process.argv.includes('--json'));
}
