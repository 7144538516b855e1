import type { Command } from 'commander';
import { addPlainCommand } from '../command.js';

export function addRebuildCommands(program: Command): void {
  addPlainCommand(program, 'rebuild', 'Work out all stored state again from the events', [
    'drover rebuild',
    'DATABASE_URL=postgresql://drover@db/drover drover rebuild',
  ])
    .description(
      'Checks the hashes of every stream of events, works out its state again, and names each whose stored state differed. It opens the database itself. With PostgreSQL it may run beside the service; with the embedded database, stop the server first.',
    )
    .option(
      '--data-dir <dir>',
      'where the embedded database is kept (default: DROVER_DATA_DIR, or ~/.local/share/drover)',
    )
    .option('--json', 'print the result as JSON')
    .action(async (flags: { dataDir?: string; json?: boolean }) =>
      (await import('../run/rebuild.js')).runRebuild(flags),
    );
}
