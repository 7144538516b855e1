import type { Queue } from 'bullmq';
import type { Check } from '../contract/diagnostics.js';
import { messageOf } from '../contract/errors.js';
import type { Database } from '../platform/database/database.js';
import type { Runtime } from '../platform/runtime.js';
import { within } from './within.js';

const TIMEOUT_MS = 5000;
const OVERDUE_MS = 120_000;

export async function probeDatabase(database: Database): Promise<Check[]> {
  const name = 'database';
  const subject = database.embedded ? 'The embedded database' : 'PostgreSQL';
  if (await within(TIMEOUT_MS, database.reachable()).catch(() => false))
    return [{ name, status: 'ok', message: `${subject} answers.` }];
  const hint = database.embedded
    ? 'Check the free space in the data directory, and start the server again.'
    : 'Check that the server in DATABASE_URL is running and takes connections.';
  return [{ name, status: 'failed', message: `${subject} does not answer.`, hint }];
}

export async function probeQueue(queue: Queue, { settings, store, clock }: Runtime): Promise<Check[]> {
  const name = 'queue';
  const subject = `The queue in ${settings.redisUrl ? 'Redis' : 'the database'}`;
  try {
    await within(TIMEOUT_MS, queue.getWaitingCount());
  } catch (error) {
    const hint = `Check the server in ${settings.redisUrl ? 'REDIS_URL' : 'DATABASE_URL'}. Nothing is lost: work resumes when it is back.`;
    return [{ name, status: 'failed', message: `${subject} does not answer: ${messageOf(error)}.`, hint }];
  }
  // The database's own check reports it if this fails.
  const overdue = await within(TIMEOUT_MS, store.due(clock.now() - OVERDUE_MS, 1)).catch(() => []);
  if (overdue.length === 0) return [{ name, status: 'ok', message: `${subject} answers, and no work is overdue.` }];
  const hint = 'Check that a process with --role worker or all is running on the same queue, and read its log.';
  return [{ name, status: 'failed', message: `${subject} answers, but work is over two minutes late.`, hint }];
}
