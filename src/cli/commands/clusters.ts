import type { Command } from 'commander';
import type { Attention, Cluster, FleetPage } from '../../contract/cluster.js';
import { shortAge } from '../../contract/duration.js';
import { worstFirst } from '../../contract/worst-first.js';
import { Client, itemPath } from '../client.js';
import { addCommand } from '../command.js';
import { refusedInput } from '../failure.js';
import { counted, type JsonOption, show, table, tell } from '../output.js';
import { roughly, shortTime } from '../render-parts.js';

const LABELS: Record<Attention['code'], string> = {
  BEHIND: 'behind',
  MIXED_VERSIONS: 'mixed versions',
  END_OF_SUPPORT: 'end of support',
  HELD: 'held',
  UNDONE: 'undone',
};

const ageOf = ({ reading }: Cluster): string => roughly(reading.ageSeconds);

function windowOf({ nextWindow }: Cluster): string {
  if (!nextWindow) return 'any time';
  const { start, end } = nextWindow;
  if (!start) return 'none in sight';
  if (Date.parse(start) > Date.now()) return shortTime(start);
  return end ? `open until ${shortTime(end)}` : 'open';
}

function notesOf({ attention, upgrade, reading }: Cluster): string {
  const notes = attention.map(({ code }) => LABELS[code]);
  if (upgrade) notes.push(`upgrade ${upgrade.status}`);
  if (!reading.detailed) notes.push('nodes not read yet');
  return notes.join(', ') || '-';
}

function totalsOf(items: Cluster[]): string {
  const count = (words: string, has: (cluster: Cluster) => boolean): string[] =>
    items.some(has) ? [`${items.filter(has).length} ${words}`] : [];
  const flagged = (code: Attention['code'], words: string): string[] =>
    count(words, ({ attention }) => attention.some((one) => one.code === code));
  const nodes = items.reduce((sum, { nodeCount }) => sum + nodeCount, 0);
  const notes = [
    ...flagged('UNDONE', 'with a change undone'),
    ...flagged('END_OF_SUPPORT', 'near or past the end of support'),
    ...count('a minor or more behind', ({ minorsBehind }) => Boolean(minorsBehind)),
    ...flagged('BEHIND', 'without the newest patch'),
    ...flagged('MIXED_VERSIONS', 'on mixed versions'),
    ...flagged('HELD', 'held'),
    ...count('not read yet', ({ reading }) => !reading.detailed),
  ];
  return `${counted(items.length, 'cluster')}, ${counted(nodes, 'node')}${notes.length > 0 ? `: ${notes.join(', ')}` : ''}.`;
}

function renderFleet({ items }: FleetPage): string[] {
  if (items.length === 0) return ['There are no clusters. "drover doctor" checks the connections.'];
  const counts = new Map<string, number>();
  for (const { name } of items) counts.set(name, (counts.get(name) ?? 0) + 1);
  const lines = table(
    [
      'NAME',
      'PROVIDER',
      'VERSION',
      'NODES',
      'STATE',
      'ATTENTION',
      'NEXT WINDOW',
      'READ',
      'OLDEST NODE',
      'MINORS BEHIND',
      'SUPPORT ENDS',
    ],
    items
      .toSorted(worstFirst)
      .map((one) => [
        counts.get(one.name) === 1 ? one.name : `${one.connection}:${one.name}`,
        one.provider,
        one.version,
        String(one.nodeCount),
        one.state,
        notesOf(one),
        windowOf(one),
        `${ageOf(one)} ago${one.reading.problem ? ' (stale)' : ''}`,
        one.oldestNodeSeconds === null ? '-' : shortAge(one.oldestNodeSeconds),
        String(one.minorsBehind ?? '-'),
        one.endOfSupport?.slice(0, 10) ?? '-',
      ]),
  );
  return [...lines, '', totalsOf(items)];
}

/** Leaves out the columns that are empty for this provider. */
function filledColumns(header: string[], rows: string[][]): string[] {
  const kept = (row: string[]): string[] => row.filter((_, column) => rows.some((other) => other[column]));
  return rows.length > 0 ? table(kept(header), rows.map(kept)) : [];
}

function renderCluster(cluster: Cluster): string[] {
  const { name, id, provider, connection, version, state, upgrade, reading, pools, nodes } = cluster;
  const facts: [string, string | null | undefined][] = [
    ['Version', `${version} (${state})`],
    ['Offered', cluster.availableVersions.join(', ')],
    ['Behind', cluster.minorsBehind ? counted(cluster.minorsBehind, 'minor') : undefined],
    ['Support ends', cluster.endOfSupport?.slice(0, 10)],
    ['Can change', cluster.changes.join(', ')],
    ['Next window', windowOf(cluster)],
    ['Upgrade', upgrade && `${upgrade.id} (${upgrade.status})`],
    ...cluster.attention.map(({ code, message }): [string, string] => ['Attention', `${LABELS[code]}: ${message}`]),
    ['Stale', reading.problem && `Read ${ageOf(cluster)} ago. ${reading.problem}`],
  ];
  const poolRows = pools.map((pool) => [
    pool.name,
    `${pool.size}${pool.autoscaled ? ' (autoscaled)' : ''}`,
    pool.roles?.join(',') ?? '',
    pool.kind ?? '',
    pool.version ?? '',
    pool.image ?? '',
  ]);
  const nodeRows = nodes.map((node) => [
    node.name,
    node.pool,
    node.zone ?? '',
    (node.ready ? 'yes' : 'no') + (node.cordoned ? ', cordoned' : ''),
    node.version,
    node.newest ?? '',
    node.image ?? '',
    node.ageSeconds === undefined ? '' : shortAge(node.ageSeconds),
  ]);
  const flags = new Set(
    nodes.flatMap(({ pool, kubeletArgs }) => (kubeletArgs?.length ? `${pool}: ${kubeletArgs.join(' ')}` : [])),
  );
  return [
    `Cluster ${name} (${provider}, ${connection}:${id})`,
    ...facts.flatMap(([label, value]) => (value ? `${`${label}:`.padEnd(14)}${value}` : [])),
    '',
    ...filledColumns(['POOL', 'SIZE', 'ROLES', 'KIND', 'VERSION', 'IMAGE'], poolRows),
    '',
    ...filledColumns(['NODE', 'POOL', 'ZONE', 'READY', 'VERSION', 'NEWEST', 'IMAGE', 'AGE'], nodeRows),
    ...(flags.size > 0 ? ['', 'Kubelet flags:', ...flags] : []),
  ];
}

async function runClusters(names: string[], options: JsonOption): Promise<void> {
  // The matcher is loaded only here, to keep the start of every other command short.
  const { isPattern, matchesCluster } = await import('../../platform/patterns.js');
  const client = new Client();
  const [name, another] = names;
  if (name && !another && !isPattern(name))
    return show(options, await client.get<Cluster>(itemPath('clusters', name)), renderCluster);
  const fleet = (await client.all<Cluster>('/v1/clusters')) as FleetPage;
  const items = name ? fleet.items.filter((cluster) => matchesCluster(names, cluster)) : fleet.items;
  const warnings = fleet.problems.map(
    ({ message }) => `Warning: ${message} Its clusters are as last read, or missing.`,
  );
  if (name && items.length === 0) {
    tell(...warnings);
    throw refusedInput(`No cluster matches ${names.join(' ')}. "drover clusters" lists them all.`);
  }
  show(options, { ...fleet, items }, renderFleet);
  tell(...warnings);
}

export function addClusterCommands(program: Command): void {
  addCommand(program, 'clusters', 'List the clusters, the worst first, or show one', [
    'drover clusters',
    "drover clusters 'prod-*' '!prod-us'",
    'drover clusters prod-eu',
    'drover clusters --json > fleet.json',
  ])
    .description(
      'Lists the clusters of every connection, with those that most need attention first. Given one name, it reads that cluster afresh, and shows its pools and nodes.',
    )
    .argument('[cluster...]', 'names or patterns; a leading "!" leaves out (default: every cluster)')
    .action(runClusters);
}
