import type { Command } from 'commander';
import type { Upgrade } from '../../contract/upgrade.js';
import { agreesTo, asksFirst, renderTerms, type YesOption } from '../approval.js';
import { Client, itemPath } from '../client.js';
import { ABOUT_ID, addCommand } from '../command.js';
import { show } from '../output.js';
import { headline, renderReceipt } from '../render.js';
import { showOutcome, type WaitOption } from '../watch.js';

async function approve(id: string, flags: WaitOption & YesOption & { reason?: string }): Promise<void> {
  const client = new Client();
  const path = itemPath('upgrades', id);
  const asks = asksFirst(flags);
  if (asks) {
    const upgrade = await client.get<Upgrade>(path);
    // Where it cannot be approved, the API says why.
    const isOffered = upgrade.actions.some(({ name, refusal }) => name === 'approve' && !refusal);
    if (isOffered && !(await agreesTo([headline(upgrade), ...renderTerms(upgrade.terms)]))) return;
  }
  const approved = await client.send<Upgrade>('POST', `${path}/approve`, { reason: flags.reason });
  if (asks || flags.wait) return showOutcome(client, approved, flags);
  show(flags, approved, () => [...renderReceipt(approved), '', 'You approved:', ...renderTerms(approved.terms)]);
}

export function addApproveCommand(program: Command): void {
  addCommand(program, 'approve', "Approve somebody else's upgrade", [
    'drover approve 3f9c21ab',
    'drover approve 3f9c21ab --reason "Agreed in CHG-1234"',
  ])
    .description(
      'Lets an upgrade start for which a policy demands a second person. It shows what you approve, and on a terminal it asks first.',
    )
    .argument('<id>', ABOUT_ID)
    .option('--reason <text>', 'why, for the record')
    .option('-y, --yes', 'do not ask')
    .option('--wait', 'follow the upgrade until it ends or halts')
    .action(approve);
}
