import type { CampaignPlan } from '../contract/campaign.js';
import type { Plan } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { waveTitle } from './campaign-view.js';
import { campaignGroups, clustersOf, type FindingGroup, sizeOf, warningGroups } from './finding-groups.js';
import { blockersFirst, code, codeBlock, escaped, findingHeading, markdownTable } from './markdown.js';
import { counted } from './output.js';
import {
  campaignChecks,
  campaignVerdict,
  fieldLines,
  pooledUpgrades,
  summaryOf,
  titleOf,
  WAVE_COLUMNS,
  waveRows,
  withoutPooled,
  worstFirst,
} from './plan-text.js';
import type { Preview } from './preview.js';
import { renderSourceChanges } from './render-parts.js';
import { passedChecks, planVerdict } from './render.js';
import { plannedEdits, renderTerraformEdits } from './terraform-edits.js';

const MOST_ROWS = 100;

const bold = (lines: string[]): string[] => (lines.length > 0 ? [`**${escaped(lines.join(' '))}**`] : []);
const bullets = (lines: string[]): string[] => lines.map((line) => `- ${escaped(line)}`);

const findingBlocks = (findings: Finding[]): string[][] =>
  blockersFirst(findings).map((one) => [findingHeading(one), '', escaped(`${one.message} ${one.hint}`)]);

const groupBlock = (group: FindingGroup): string[] => [
  `#### ${group.label} ${code(group.code)}${sizeOf(group)}`,
  '',
  ...(group.clusters.length > 0 ? [escaped(clustersOf(group)), ''] : []),
  ...bullets(group.lines),
];

const tableBlocks = (header: string[], rows: string[][], noun: string): string[][] => [
  rows.length > 0 ? markdownTable(header, rows.slice(0, MOST_ROWS)) : [],
  rows.length > MOST_ROWS ? [`And ${counted(rows.length - MOST_ROWS, `more ${noun}`)}.`] : [],
];

function upgradeBlocks(plan: Plan): string[][] {
  const { cluster, steps, findings, sourceChanges } = plan;
  const rows = steps.map(({ action, name, pool, zone, from, to }) => [action, name, pool ?? '', zone ?? '', from, to]);
  const [heading = '', ...edits] = renderSourceChanges('Afterwards, make your Terraform match:', sourceChanges);
  return [
    [escaped(`Plan for ${cluster.name} (${cluster.provider}, connection ${cluster.connection})`)],
    bold(planVerdict(plan)),
    ...findingBlocks(findings),
    bullets(passedChecks(plan)),
    ...tableBlocks(['Action', 'Name', 'Pool', 'Zone', 'From', 'To'], rows, 'step'),
    edits.length > 0 ? [heading, '', ...codeBlock('text', edits)] : [],
  ];
}

const campaignBlocks = (plan: CampaignPlan): string[][] => [
  bold(campaignVerdict(plan)),
  ...campaignGroups(plan).map(groupBlock),
  bullets(campaignChecks(plan)),
  ...plan.waves.flatMap((wave) => [
    [`#### ${escaped(waveTitle(wave))}`],
    ...tableBlocks(WAVE_COLUMNS, waveRows(wave), 'cluster'),
  ]),
  codeBlock('text', renderTerraformEdits(plannedEdits(plan))),
];

function previewBlocks(preview: Preview, pooled: boolean): string[][] {
  const { plan } = preview;
  const note = plan.diff?.note;
  const head = [
    [`### ${escaped(titleOf(preview))}`],
    codeBlock('text', fieldLines(preview)),
    note ? [escaped(note)] : [],
  ];
  if ('waves' in plan) return [...head, ...campaignBlocks(plan)];
  if ('steps' in plan) return [...head, ...upgradeBlocks(pooled ? withoutPooled(plan) : plan)];
  return [...head, ...findingBlocks(plan.findings)];
}

/** The summary and the blocked documents come first, so that a long comment never loses them. */
export function previewsAsMarkdown(previews: Preview[]): string[][] {
  const pooled = pooledUpgrades(previews);
  const warnings = warningGroups(pooled).map(groupBlock);
  return [
    bold(summaryOf(previews)),
    ...worstFirst(previews).flatMap((preview) => previewBlocks(preview, pooled.length > 0)),
    ...(warnings.length > 0 ? [['### Warnings about the upgrades'], ...warnings] : []),
  ];
}
