import type { Command } from 'commander';
import type { Schedule } from '../../contract/campaign.js';
import type { Difference, Drift, DriftPage } from '../../contract/drift.js';
import { shortAge } from '../../contract/duration.js';
import { Client, itemPath } from '../client.js';
import { addCommand } from '../command.js';
import { EXIT, refusedInput } from '../failure.js';
import { counted, type JsonOption, paragraphs, show, table, tell } from '../output.js';

interface ScheduleDrift extends DriftPage {
  schedule: string;
}

const describe = ({ what, from, to, nodes }: Difference): string =>
  `${what}: ${from} -> ${to}${nodes > 0 ? ` (${counted(nodes, 'node')})` : ''}`;

/** The words of each verdict in the table and in the totals, the worst first. */
const VERDICTS = { no: 'drifted', unknown: 'unknown', yes: 'matching', 'n/a': 'not applicable' };

function verdictOf({ matches, findings }: Drift): keyof typeof VERDICTS {
  if (!matches) return matches === null ? 'unknown' : 'no';
  return findings.some(({ code }) => code === 'NOT_APPLICABLE') ? 'n/a' : 'yes';
}

function rowsOf(drift: Drift): string[][] {
  const { cluster, wave, matches, differences, findings, seenAt } = drift;
  // The parts that a cluster goes without qualify a match, and would only crowd its differences.
  const notes = findings.filter(({ code }) => matches || code !== 'PART_LEFT_OUT').map(({ message }) => message);
  const [first = '-', ...rest] = [...differences.map(describe), ...notes];
  const read = seenAt ? `${shortAge(Math.max(0, (Date.now() - Date.parse(seenAt)) / 1000))} ago` : 'never';
  return [[cluster.name, wave, verdictOf(drift), read, first], ...rest.map((line) => ['', '', '', '', line])];
}

function renderSchedule({ schedule, items }: ScheduleDrift): string[] {
  if (items.length === 0) return [`Schedule ${schedule} covers no cluster. Check its patterns with "drover clusters".`];
  const groups = Object.entries(VERDICTS)
    .map(([verdict, words]) => ({ words, those: items.filter((one) => verdictOf(one) === verdict) }))
    .filter(({ those }) => those.length > 0);
  const totals = groups.map(({ words, those }) => `${those.length} ${words}`).join(', ');
  const rows = groups.flatMap(({ those }) => those.flatMap(rowsOf));
  return [
    ...table(['CLUSTER', 'WAVE', 'MATCHES', 'READ', 'DETAILS'], rows),
    '',
    `Schedule ${schedule}, ${counted(items.length, 'cluster')}: ${totals}.`,
  ];
}

async function runDrift(name: string | undefined, options: JsonOption): Promise<void> {
  const client = new Client();
  const names =
    name === undefined ? (await client.all<Schedule>('/v1/schedules')).items.map((one) => one.name) : [name];
  if (names.length === 0) throw refusedInput('There is no schedule to compare with. "drover apply -f FILE" saves one.');
  const items: ScheduleDrift[] = [];
  for (const schedule of names)
    items.push({ schedule, ...((await client.all<Drift>(`${itemPath('schedules', schedule)}/drift`)) as DriftPage) });
  show(options, name === undefined ? { items } : items[0], () => paragraphs(...items.map(renderSchedule)));
  const problems = new Set(items.flatMap((one) => one.problems).map(({ message }) => message));
  tell(...[...problems].map((message) => `Warning: ${message} Its clusters are as last read, or missing.`));
  const allMatch = items.every((one) => one.items.length > 0 && one.items.every(({ matches }) => matches));
  if (!allMatch || problems.size > 0) process.exitCode = EXIT.unsuccessful;
}

export function addDriftCommands(program: Command): void {
  addCommand(program, 'drift', 'Exit with 3 unless every cluster matches its schedule', [
    'drover drift',
    'drover drift weekly --json',
  ])
    .description(
      'Shows where clusters fall short of their schedule, and changes nothing. It exits with 3 if a cluster differs or is unknown, if a connection does not answer, or if a schedule covers no cluster.',
    )
    .argument(
      '[schedule]',
      'the name of a schedule. Without it, --json prints an answer for each under "items" (default: every schedule)',
    )
    .action(runDrift);
}
