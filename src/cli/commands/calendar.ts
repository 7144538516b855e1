import type { Command } from 'commander';
import type { FreezeAnswer, Occurrence, WindowAnswer } from '../../contract/calendar.js';
import type { Page } from '../../contract/page.js';
import type { Me } from '../../contract/token.js';
import { Client, itemPath } from '../client.js';
import { addCommand, addPlainCommand, collect } from '../command.js';
import { type JsonOption, show, table } from '../output.js';
import { renderFindings } from '../render-parts.js';

interface CreateOptions extends JsonOption {
  reason: string;
  from?: string;
  to?: string;
  cluster?: string[];
}

function hoursOf({ cron, duration, days, start, end, every, timezone }: WindowAnswer): string {
  const hours = cron ? `cron "${cron}" for ${duration}` : `${days?.join(',') ?? 'daily'} ${start}-${end}`;
  return `${hours} ${timezone}${every ? `, every ${every.weeks} weeks from ${every.from}` : ''}`;
}

const stateOf = ({ open, next }: WindowAnswer): string =>
  next ? (open ? `open until ${next.end}` : `opens at ${next.start}`) : 'never opens again';

export const renderWindow = (window: WindowAnswer): string[] => [
  `Window ${window.name} (${hoursOf(window)}): ${stateOf(window)}`,
  `  Binds ${window.clusters ? `every upgrade of ${window.clusters.join(', ')}, and ` : ''}intents that name it.`,
  ...renderFindings(window.findings ?? []),
];

export const renderFreeze = ({
  name,
  status,
  from,
  to,
  clusters,
  reason,
  updatedBy,
  findings = [],
}: FreezeAnswer): string[] => [
  `Freeze ${name} (${status}): from ${from} until ${to ?? 'it is deleted'}`,
  `  Clusters: ${clusters.join(', ')}`,
  `  Reason: ${reason} (${updatedBy.name})`,
  ...renderFindings(findings),
];

const renderWindows = (windows: WindowAnswer[]): string[] =>
  table(
    ['NAME', 'HOURS', 'CLUSTERS', 'STATE'],
    windows.map((window) => [window.name, hoursOf(window), window.clusters?.join(',') ?? '-', stateOf(window)]),
  );

const renderFreezes = (freezes: FreezeAnswer[]): string[] =>
  table(
    ['NAME', 'STATUS', 'FROM', 'TO', 'CLUSTERS', 'REASON'],
    freezes.map(({ name, status, from, to, clusters, reason }) => [
      name,
      status,
      from,
      to ?? '-',
      clusters.join(','),
      reason,
    ]),
  );

/** Adds a group with the subcommands `list`, `show` and `delete`, of which `list` is the default. */
function addGroup<Answer>(
  program: Command,
  noun: 'window' | 'freeze',
  example: string,
  render: { one: (answer: Answer) => string[]; all: (answers: Answer[]) => string[] },
): Command {
  const name = `${noun}s`;
  const group = addPlainCommand(program, name, `List, show and delete ${name}; "drover apply" saves one`, [
    `drover ${name}`,
    `drover ${name} show ${example}`,
  ]);
  addCommand(group, 'list', `List the ${name}`, [`drover ${name} list`], { isDefault: true }).action(
    async (options: JsonOption) =>
      show(options, await new Client().all<Answer>(`/v1/${name}`), ({ items }) =>
        items.length > 0 ? render.all(items) : [`There are no ${name}.`],
      ),
  );
  addCommand(group, 'show', `Show a ${noun}`, [`drover ${name} show ${example}`])
    .argument('<name>', `the name of the ${noun}`)
    .action(async (given: string, options: JsonOption) =>
      show(options, await new Client().get<Answer>(itemPath(name, given)), render.one),
    );
  addCommand(group, 'delete', `Delete a ${noun}, as an admin`, [`drover ${name} delete ${example}`])
    .argument('<name>', `the name of the ${noun}`)
    .action(async (given: string, options: JsonOption) =>
      show(options, await new Client().send('DELETE', itemPath(name, given)), () => [`Deleted ${noun} ${given}.`]),
    );
  return group;
}

/** Two people who stop the fleet in the same second each get a freeze of their own. */
const freshName = (): string =>
  `stop-${new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${Math.random().toString(16).slice(2, 6)}`;

export function addCalendarCommands(program: Command): void {
  const windows = addGroup(program, 'window', 'weekend', { one: renderWindow, all: renderWindows });
  addCommand(windows, 'occurrences', 'List the next openings of a window, in UTC', [
    'drover windows occurrences weekend --count 4',
  ])
    .argument('<name>', 'the name of the window')
    .option('--from <instant>', 'begin with the opening that contains or follows this instant (default: now)')
    .option('--count <number>', 'how many to list, up to 500 (default: 10)')
    .action(async (name: string, { json, ...query }: JsonOption) =>
      show(
        { json },
        await new Client().get<Page<Occurrence>>(`${itemPath('windows', name)}/occurrences`, query),
        ({ items }) =>
          table(
            ['START', 'END'],
            items.map(({ start, end }) => [start, end]),
          ),
      ),
    );

  const freezes = addGroup(program, 'freeze', 'year-end', { one: renderFreeze, all: renderFreezes });
  addCommand(freezes, 'create', 'Declare a freeze, in which no step starts', [
    'drover freezes create --reason "Incident 4711"',
    'drover freezes create year-end --cluster "prod-*" --to 2027-01-04T00:00:00+01:00 --reason "Year-end close"',
  ])
    .description(
      'Declares a freeze, in which no step starts; steps in flight are finished. With only --reason it is the emergency stop: it covers every cluster that your token reaches, until an admin deletes it.',
    )
    .argument('[name]', 'the name of the freeze (default: a new name, which it prints)')
    .requiredOption('--reason <text>', 'why nothing may start. The upgrades that wait show it')
    .option(
      '--cluster <pattern>',
      'freeze only the clusters that match; may be repeated (default: all that your token reaches)',
      collect,
    )
    .option('--from <instant>', 'when it begins (default: now)')
    .option('--to <instant>', 'when it ends (default: when it is deleted)')
    .action(async (name: string | undefined, { json, cluster, ...freeze }: CreateOptions) => {
      const client = new Client();
      const body = { ...freeze, clusters: cluster ?? (await client.get<Me>('/v1/me')).clusters ?? undefined };
      show(
        { json },
        await client.send<FreezeAnswer>('PUT', itemPath('freezes', name ?? freshName()), body),
        (answer) => [
          ...renderFreeze(answer),
          `Steps in flight are finished. To lift it: drover freezes delete ${answer.name}`,
        ],
      );
    });
}
