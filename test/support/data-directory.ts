// A first start spends seconds on making the embedded database, so tests copy one that was made once.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const EMPTY = join(root, '.cache', `empty-database-${dependencies['@electric-sql/pglite']}`);

async function makeEmptyDatabase() {
  const { PGlite } = await import('@electric-sql/pglite');
  mkdirSync(join(root, '.cache'), { recursive: true });
  const draft = mkdtempSync(`${EMPTY}-`);
  await (await PGlite.create(draft)).close();
  // Another test may have finished its own meanwhile.
  if (existsSync(EMPTY)) rmSync(draft, { recursive: true });
  else renameSync(draft, EMPTY);
}

/** A data directory whose database has no table yet. */
export async function dataDirectory(scope) {
  if (!existsSync(EMPTY)) await makeEmptyDatabase();
  const path = scope.directory();
  cpSync(EMPTY, join(path, 'database'), { recursive: true });
  return path;
}
