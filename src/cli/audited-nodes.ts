import type { AuditedNode } from '../contract/audit.js';
import { shortId } from '../contract/short-id.js';
import { counted, paragraphs, table } from './output.js';
import { shortTime } from './render-parts.js';

const COLUMNS: Record<keyof AuditedNode, (node: AuditedNode) => string | null | undefined> = {
  cluster: ({ cluster }) => cluster.name,
  node: ({ node }) => node,
  replacedBy: ({ replacedBy }) => replacedBy,
  from: ({ from }) => from,
  to: ({ to }) => to,
  status: ({ status }) => status,
  provedAt: ({ provedAt }) => provedAt,
  upgrade: ({ upgrade }) => upgrade,
  submittedBy: ({ submittedBy }) => submittedBy.name,
  approvedBy: ({ approvedBy }) => approvedBy?.name,
  detail: ({ detail }) => detail,
};

export const HEADER = Object.keys(COLUMNS);
export const cellsOf = (node: AuditedNode): string[] => Object.values(COLUMNS).map((read) => read(node) ?? '');

export function tally(nodes: AuditedNode[]): string {
  if (nodes.length === 0) return 'No node matches.';
  const named = nodes.filter(({ node }) => node !== null);
  const done = named.filter(({ status }) => status === 'done').length;
  const unnamed = new Set(nodes.flatMap(({ node, cluster }) => (node === null ? cluster.name : []))).size;
  const rest = unnamed > 0 ? ` Not known: the nodes of ${counted(unnamed, 'cluster')}.` : '';
  return `${counted(named.length, 'node')}: ${done} done, ${named.length - done} not done.${rest}`;
}

/** The details are too long for a column, so each is said once below the table. */
export function renderAuditedNodes(nodes: AuditedNode[]): string[] {
  const header = [
    'CLUSTER',
    'NODE',
    'REPLACED BY',
    'FROM',
    'TO',
    'STATUS',
    'VERIFIED',
    'UPGRADE',
    'SUBMITTER',
    'APPROVER',
  ];
  const rows = nodes.map((one) => {
    const short = { provedAt: one.provedAt && shortTime(one.provedAt), upgrade: one.upgrade && shortId(one.upgrade) };
    return cellsOf({ ...one, ...short, node: one.node ?? '(not known)' }).slice(0, header.length);
  });
  const details = nodes.flatMap(({ cluster, status, detail }) =>
    detail ? `${cluster.name} (${status}): ${detail}` : [],
  );
  return paragraphs(rows.length > 0 ? table(header, rows) : [], [...new Set(details)], [tally(nodes)]);
}
