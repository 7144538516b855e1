import { setTimeout } from 'node:timers/promises';
import { hasEnded } from '../contract/status.js';
import type { Upgrade } from '../contract/upgrade.js';
import { type Client, itemPath, ServerUnreachable } from './client.js';
import { ApiError, EXIT } from './failure.js';
import { type JsonOption, show, tell } from './output.js';
import { showProgress } from './progress.js';
import { shortId } from './render-parts.js';
import { renderReceipt, renderUpgrade } from './render.js';

const POLL_MS = 500;
const PATIENCE_MINUTES = 15;

export interface WaitOption extends JsonOption {
  wait?: boolean;
}

const mayPass = (error: unknown): boolean =>
  error instanceof ServerUnreachable ||
  (error instanceof ApiError && (error.problem.status >= 500 || error.problem.status === 429));

/** Follows an upgrade until it ends or halts, and sets the exit status. It outlasts a restart of the server. */
export async function follow(client: Client, first: Upgrade): Promise<Upgrade> {
  const progress = showProgress();
  const again = `Follow it again with: drover watch ${shortId(first.id)}`;
  const interrupt = (): void => {
    tell('', 'Stopped watching. The upgrade keeps running on the server.', again);
    // A command that has a handler of its own, such as the demo, still has to clean up.
    if (process.listenerCount('SIGINT') === 0) process.exit(EXIT.failed);
  };
  process.once('SIGINT', interrupt);
  let upgrade = first;
  let heardAt = Date.now();
  try {
    progress.update(upgrade);
    while (!hasEnded(upgrade.status) && upgrade.status !== 'halted') {
      await setTimeout(POLL_MS);
      try {
        upgrade = await client.get<Upgrade>(itemPath('upgrades', first.id));
        heardAt = Date.now();
        progress.update(upgrade);
      } catch (error) {
        if (!mayPass(error)) throw error;
        if (Date.now() - heardAt > PATIENCE_MINUTES * 60_000)
          throw new ServerUnreachable(`Drover has not answered for ${PATIENCE_MINUTES} minutes. ${again}`);
        progress.update(upgrade, 'Drover does not answer. Trying again; the upgrade is not lost.');
      }
    }
  } finally {
    process.off('SIGINT', interrupt);
    progress.close();
  }
  if (upgrade.status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
  return upgrade;
}

/** `follow`, from an id or the start of one. */
export const watch = async (client: Client, id: string): Promise<Upgrade> =>
  follow(client, await client.get<Upgrade>(itemPath('upgrades', id)));

/** Shows the upgrade that a command answered with: as it is now, or with --wait as it ends. */
export async function showOutcome(client: Client, upgrade: Upgrade, options: WaitOption): Promise<void> {
  if (options.wait) show(options, await follow(client, upgrade), renderUpgrade);
  else show(options, upgrade, renderReceipt);
}
