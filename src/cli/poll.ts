import { setTimeout } from 'node:timers/promises';
import { hasEnded, type Status } from '../contract/status.js';
import { ServerUnreachable } from './client.js';
import { ApiError, EXIT } from './failure.js';
import { tell } from './output.js';

const POLL_MS = 500;
const PATIENCE_MINUTES = 15;

export interface Progress<Work> {
  /** The command that follows the work again. */
  command: string;
  /** `trouble` says why what is shown may be out of date. */
  update(work: Work, trouble?: string): void;
  close?(): void;
}

const mayPass = (error: unknown): boolean =>
  error instanceof ServerUnreachable ||
  (error instanceof ApiError && (error.problem.status >= 500 || error.problem.status === 429));

/** Reads the work again until it ends or halts, and sets the exit status. It outlasts a restart of the server. */
export async function poll<Work extends { status: Status }>(
  first: Work,
  read: () => Promise<Work>,
  progress: Progress<Work>,
): Promise<Work> {
  const again = `Follow it again with: ${progress.command}`;
  const interrupt = (): void => {
    tell('', 'Stopped watching. The upgrade keeps running on the server.', again);
    // A command that has a handler of its own still has to clean up.
    if (process.listenerCount('SIGINT') === 0) process.exit(EXIT.failed);
  };
  process.once('SIGINT', interrupt);
  let work = first;
  let heardAt = Date.now();
  try {
    progress.update(work);
    while (!hasEnded(work.status) && work.status !== 'halted') {
      await setTimeout(POLL_MS);
      try {
        work = await read();
        heardAt = Date.now();
        progress.update(work);
      } catch (error) {
        if (!mayPass(error)) throw error;
        if (Date.now() - heardAt > PATIENCE_MINUTES * 60_000)
          throw new ServerUnreachable(`Drover has not answered for ${PATIENCE_MINUTES} minutes. ${again}`);
        progress.update(work, 'Drover does not answer. Trying again; nothing is lost.');
      }
    }
  } finally {
    process.off('SIGINT', interrupt);
    progress.close?.();
  }
  if (work.status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
  return work;
}
