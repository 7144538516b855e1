import type { Command } from 'commander';
import type { CommandName } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client, itemPath } from '../client.js';
import { ABOUT_ID, addCommand } from '../command.js';
import { showOutcome, type WaitOption } from '../watch.js';
import { addApproveCommand } from './approve.js';
import { addRevertCommand } from './revert.js';

const STEERING: Record<Exclude<CommandName, 'approve'>, { summary: string; description: string; example: string }> = {
  pause: {
    summary: 'Finish the step in flight, then start nothing',
    description: 'Pauses an upgrade. The step in flight is finished, and nothing starts until you resume it.',
    example: '--reason "Incident 4711"',
  },
  resume: { summary: 'Go on with a paused upgrade', description: 'Goes on with a paused upgrade.', example: '--wait' },
  retry: {
    summary: 'Look again, and go on with a halted upgrade',
    description:
      'Goes on with a halted upgrade. Drover checks again first, and counts a node as done if it has recovered. Otherwise it tries again, with new deadlines.',
    example: '--wait',
  },
  skip: {
    summary: 'Leave a node as it is, even if down, and go on',
    description:
      'Goes on with a halted upgrade, and leaves a node as it is, even if it is down. The upgrade will end as partial. After WORKLOADS_UNHEALTHY, it takes the workloads as they are instead.',
    example: '--node worker-3',
  },
  abort: {
    summary: 'End an upgrade; nodes stay as they are',
    description:
      'Ends an upgrade, and undoes no finished node. A node that is being drained is given back, and one that the provider has begun on is finished.',
    example: '--reason "Wrong version"',
  },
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
  for (const [name, { summary, description, example }] of Object.entries(STEERING)) {
    const examples = [`drover ${name} 3f9c21ab`, `drover ${name} 3f9c21ab ${example}`];
    const command = addCommand(program, name, summary, examples).description(description).argument('<id>', ABOUT_ID);
    steers(command, (id) => `${itemPath('upgrades', id)}/${name}`);
    if (name === 'skip') command.option('--node <name>', 'the node to leave (default: the one that failed)');
    if (name !== 'pause' && name !== 'abort') command.option('--wait', 'follow the upgrade until it ends or halts');
  }
  addApproveCommand(program);
  addRevertCommand(program);
}
