import type { Upgrade } from '../contract/upgrade.js';
import { type Client, itemPath } from './client.js';
import { type JsonOption, show } from './output.js';
import { poll } from './poll.js';
import { showProgress } from './progress.js';
import { renderReceipt, renderUpgrade } from './render.js';

export interface WaitOption extends JsonOption {
  wait?: boolean;
}

/** Follows an upgrade until it ends or halts, and sets the exit status. */
export const follow = (client: Client, upgrade: Upgrade): Promise<Upgrade> =>
  poll(upgrade, () => client.get<Upgrade>(itemPath('upgrades', upgrade.id)), showProgress(upgrade.id));

/** Follows the upgrade that has this id, or whose id starts with it. */
export const watch = async (client: Client, id: string): Promise<Upgrade> =>
  follow(client, await client.get<Upgrade>(itemPath('upgrades', id)));

/** Shows the upgrade that a command answered with: as it is now, or with --wait as it ends. */
export async function showOutcome(client: Client, upgrade: Upgrade, options: WaitOption): Promise<void> {
  if (options.wait) show(options, await follow(client, upgrade), renderUpgrade);
  else show(options, upgrade, renderReceipt);
}
