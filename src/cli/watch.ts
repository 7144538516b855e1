import { setTimeout } from 'node:timers/promises';
import { hasEnded } from '../contract/status.js';
import type { Upgrade } from '../contract/upgrade.js';
import type { Client } from './client.js';
import { EXIT } from './failure.js';
import { tell } from './output.js';

const POLL_MS = 300;

/** Follows an upgrade until it ends or halts, and sets the exit status. */
export async function watch(client: Client, id: string): Promise<Upgrade> {
  for (let last = ''; ; await setTimeout(POLL_MS)) {
    const upgrade = await client.get<Upgrade>(`/v1/upgrades/${encodeURIComponent(id)}`);
    const { status, progress, waitingOn } = upgrade;
    if (hasEnded(status) || status === 'halted') {
      if (status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
      return upgrade;
    }
    const line = `[${progress.done}/${progress.total}] ${waitingOn?.message ?? status}`;
    if (line !== last) tell((last = line));
  }
}
