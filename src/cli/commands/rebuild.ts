import type { Command } from 'commander';

export function addRebuildCommands(program: Command): void {
  program
    .command('rebuild')
    .description('Make the stored state of every stream again from its events')
    .option('--data-dir <dir>', 'where the embedded database is kept; stop the server first')
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExamples:\n  drover rebuild\n  DATABASE_URL=postgresql://drover@db/drover drover rebuild')
    .action(async (flags: { dataDir?: string; json?: boolean }) =>
      (await import('../run/rebuild.js')).runRebuild(flags),
    );
}
