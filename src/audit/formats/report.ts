import type { Actor, StoredEvent } from '../../contract/event.js';
import type { Upgrade, UpgradeNode } from '../../contract/upgrade.js';
import { type Cell, escaped, markdownTable } from '../../platform/tables.js';
import { reasonOf } from './lines.js';

const MILESTONES = /^(Upgrade|ClusterTaken|PlanChanged|StepFailed|DrainWaived|DrainBlocked|Hold)/;

const section = (title: string, header: string[], rows: Cell[][]): string[] =>
  rows.length === 0 ? [] : [`## ${title}`, '', ...markdownTable(header, rows), ''];

const who = ({ type, name }: Actor): string => `${name} (${type})`;

/** A node that was replaced is gone, and it is the replacement that has the change. */
function statusOf({ status, replacedBy }: UpgradeNode): string {
  if (!replacedBy) return status;
  return status === 'done' ? `replaced by ${replacedBy}` : `${status}, with the replacement ${replacedBy}`;
}

function detailOf(event: StoredEvent): string {
  const { problem, node, hold, status, detail, reason } = event.data as {
    problem?: { message: string };
    node?: { name?: string };
    hold?: { description: string };
    status?: string;
    detail?: string;
    reason?: string;
  };
  const parts = [node?.name, problem?.message, hold?.description, status, detail, reasonOf(event) || reason];
  return parts.filter(Boolean).join(': ');
}

function summaryRows(upgrade: Upgrade, events: StoredEvent[]): Cell[][] {
  const { cluster, intent, progress, problem } = upgrade;
  const approval = events.find(({ type }) => type === 'UpgradeApproved');
  const rows = [
    ['Cluster', `${cluster.name} (${cluster.provider}, ${cluster.connection}:${cluster.id})`],
    ['Change', upgrade.summary],
    ['Pools', intent.pools?.join(', ')],
    ['Status', `${upgrade.status}, ${progress.done} of ${progress.total} steps done`],
    ['Problem', problem && `${problem.code}: ${problem.message}`],
    ['Waiting', upgrade.waitingOn?.message],
    ['Ticket', intent.ticket],
    ['Reason', intent.reason],
    ['Window', intent.window],
    ['Accepted risks', intent.accept?.join(', ')],
    ['Campaign', upgrade.campaign],
    ['Submitted', `${upgrade.submittedAt} by ${who(upgrade.submittedBy)}`],
    ['Approved', approval && `${approval.at} by ${who(approval.actor)}`],
    ['Ended', upgrade.endedAt],
    ['Events', String(events.length)],
    ['Hash of the last event', events.at(-1)?.hash],
  ];
  return rows.filter(([, value]) => value);
}

/** One upgrade in Markdown, for a change ticket. */
export function markdownReport(upgrade: Upgrade, events: StoredEvent[]): string {
  const { id, cluster, nodes, findings, holds, sourceChanges } = upgrade;
  const milestones = events.filter(({ type, actor }) => actor.type !== 'system' || MILESTONES.test(type));
  return [
    `# Upgrade ${id} of ${escaped(cluster.name)}`,
    '',
    ...section('Summary', ['Field', 'Value'], summaryRows(upgrade, events)),
    ...section(
      'Nodes',
      ['Node', 'Pool', 'Status', 'From', 'To', 'Started', 'Proved'],
      nodes.map((node) => [node.name, node.pool, statusOf(node), node.from, node.to, node.startedAt, node.provedAt]),
    ),
    ...section(
      'Findings',
      ['Code', 'Message'],
      findings.map(({ code, message }) => [code, message]),
    ),
    ...section(
      'Holds in place',
      ['Hold', 'Since'],
      holds.map(({ description, since }) => [description, since]),
    ),
    ...section(
      'To change in Terraform',
      ['Resource', 'Attribute', 'From', 'To'],
      sourceChanges.map(({ resource, attribute, from, to }) => [
        resource,
        attribute,
        JSON.stringify(from),
        JSON.stringify(to),
      ]),
    ),
    ...section(
      'Timeline',
      ['At', 'Event', 'By', 'Detail'],
      milestones.map((event) => [event.at, event.type, who(event.actor), detailOf(event)]),
    ),
  ].join('\n');
}
