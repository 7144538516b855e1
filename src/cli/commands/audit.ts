import { type Command, Option } from 'commander';
import type { AuditedNode, Verification } from '../../contract/audit.js';
import type { StoredEvent } from '../../contract/event.js';
import { cellsOf, HEADER, renderAuditedNodes, tally } from '../audited-nodes.js';
import { Client } from '../client.js';
import { addCommand, addPlainCommand } from '../command.js';
import { EXIT } from '../failure.js';
import { type JsonOption, printJson, show } from '../output.js';

function renderVerification({ ok, events, streams, archive, faults }: Verification): string[] {
  const against = archive
    ? `and against the bucket ${archive.bucket}. Events still on their way there: ${archive.pending}.`
    : 'alone: no archive is set, so a chain that was rewritten as a whole would pass.';
  return [
    ...faults.map(({ code, message }) => `${code}: ${message}`),
    `Checked ${events} events of ${streams} streams by their hash chains ${against}`,
    ok ? 'The record is intact.' : 'The record is not intact. The first fault is at the top.',
  ];
}

async function listNodes({ json, format, ...query }: JsonOption & { format: string }): Promise<void> {
  const page = await new Client().all<AuditedNode>('/v1/audit/nodes', query);
  const { items } = page;
  if (json || format === 'table') return show({ json }, page, () => renderAuditedNodes(items));
  const { csv, markdownTable } = await import('../../platform/tables.js');
  const rows = items.map(cellsOf);
  // A terminal gets the same text as a file, since breaking its lines would break the table.
  process.stdout.write(
    format === 'csv' ? csv([HEADER, ...rows]) : [tally(items), '', ...markdownTable(HEADER, rows), ''].join('\n'),
  );
}

export function addAuditCommands(program: Command): void {
  const audit = addPlainCommand(program, 'audit', 'Export and verify the record of events', ['drover audit verify']);
  addCommand(audit, 'export', 'Print the events of every stream, or the report of one upgrade', [
    'drover audit export --from 2027-01-01T00:00:00Z --format csv > events.csv',
    'drover audit export --ticket CHG-1234',
    'drover audit export --upgrade 3f9a --format markdown',
  ])
    .addOption(
      new Option(
        '--format <format>',
        'jsonl has one event a line, csv one a row, and markdown is a report of the one --upgrade',
      )
        .choices(['jsonl', 'csv', 'markdown'])
        .default('jsonl')
        .conflicts('json'),
    )
    .option('--from <instant>', 'only events at or after this instant')
    .option('--to <instant>', 'only events before this instant')
    .option('--cluster <name>', 'only events of the clusters that this name or pattern matches')
    .option('--actor <name>', 'only events that this token or person caused')
    .option('--ticket <ticket>', 'only events of work under this ticket')
    .option('--upgrade <id>', 'only events of this upgrade')
    .option('--type <type>', 'only events of this type, such as UpgradeApproved')
    .action(async ({ json, ...query }: JsonOption) => {
      if (json) printJson(await new Client().all<StoredEvent>('/v1/events', { ...query, format: 'json' }));
      else await new Client().download('/v1/events', query, process.stdout);
    });
  addCommand(audit, 'nodes', 'List every node that was to change, and what became of it', [
    'drover audit nodes --ticket CHG-1234',
    'drover audit nodes --campaign to-1-35 --format csv > nodes.csv',
  ])
    .addOption(
      new Option('--format <format>', 'how to print them')
        .choices(['table', 'csv', 'markdown'])
        .default('table')
        .conflicts('json'),
    )
    .option('--ticket <ticket>', 'only nodes of work under this ticket')
    .option('--campaign <name>', 'only nodes of this campaign')
    .option('--cluster <pattern>', 'only nodes of the clusters that this name or pattern matches')
    .option(
      '--from <instant>',
      'only nodes that were seen to have the change at or after this instant. For a node that does not have it, the submission counts',
    )
    .option('--to <instant>', 'only nodes that were seen to have the change before this instant')
    .action(listNodes);
  addCommand(audit, 'verify', 'Check the hash chains against the archive; exit 1 on a fault', ['drover audit verify'])
    .description(
      "Checks each stream's chain of hashes, and compares each event with its copy in the archive. It names the first fault of each stream, and exits with 1 if there is one. It needs an admin.",
    )
    .action(async (options: JsonOption) => {
      const verification = await new Client().get<Verification>('/v1/audit/verification');
      show(options, verification, renderVerification);
      if (!verification.ok) process.exitCode = EXIT.failed;
    });
}
