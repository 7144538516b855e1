import { setTimeout } from 'node:timers/promises';
import { DroverError } from '../contract/errors.js';
import { hasEnded, type Status } from '../contract/status.js';
import { ServerUnreachable } from './client.js';
import { ApiError, EXIT } from './failure.js';
import { tell } from './output.js';

const POLL_MS = 500;
const PATIENCE_MINUTES = 15;

export interface Progress<Work> {
  /** This command is offered to the user for following the work again. */
  command: string;
  /** `trouble` says why what is shown may be out of date. */
  update(work: Work, trouble?: string): void;
  close?(): void;
}

const isTransient = (error: unknown): boolean =>
  error instanceof ServerUnreachable ||
  (error instanceof DroverError && error.kind === 'unavailable') ||
  (error instanceof ApiError && (error.problem.status >= 500 || error.problem.status === 429));

const followAgain = ({ command }: { command: string }): string => `Follow it again with: ${command}`;

/** Reads the work again until it ends or halts, or until `stop`. It outlasts a restart of the server. */
export async function pollUntilSettled<Work extends { status: Status }>(
  work: Work,
  read: () => Promise<Work>,
  progress: Progress<Work>,
  stop?: AbortSignal,
): Promise<Work> {
  let heardAt = Date.now();
  try {
    progress.update(work);
    while (!stop?.aborted && !hasEnded(work.status) && work.status !== 'halted') {
      await setTimeout(POLL_MS);
      try {
        work = await read();
        heardAt = Date.now();
        progress.update(work);
      } catch (error) {
        if (!isTransient(error)) throw error;
        if (Date.now() - heardAt > PATIENCE_MINUTES * 60_000)
          throw new ServerUnreachable(
            `Drover has not answered for ${PATIENCE_MINUTES} minutes. ${followAgain(progress)}`,
          );
        progress.update(work, 'Drover does not answer. Trying again; nothing is lost.');
      }
    }
    return work;
  } finally {
    progress.close?.();
  }
}

/** Polls for a command that waits: it sets the exit status, and says on Ctrl-C that the work goes on. */
export async function poll<Work extends { status: Status }>(
  first: Work,
  read: () => Promise<Work>,
  progress: Progress<Work>,
): Promise<Work> {
  const interrupt = (): void => {
    tell('', 'Stopped watching. The upgrade keeps running on the server.', followAgain(progress));
    process.exit(EXIT.failed);
  };
  process.once('SIGINT', interrupt);
  const work = await pollUntilSettled(first, read, progress).finally(() => process.off('SIGINT', interrupt));
  if (work.status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
  return work;
}
