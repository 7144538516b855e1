import type { Command } from 'commander';
import type { Campaign } from '../../contract/campaign.js';
import { agreesTo, asksFirst, renderTerms, type YesOption } from '../approval.js';
import { campaignHeadline } from '../campaign-view.js';
import { Client, itemPath } from '../client.js';
import { addCommand } from '../command.js';
import { type JsonOption, show } from '../output.js';

interface Flags extends JsonOption, YesOption {
  wave?: string;
  reason?: string;
}

async function approve(name: string, flags: Flags): Promise<void> {
  const client = new Client();
  const path = itemPath('campaigns', name);
  const campaign = await client.get<Campaign>(path);
  const current = campaign.waves.find(({ status }) => status !== 'done');
  const wave = flags.wave === undefined ? current : campaign.waves.find((one) => one.name === flags.wave);
  const offer = wave === current ? campaign.actions.find((action) => action.name === 'approve') : undefined;
  // Where it cannot be approved, the API says why.
  const asks = asksFirst(flags) && wave !== undefined && (offer ? !offer.refusal : flags.wave !== undefined);
  const terms = renderTerms(wave?.terms ?? []);
  const heading = offer?.consequence ?? `Lets wave ${wave?.name} start when its turn comes.`;
  if (asks && !(await agreesTo([campaignHeadline(campaign), heading, ...terms]))) return;
  // The wave that was shown is named, since the campaign may have moved on meanwhile.
  const body = { reason: flags.reason, wave: offer ? wave?.name : flags.wave };
  const approved = await client.send<Campaign>('POST', `${path}/approve`, body);
  const receipt = asks ? [] : ['', `You approved wave ${wave?.name}:`, ...terms];
  show(flags, approved, () => [campaignHeadline(approved), ...receipt]);
}

export function addApproveWaveCommand(campaigns: Command): void {
  addCommand(campaigns, 'approve', 'Let a wave start, or go on with a newer fix pack', [
    'drover campaigns approve to-1-35 --reason "CHG-1234"',
  ])
    .description(
      'Lets a wave start. It also lets a campaign go on that waits because IBM has released a newer fix pack than earlier waves ran. It shows what you approve, and on a terminal it asks first.',
    )
    .argument('<name>', 'the name of the campaign')
    .option('--wave <name>', 'approve this wave, also ahead of its turn (default: the wave whose turn it is)')
    .option('--reason <text>', 'why, for the record')
    .option('-y, --yes', 'do not ask')
    .action(approve);
}
