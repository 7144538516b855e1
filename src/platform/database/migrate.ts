import { readdir, readFile } from 'node:fs/promises';
import type { ClientBase } from 'pg';
import { DroverError } from '../../contract/errors.js';

const MIGRATIONS = new URL('../../../prisma/migrations/', import.meta.url);
const LOCK_ID = 7420;

/** Applies the SQL in prisma/migrations in one transaction, under a lock, so that processes may start together. */
export async function migrate(client: ClientBase): Promise<void> {
  const entries = await readdir(MIGRATIONS, { withFileTypes: true });
  const known = entries.flatMap((entry) => (entry.isDirectory() ? [entry.name] : [])).sort();
  await client.query('BEGIN');
  try {
    await client.query('SELECT pg_advisory_xact_lock($1)', [LOCK_ID]);
    await client.query(
      'CREATE TABLE IF NOT EXISTS public.drover_migrations (name text PRIMARY KEY, applied_at timestamptz DEFAULT now())',
    );
    const { rows } = await client.query<{ name: string }>('SELECT name FROM public.drover_migrations');
    const applied = rows.map(({ name }) => name);
    const newer = applied.find((name) => !known.includes(name));
    if (newer) {
      const message = `The database was migrated by a newer Drover (${newer}). Run that version or a later one. Nothing was changed.`;
      throw new DroverError('conflict', 'NEWER_SCHEMA', message);
    }
    for (const name of known.filter((migration) => !applied.includes(migration))) {
      await client.query(await readFile(new URL(`${name}/migration.sql`, MIGRATIONS), 'utf8'));
      await client.query('INSERT INTO public.drover_migrations (name) VALUES ($1)', [name]);
    }
    await client.query('COMMIT');
  } catch (error) {
    await client.query('ROLLBACK');
    throw error;
  }
}
