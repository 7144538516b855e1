import type { Command } from 'commander';
import type { Attention, Cluster, FleetPage } from '../../contract/cluster.js';
import { formatDuration } from '../../contract/duration.js';
import { Client, itemPath } from '../client.js';
import { addCommand } from '../command.js';
import { type JsonOption, show, table, tell } from '../output.js';
import { roughly, shortTime } from '../render-parts.js';

const LABELS: Record<Attention['code'], string> = {
  BEHIND: 'behind',
  MIXED_VERSIONS: 'mixed versions',
  END_OF_SUPPORT: 'end of support',
  HELD: 'held',
  UNDONE: 'undone',
};

const ageOf = ({ reading }: Cluster): string => roughly(reading.ageSeconds);

/** Gives the largest whole unit, as kubectl does. */
function shortAge(seconds: number | undefined): string {
  if (seconds === undefined) return '';
  const unit = [86_400, 3600, 60].find((length) => seconds >= length) ?? 1;
  return formatDuration(Math.floor(seconds / unit) * unit * 1000);
}

function oldestOf({ nodes }: Cluster): string {
  const ages = nodes.flatMap(({ ageSeconds }) => ageSeconds ?? []);
  return ages.length > 0 ? shortAge(Math.max(...ages)) : '-';
}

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

function renderFleet({ items }: FleetPage): string[] {
  if (items.length === 0) return ['There are no clusters. "drover doctor" checks the connections.'];
  const counts = new Map<string, number>();
  for (const { name } of items) counts.set(name, (counts.get(name) ?? 0) + 1);
  return table(
    ['NAME', 'PROVIDER', 'VERSION', 'NODES', 'STATE', 'ATTENTION', 'NEXT WINDOW', 'READ', 'OLDEST NODE'],
    items.map((one) => [
      counts.get(one.name) === 1 ? one.name : `${one.connection}:${one.name}`,
      one.provider,
      one.version,
      String(one.nodeCount),
      one.state,
      notesOf(one),
      windowOf(one),
      `${ageOf(one)} ago${one.reading.problem ? ' (stale)' : ''}`,
      oldestOf(one),
    ]),
  );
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
    shortAge(node.ageSeconds),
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

export function addClusterCommands(program: Command): void {
  addCommand(program, 'clusters [cluster]', 'List the clusters and what needs attention, or show one', [
    'drover clusters',
    'drover clusters prod-eu',
    'drover clusters --json > fleet.json',
  ]).action(async (name: string | undefined, options: JsonOption) => {
    const client = new Client();
    if (name) return show(options, await client.get<Cluster>(itemPath('clusters', name)), renderCluster);
    const fleet = (await client.all<Cluster>('/v1/clusters')) as FleetPage;
    show(options, fleet, renderFleet);
    tell(...fleet.problems.map(({ message }) => `Warning: ${message} Its clusters are as last read, or missing.`));
  });
}
