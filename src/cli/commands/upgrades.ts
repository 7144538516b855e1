import type { Command } from 'commander';
import type { StoredEvent } from '../../contract/event.js';
import type { Page } from '../../contract/page.js';
import { STATUSES } from '../../contract/status.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { shortId } from '../../contract/short-id.js';
import { Client, itemPath } from '../client.js';
import { ABOUT_ID, addCommand } from '../command.js';
import { type JsonOption, show, table } from '../output.js';
import { shortTime } from '../render-parts.js';
import { renderUpgrade } from '../render.js';
import { watch } from '../watch.js';

/** The first list says what an event is about and the second what happened. The first field found in each is shown. */
const SUMMARY_FIELDS = [
  ['request', 'node', 'step', 'hold'],
  ['problem', 'outcome', 'status', 'message', 'detail', 'reason'],
];

function renderList({ items, next }: Page<Upgrade>): string[] {
  if (items.length === 0) return ['No upgrades.'];
  const rows = items.map(({ id, cluster, summary, status, progress, submittedAt, intent }) => [
    shortId(id),
    cluster.name,
    summary,
    status,
    `${progress.done}/${progress.total}`,
    shortTime(submittedAt),
    intent.ticket ?? '',
  ]);
  return [
    ...table(['ID', 'CLUSTER', 'CHANGE', 'STATUS', 'STEPS', 'SUBMITTED', 'TICKET'], rows),
    ...(next ? [`There are older ones. See them with --cursor ${next}.`] : []),
  ];
}

/** Sums up an event in a few words, since --json has the rest. */
function summarize({ data }: StoredEvent): string {
  const wordsOf = (field: string): unknown => {
    const value = data[field] as string | Record<string, unknown> | null | undefined;
    return typeof value === 'string'
      ? value
      : (value?.message ?? value?.summary ?? value?.description ?? value?.name ?? value?.is);
  };
  return SUMMARY_FIELDS.flatMap((fields) => fields.map(wordsOf).find((words) => typeof words === 'string') ?? []).join(
    ': ',
  );
}

const renderEvents = ({ items }: Page<StoredEvent>): string[] =>
  table(
    ['#', 'AT', 'EVENT', 'BY', 'DETAIL'],
    items.map((event) => [String(event.sequence), event.at, event.type, event.actor.name, summarize(event)]),
  );

export function addUpgradeCommands(program: Command): void {
  addCommand(program, 'list', 'List upgrades, newest first', [
    'drover list',
    'drover list --cluster prod-eu --status halted',
  ])
    .option('--cluster <pattern>', 'only upgrades of the clusters that this name or pattern matches')
    .option('--status <status>', `only upgrades with this status: ${STATUSES.join(', ')}`)
    .option('--ticket <ticket>', 'only upgrades with this ticket')
    .option('--campaign <name>', 'only the upgrades that this campaign started')
    .option('--limit <count>', 'how many to list, up to 500 (default: 100)')
    .option('--cursor <cursor>', 'go on where the page before ended')
    .action(async ({ json, ...query }: JsonOption) =>
      show({ json }, await new Client().get<Page<Upgrade>>('/v1/upgrades', query), renderList),
    );
  addCommand(program, 'status', 'Show an upgrade, and what you can do about it', [
    'drover status 3f9c21ab',
    'drover status 3f9c21ab --json | jq .sourceChanges',
  ])
    .description("Shows an upgrade's nodes, what it waits for or why it halted, and the commands that you can give.")
    .argument('<id>', ABOUT_ID)
    .action(async (id: string, options: JsonOption) =>
      show(options, await new Client().get<Upgrade>(itemPath('upgrades', id)), renderUpgrade),
    );
  addCommand(program, 'watch', 'Follow an upgrade until it ends or halts', [
    'drover watch 3f9c21ab',
    'drover watch 3f9c21ab --json > result.json',
  ])
    .description(
      'Follows an upgrade until it ends or halts, on standard error: with a table of nodes on a terminal, and otherwise with a line for each change. If the server stops answering, it keeps trying for 15 minutes. Ctrl-C ends the watching, and leaves the upgrade running.',
    )
    .argument('<id>', ABOUT_ID)
    .action(async (id: string, options: JsonOption) => show(options, await watch(new Client(), id), renderUpgrade));
  addCommand(program, 'events', "List an upgrade's events", ['drover events 3f9c21ab'])
    .argument('<id>', ABOUT_ID)
    .option('--type <type>', 'only events of this type, such as StepProved')
    .action(async (id: string, { json, ...query }: JsonOption) =>
      show({ json }, await new Client().all<StoredEvent>(`${itemPath('upgrades', id)}/events`, query), renderEvents),
    );
}
