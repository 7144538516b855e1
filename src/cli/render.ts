import type { Estimate, Plan, PlanStep } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { leftToDo } from '../contract/left-to-do.js';
import { unknownsIn } from '../contract/unknown.js';
import { hasEnded } from '../contract/status.js';
import type { Upgrade, UpgradeNode } from '../contract/upgrade.js';
import { shortId } from '../contract/short-id.js';
import { renderTerms } from './approval.js';
import { counted, indent, paragraphs, table } from './output.js';
import { renderFindings, renderHolds, renderSourceChanges, roughly, shortTime } from './render-parts.js';

const MARGIN = 2;
const SHORTEST_NAME = 17;
const STEP_NOUNS = { 'control-plane': 'control-plane step', node: 'node', group: 'node group' } as const;

export const blockersOf = (findings: Finding[]): Finding[] => findings.filter(({ severity }) => severity === 'blocker');

/** Cuts the start off long names where a terminal is too narrow, since node names differ at the end. */
function tableOfNames(header: string[], rows: string[][], column: number): string[] {
  const lines = table(header, rows);
  const room = (process.stdout.isTTY && process.stdout.columns) || Infinity;
  const excess = Math.max(...lines.map(({ length }) => length)) + MARGIN - room;
  if (excess <= 0) return lines;
  const width = Math.max(Math.max(...rows.map((row) => row[column]?.length ?? 0)) - excess, SHORTEST_NAME);
  const shortened = (name = ''): string => (name.length > width ? `…${name.slice(1 - width)}` : name);
  return table(
    header,
    rows.map((row) => row.with(column, shortened(row[column]))),
  );
}

function renderSteps(steps: PlanStep[]): string[] {
  const headingOf = ({ kind, pool }: PlanStep): string =>
    ({ 'control-plane': 'Control plane', group: 'Node groups', node: pool ? `Pool ${pool}` : 'Nodes' })[kind];
  const rows = steps.map(({ action, name, zone, from, to }) => [`~ ${action}`, name, `${from} -> ${to}`, zone ?? '']);
  const lines = indent(tableOfNames(['', '', '', ''], rows, 1).slice(1));
  const headings = steps.map(headingOf);
  return lines.flatMap((line, index) =>
    headings[index] === headings[index - 1] ? [line] : [...(index > 0 ? [''] : []), `${headings[index]}:`, line],
  );
}

function renderEstimate({ seconds, start, end, windows }: Estimate): string {
  const spread = windows === null ? '' : ` in ${counted(windows, 'window')}`;
  const when = start && end ? `, from ${shortTime(start)} to ${shortTime(end)}` : '';
  return `About ${roughly(seconds)} of work${spread}${when}.`;
}

export function planVerdict({ steps, findings, estimate }: Plan): string[] {
  const blockers = blockersOf(findings);
  if (blockers.length > 0) return [`Blocked: ${counted(blockers.length, 'blocker')} must be settled first.`];
  if (steps.length === 0 && unknownsIn(findings).length > 0)
    return ['Unknown: Drover has no step to take, and cannot tell whether the cluster matches.'];
  if (steps.length === 0) return ['No changes. The cluster already matches.'];
  const counts = Object.entries(STEP_NOUNS).flatMap(([kind, noun]) => {
    const names = steps.filter((step) => step.kind === kind).map(({ name }) => name);
    // A combined change may take one node twice.
    const { size } = new Set(names);
    if (kind !== 'control-plane' && size < names.length) return [`${counted(size, noun)} in ${names.length} steps`];
    return names.length > 0 ? [counted(names.length, noun)] : [];
  });
  const warnings = findings.length > 0 ? `, with ${counted(findings.length, 'warning')}` : '';
  return [`Plan: ${counts.join(' and ')}${warnings}.`, renderEstimate(estimate)];
}

/** A check that fails is shown among the findings. */
export const passedChecks = ({ checks = [] }: Plan): string[] =>
  checks.flatMap(({ passes, message }) => (passes ? message : []));

export function renderPlan(plan: Plan): string[] {
  const { cluster, steps, findings, sourceChanges } = plan;
  return paragraphs(
    [`Plan for ${cluster.name} (${cluster.provider}, connection ${cluster.connection})`],
    renderSteps(steps),
    renderSourceChanges('Afterwards, make your Terraform match:', sourceChanges),
    passedChecks(plan),
    renderFindings(findings),
    planVerdict(plan),
  );
}

export const headline = ({ id, cluster, summary, status, pending, progress }: Upgrade): string =>
  `Upgrade ${id} of ${cluster.name} (${summary}): ${status}${pending ? ` (${pending} pending)` : ''}, ${progress.done} of ${counted(progress.total, 'step')} done`;

export function renderWait({ waitingOn }: Upgrade): string[] {
  if (!waitingOn) return [];
  const { message, until } = waitingOn;
  const namesTheTime = !until || message.includes(until.slice(0, 10));
  return [namesTheTime ? message : `${message} (Waits until ${shortTime(until)}.)`];
}

export function renderNodes(nodes: UpgradeNode[]): string[] {
  if (nodes.length === 0) return [];
  const took = ({ startedAt, endedAt }: UpgradeNode): string =>
    startedAt && endedAt ? roughly((Date.parse(endedAt) - Date.parse(startedAt)) / 1000) : '';
  return tableOfNames(
    ['NODE', 'STATUS', 'POOL', 'CHANGE', 'TOOK'],
    nodes.map((node) => [node.name, node.status, node.pool ?? '', `${node.from} -> ${node.to}`, took(node)]),
    0,
  );
}

function renderFacts(upgrade: Upgrade): string[] {
  const { submittedBy, submittedAt, endedAt, campaign, estimate, reverts, revertedBy } = upgrade;
  const facts = {
    Submitted: `${shortTime(submittedAt)} by ${submittedBy.name}`,
    Approved: upgrade.approvedBy && `by ${upgrade.approvedBy.name}`,
    Ended: endedAt && shortTime(endedAt),
    'Work left': estimate?.seconds ? `about ${roughly(estimate.seconds)}` : undefined,
    Campaign: campaign,
    Reverts: reverts,
    Revert: revertedBy,
  };
  // The headline may already have said all of the change.
  const terms = upgrade.terms.filter(({ name, value }) => name !== 'Change' || value !== upgrade.summary);
  return renderTerms([...Object.entries(facts).flatMap(([name, value]) => (value ? { name, value } : [])), ...terms]);
}

function renderActions({ id, actions, nodes, problem }: Upgrade): string[] {
  if (actions.length === 0) return [];
  const needsNode =
    problem?.code !== 'WORKLOADS_UNHEALTHY' && nodes.filter(({ status }) => status === 'failed').length !== 1;
  const choices = actions.flatMap(({ name, consequence }) => [
    `drover ${name} ${shortId(id)}${name === 'skip' && needsNode ? ' --node NAME' : ''}`,
    `  ${consequence}`,
  ]);
  return ['You can:', ...indent(choices)];
}

function terraformHeading({ status }: Upgrade): string {
  if (status === 'succeeded') return 'Make your Terraform match before its next apply:';
  return hasEnded(status)
    ? 'It stopped short, so check which of these your Terraform needs:'
    : 'Afterwards, make your Terraform match:';
}

export function renderUpgrade(upgrade: Upgrade): string[] {
  const { status, problem, nodes, findings, holds, sourceChanges } = upgrade;
  return paragraphs(
    problem ? [`Halted ${problem.code}`, ...indent([problem.message, problem.hint])] : [],
    [headline(upgrade), ...renderFacts(upgrade)],
    renderNodes(nodes),
    renderFindings(hasEnded(status) ? leftToDo(findings) : findings),
    renderSourceChanges(terraformHeading(upgrade), sourceChanges),
    renderHolds(holds),
    renderWait(upgrade),
    renderActions(upgrade),
  );
}

/** Renders the answer to a command that started or steered an upgrade. */
export function renderReceipt(upgrade: Upgrade): string[] {
  if (upgrade.status === 'halted' || hasEnded(upgrade.status)) return renderUpgrade(upgrade);
  return [headline(upgrade), ...renderWait(upgrade), `Follow it with: drover watch ${shortId(upgrade.id)}`];
}
