import type { Command } from 'commander';
import type { DiagnosticsReport } from '../../contract/diagnostics.js';
import { Client, FLEET_TIMEOUT_MS } from '../client.js';
import { addCommand } from '../command.js';
import { EXIT } from '../failure.js';
import { counted, type JsonOption, show, table } from '../output.js';

function render({ ok, checks }: DiagnosticsReport): string[] {
  const rows = checks.flatMap(({ name, status, message, hint }) => [
    [status, name, message],
    ...(hint ? [['', '', `Fix: ${hint}`]] : []),
  ]);
  const failed = checks.filter(({ status }) => status === 'failed').length;
  const warned = checks.filter(({ status }) => status === 'warning').length;
  const warnings = warned > 0 ? ` See the ${counted(warned, 'warning')} above.` : '';
  return [
    ...table(['STATUS', 'CHECK', 'RESULT'], rows),
    '',
    ok ? `No check failed.${warnings}` : `${failed} of ${checks.length} checks failed.`,
  ];
}

export function addDoctorCommands(program: Command): void {
  addCommand(program, 'doctor', "Check the database, the queue, each connection and each cluster's Kubernetes API", [
    'drover doctor',
    'drover doctor prod-eu',
    'drover doctor "prod-*"',
  ])
    .description(
      "Checks that the database answers, that no work is over two minutes late, that each connection lists clusters, and that each cluster's Kubernetes API allows a drain. It also tries the checks, the silences and the archive, all from the API process, so a separate worker's network is not tested. It changes nothing, says how to fix what fails, and then exits with 1.",
    )
    .argument(
      '[cluster]',
      'check only the clusters that this name or pattern matches (default: every cluster that you may reach)',
    )
    .action(async (cluster: string | undefined, options: JsonOption) => {
      const report = await new Client().get<DiagnosticsReport>('/v1/diagnostics', { cluster }, FLEET_TIMEOUT_MS);
      show(options, report, render);
      if (!report.ok) process.exitCode = EXIT.failed;
    });
}
