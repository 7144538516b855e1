import type { CampaignPlan } from '../contract/campaign.js';
import type { Diff } from '../contract/diff.js';
import type { Estimate, Plan } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { STATE_UNKNOWN, unknownsIn } from '../contract/unknown.js';
import { waveTitle } from './campaign-view.js';
import { campaignGroups, clustersOf, type FindingGroup, groupBy, sizeOf, warningGroups } from './finding-groups.js';
import { counted, indent, paragraphs, table } from './output.js';
import { isBlocked, isCalendar, type Preview } from './preview.js';
import { renderFindings, roughly, shortTime } from './render-parts.js';
import { blockersOf, renderPlan } from './render.js';
import { plannedEdits, renderTerraformEdits } from './terraform-edits.js';

const ACTIONS: Record<Diff['action'], { sign: string; words: string }> = {
  new: { sign: '+', words: 'new' },
  changed: { sign: '~', words: 'changed' },
  unchanged: { sign: '=', words: 'unchanged' },
  delete: { sign: '-', words: 'to be deleted' },
};

export const WAVE_COLUMNS = ['Cluster', 'Provider', 'Steps', 'To', 'Work'];

export function titleOf({ kind, name, plan: { diff } }: Preview): string {
  if (!diff) return `${kind} ${name}`;
  return `${kind} ${name}: ${ACTIONS[diff.action].words}${diff.needs === 'admin' ? ' (needs an admin)' : ''}`;
}

/** The plan of an upgrade, a campaign or a schedule says more than its fields would, so only a change shows them. */
export function fieldLines(preview: Preview): string[] {
  const { action, fields = [] } = preview.plan.diff ?? {};
  const literal = (value: unknown): string => (value === null ? '(none)' : JSON.stringify(value));
  if (action !== 'new' || !isCalendar(preview))
    return fields.map(({ field, from, to }) => `${field} = ${literal(from)} -> ${literal(to)}`);
  const { kind: _kind, name: _name, ...settings } = preview.document?.body ?? {};
  return Object.entries(settings).map(([field, value]) => `${field} = ${literal(value)}`);
}

export const waveRows = ({ clusters }: CampaignPlan['waves'][number]): string[][] =>
  clusters.map(({ cluster, steps, findings, estimate }) => [
    cluster.name,
    cluster.provider,
    String(steps.length),
    steps.at(-1)?.to ?? (unknownsIn(findings).length > 0 ? 'unknown' : 'already matches'),
    roughly(estimate.seconds),
  ]);

export function campaignChecks({ waves }: CampaignPlan): string[] {
  const passed = waves
    .flatMap(({ clusters }) => clusters)
    .flatMap(({ cluster, checks = [] }) => checks.flatMap((check) => (check.passes ? { ...check, cluster } : [])));
  return groupBy(passed, ({ name }) => name).map(([name, [first, ...others]]) =>
    first && others.length === 0
      ? `${first.cluster.name}: ${first.message}`
      : `Check ${name} passes on ${others.length + 1} clusters.`,
  );
}

function forecastLine({ seconds, start, end, windows }: Estimate): string {
  const when = start && end ? `from ${shortTime(start)} to about ${shortTime(end)}` : 'with no end in sight';
  const openings = windows ? `, in ${counted(windows, 'window')}` : '';
  return `Forecast: ${roughly(seconds)} of work, ${when}${openings}.`;
}

const tally = (counts: [number, string][]): string =>
  counts.flatMap(([count, words]) => (count > 0 ? `${count} ${words}` : [])).join(', ');

export function campaignVerdict({ waves, findings, estimate }: CampaignPlan): string[] {
  const { length: blockers } = blockersOf(findings);
  if (blockers > 0) return [`Blocked: ${counted(blockers, 'blocker')} must be settled first.`];
  if (waves.length === 0) return [];
  const plans = waves.flatMap(({ clusters }) => clusters);
  const leftOut = waves.flatMap((wave) => wave.leftOut);
  const idle = plans.filter(({ steps }) => steps.length === 0);
  const unknown = idle.filter((plan) => unknownsIn(plan.findings).length > 0).length;
  const blocked = leftOut.filter(({ cause }) => cause === 'blocked').length;
  const clusters = tally([
    [plans.length - idle.length, 'to change'],
    [idle.length - unknown, 'matching'],
    [unknown, 'unknown'],
    [blocked, 'left out by a blocker'],
    [leftOut.length - blocked, 'to which the change does not apply'],
  ]);
  const ending = blocked + unknown > 0 ? ' It would end as partial.' : '';
  return [`Plan: ${counted(plans.length + leftOut.length, 'cluster')}: ${clusters}.${ending}`, forecastLine(estimate)];
}

/** Counts the documents, where there are several. */
export function summaryOf(previews: Preview[]): string[] {
  if (previews.length < 2) return [];
  const count = (action: string): number => previews.filter(({ plan }) => plan.diff?.action === action).length;
  const blocked = previews.filter(isBlocked).map(({ kind, name }) => `${kind} ${name}`);
  return [
    `Documents: ${tally(Object.entries(ACTIONS).map(([action, { words }]) => [count(action), words]))}.`,
    ...(blocked.length > 0 ? [`Blocked: nothing would be applied, because of ${blocked.join(', ')}.`] : []),
  ];
}

/** A finding that decides an upgrade's verdict stays with it. */
const isPooled = ({ severity, code }: Finding): boolean => severity === 'warning' && code !== STATE_UNKNOWN;

/** Gives the upgrades whose warnings are said together, which is all of them if there are several. */
export function pooledUpgrades(previews: Preview[]): Plan[] {
  const plans = previews.flatMap(({ plan }) => ('steps' in plan ? plan : []));
  return plans.length > 1 ? plans.map((plan) => ({ ...plan, findings: plan.findings.filter(isPooled) })) : [];
}

export const withoutPooled = (plan: Plan): Plan => ({
  ...plan,
  findings: plan.findings.filter((one) => !isPooled(one)),
});

function renderGroup(group: FindingGroup): string[] {
  const { label, code, clusters, lines } = group;
  if (label === 'Left out' || label === 'Does not apply')
    return [`${label}: ${clustersOf(group)}`, ...indent([`${code}${sizeOf(group)}`, ...lines])];
  return [`${label} ${code}${clusters.length > 0 ? `${sizeOf(group)}: ${clustersOf(group)}` : ''}`, ...indent(lines)];
}

function renderCampaignPlan(plan: CampaignPlan): string[] {
  const header = WAVE_COLUMNS.map((column) => column.toUpperCase());
  const waves = plan.waves.map((wave) => [
    `${waveTitle(wave)}:`,
    ...indent(wave.clusters.length > 0 ? table(header, waveRows(wave)) : ['No cluster.']),
  ]);
  return paragraphs(
    ...campaignGroups(plan).map(renderGroup),
    ...waves,
    renderTerraformEdits(plannedEdits(plan)),
    campaignChecks(plan),
    campaignVerdict(plan),
  );
}

function renderPreview(preview: Preview, pooled: boolean): string[] {
  const { plan } = preview;
  const { action = 'new', note } = plan.diff ?? {};
  const head = [
    `${ACTIONS[action].sign} ${titleOf(preview)}`,
    ...indent([...fieldLines(preview), ...(note ? [note] : [])]),
  ];
  if ('waves' in plan) return paragraphs(head, renderCampaignPlan(plan));
  if ('steps' in plan) return paragraphs(head, renderPlan(pooled ? withoutPooled(plan) : plan));
  return paragraphs(head, renderFindings(plan.findings));
}

/** Blocked documents come first. */
export const worstFirst = (previews: Preview[]): Preview[] =>
  previews.toSorted((one, other) => Number(isBlocked(other)) - Number(isBlocked(one)));

export function previewsAsText(previews: Preview[]): string[] {
  const pooled = pooledUpgrades(previews);
  return paragraphs(
    ...worstFirst(previews).map((preview) => renderPreview(preview, pooled.length > 0)),
    ...warningGroups(pooled).map(renderGroup),
    summaryOf(previews),
  );
}
