import { Database } from '../../platform/database/database.js';
import { createLog } from '../../platform/log.js';
import { readSettings } from '../../platform/settings.js';
import { PostgresStore } from '../../platform/store/postgres-store.js';
import { rebuild } from '../../platform/store/rebuild.js';
import { STREAM_KINDS } from '../../app/stream-kinds.js';
import { EXIT } from '../failure.js';
import { show } from '../output.js';

export async function runRebuild({ dataDir, json }: { dataDir?: string; json?: boolean }): Promise<void> {
  const database = await Database.open(readSettings(process.env, { dataDir }), createLog('warn'));
  const result = await rebuild(new PostgresStore(database.prisma), STREAM_KINDS).finally(() => database.close());
  show({ json }, result, ({ streams, changed, unreadable }) => [
    `Folded ${streams - unreadable.length} of ${streams} streams from their events; ${changed.length} had been stored differently.`,
    ...changed.map((id) => `Corrected ${id}`),
    ...unreadable,
  ]);
  if (result.unreadable.length > 0) process.exitCode = EXIT.failed;
}
