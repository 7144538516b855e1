import type { Check } from '../../contract/diagnostics.js';
import { formatDuration } from '../../contract/duration.js';
import { messageOf } from '../../contract/errors.js';
import type { Database } from '../../platform/database/database.js';
import { archiveBacklog } from './archiver.js';
import type { Bucket, Lock } from './bucket.js';

const LATE_MS = 60_000;

const LOCKS: Record<Lock, string> = {
  none: 'It has no Object Lock, so whoever may write to it can also delete from it.',
  unknown: 'These credentials may not read whether it has Object Lock.',
  enabled: 'It has Object Lock.',
  'enabled-with-default': 'It has Object Lock, with a default retention.',
};

/** For `drover doctor`. It writes nothing, so a missing right to write shows as events that wait. */
export async function checkArchive(
  bucket: Bucket | null,
  database: Database,
  now: number,
  uploadError: unknown,
): Promise<Check> {
  const name = 'archive';
  if (!bucket) return { name, status: 'ok', message: 'None is set, so events are kept in the database alone.' };
  const { events, oldestAt } = await archiveBacklog(database);
  let lock: Lock;
  try {
    await bucket.reach();
    lock = await bucket.lock();
  } catch (error) {
    const hint =
      'Check DROVER_ARCHIVE_BUCKET, DROVER_ARCHIVE_ENDPOINT and the credentials. No event is lost meanwhile.';
    return { name, status: 'failed', message: `${messageOf(error)} Events waiting: ${events}.`, hint };
  }
  const waitedMs = now - (oldestAt?.getTime() ?? now);
  const reached = `The bucket ${bucket.name} answers. ${LOCKS[lock]}`;
  if (uploadError && events > 0) {
    const message = `${reached} But the last upload failed: ${messageOf(uploadError)} Events waiting: ${events}.`;
    return { name, status: 'warning', message, hint: 'If this lasts, give the credentials the Writer role.' };
  }
  if (waitedMs > LATE_MS) {
    const message = `${reached} Events waiting: ${events}, the oldest for ${formatDuration(waitedMs - (waitedMs % 1000))}.`;
    const hint = "Check that a worker runs with the archive's settings, and that the credentials have the Writer role.";
    return { name, status: 'warning', message, hint };
  }
  if (lock !== 'unknown') return { name, status: 'ok', message: reached };
  const hint = 'If it has, give the bucket a default retention or set DROVER_ARCHIVE_RETENTION.';
  return { name, status: 'warning', message: reached, hint };
}
