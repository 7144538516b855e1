import type { Command } from 'commander';
import type { Plan } from '../../contract/plan.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Client, itemPath } from '../client.js';
import { ABOUT_ID, addCommand } from '../command.js';
import { canAsk, confirm } from '../confirm.js';
import { EXIT } from '../failure.js';
import { show, tell } from '../output.js';
import { blockersOf, renderPlan } from '../render.js';
import { showOutcome, type WaitOption } from '../watch.js';

interface RevertFlags extends WaitOption {
  reason?: string;
  accept?: string[];
  nodeTimeout?: string;
  drainTimeout?: string;
  dryRun?: boolean;
  yes?: boolean;
}

/** Without a terminal it starts unasked, as scripts expect, so the plan goes to standard error. */
async function revert(id: string, flags: RevertFlags): Promise<void> {
  const { reason, accept, nodeTimeout, drainTimeout, dryRun, json, yes } = flags;
  const rollout = (nodeTimeout ?? drainTimeout) === undefined ? undefined : { nodeTimeout, drainTimeout };
  const body = { reason, accept, rollout };
  const path = `${itemPath('upgrades', id)}/revert`;
  const client = new Client();
  const asks = canAsk() && !yes;
  if (dryRun || asks || !json) {
    const plan = await client.send<Plan>('POST', `${path}/plan`, body);
    const blocked = blockersOf(plan.findings).length > 0;
    if (blocked) process.exitCode = EXIT.refused;
    if (blocked || dryRun) return show(flags, plan, renderPlan);
    const isNew = plan.findings.every(({ code }) => code !== 'ALREADY_REVERTED');
    if (isNew) tell(...renderPlan(plan), '');
    if (isNew && asks && !(await confirm('Start this revert?'))) {
      process.exitCode = EXIT.failed;
      return tell('Nothing was started.');
    }
  }
  await showOutcome(client, await client.send<Upgrade>('POST', path, body), flags);
}

export function addRevertCommand(program: Command): void {
  addCommand(program, 'revert', 'Plan the way back from an upgrade, ask, and start it', [
    'drover revert 3f9c21ab --wait',
    'drover revert 3f9c21ab --accept OUTSIDE_WINDOW --reason "Incident 4711"',
  ])
    .description(
      'Shows the plan of a new upgrade that restores what this one changed, asks on a terminal, and starts it. The revert has the default timeouts, not those of the upgrade. A version, a patch and a recycle have no way back.',
    )
    .argument('<id>', ABOUT_ID)
    .option('--reason <text>', 'why, for the record')
    .option(
      '--accept <code...>',
      'take responsibility for these risks, besides those that the upgrade accepted. OUTSIDE_WINDOW and FROZEN are not inherited, and need an admin',
    )
    .option('--node-timeout <duration>', 'how long a node may take (default: 60m)')
    .option('--drain-timeout <duration>', 'how long a drain may take (default: 15m)')
    .option('--dry-run', 'show the plan, and start nothing')
    .option('-y, --yes', 'do not ask')
    .option('--wait', 'follow the revert until it ends or halts')
    .action(revert);
}
