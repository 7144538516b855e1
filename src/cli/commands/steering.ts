import type { Command } from 'commander';
import type { CommandName } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client, itemPath } from '../client.js';
import { addCommand } from '../command.js';
import { showOutcome, type WaitOption } from '../watch.js';
import { addApproveCommand } from './approve.js';
import { addRevertCommand } from './revert.js';

const STEERING: Record<Exclude<CommandName, 'approve'>, { description: string; example: string }> = {
  pause: { description: 'Finish the step in flight, then start nothing', example: '--reason "Incident 4711"' },
  resume: { description: 'Go on with a paused upgrade', example: '--wait' },
  retry: { description: 'Look again, and go on with a halted upgrade', example: '--wait' },
  skip: { description: 'Leave a node as it is, even if down, and go on', example: '--node worker-3' },
  abort: { description: 'End an upgrade; nodes stay as they are', example: '--reason "Wrong version"' },
};

/** Makes the command post its options to a route that answers with an upgrade. */
export function steers(command: Command, pathOf: (argument: string) => string): Command {
  return command
    .option('--reason <text>', 'why, for the record')
    .action(async (argument: string, options: WaitOption) => {
      const { json, wait, ...body } = options;
      const client = new Client();
      await showOutcome(client, await client.send<Upgrade>('POST', pathOf(argument), body), { json, wait });
    });
}

export function addSteeringCommands(program: Command): void {
  for (const [name, { description, example }] of Object.entries(STEERING)) {
    const examples = [`drover ${name} 3f9c21ab`, `drover ${name} 3f9c21ab ${example}`];
    const command = addCommand(program, `${name} <id>`, description, examples);
    steers(command, (id) => `${itemPath('upgrades', id)}/${name}`);
    if (name === 'skip') command.option('--node <name>', 'the node to leave (default: the one that failed)');
    if (name !== 'pause' && name !== 'abort') command.option('--wait', 'follow the upgrade until it ends or halts');
  }
  addApproveCommand(program);
  addRevertCommand(program);
}
