import { setTimeout } from 'node:timers/promises';
import type { Campaign, CampaignPlan, CampaignWave, Schedule } from '../contract/campaign.js';
import { formatDuration } from '../contract/duration.js';
import type { Estimate } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { hasEnded } from '../contract/status.js';
import type { Client } from './client.js';
import { EXIT } from './failure.js';
import { table, tell } from './output.js';

const POLL_MS = 500;
type Wave = Pick<CampaignWave, 'name' | 'summary' | 'concurrency' | 'soak' | 'approval' | 'leftOut'>;

export const campaignPath = (name: string): string => `/v1/campaigns/${encodeURIComponent(name)}`;
export const minuteOf = (instant: string): string => `${instant.slice(0, 16).replace('T', ' ')} UTC`;

const indent = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

function waveTitle({ name, summary, concurrency, soak, approval }: Wave): string {
  const terms = [
    summary,
    `${concurrency} at once`,
    ...(approval === 'required' ? ['needs approval'] : []),
    ...(soak === '0s' ? [] : [`then soaks ${soak}`]),
  ];
  return `Wave ${name} (${terms.join(', ')})`;
}

const leftOutLines = ({ leftOut }: Wave): string[] =>
  leftOut.flatMap(({ cluster, reason }) => [
    `Left out: ${cluster.name}. ${reason.code}: ${reason.message}`,
    `  ${reason.hint}`,
  ]);

const findingLines = (findings: Finding[], prefix = ''): string[] =>
  findings.flatMap(({ severity, code, message, hint }) => [`${prefix}${severity} ${code}: ${message}`, `  ${hint}`]);

const work = ({ seconds }: Estimate): string => formatDuration(Math.ceil(seconds / 60) * 60_000);

function forecastLine(estimate: Estimate): string {
  const { start, end, windows } = estimate;
  const when = start && end ? `from ${minuteOf(start)} to about ${minuteOf(end)}` : 'with no end in sight';
  const openings = windows ? `, in ${windows} ${windows === 1 ? 'window' : 'windows'}` : '';
  return `Forecast: ${work(estimate)} of work, ${when}${openings}.`;
}

/** The answer of `POST /v1/plans` to a Campaign or a Schedule. */
export function renderCampaignPlan({ waves, findings, estimate }: CampaignPlan): string[] {
  const waveLines = waves.flatMap((wave) => {
    const rows = wave.clusters.map((plan) => [
      plan.cluster.name,
      plan.cluster.provider,
      String(plan.steps.length),
      plan.steps.at(-1)?.to ?? '',
      work(plan.estimate),
    ]);
    return [
      `${waveTitle(wave)}:`,
      ...indent([
        ...(rows.length > 0 ? table(['CLUSTER', 'PROVIDER', 'STEPS', 'TO', 'WORK'], rows) : []),
        ...wave.clusters.flatMap((plan) => findingLines(plan.findings, `${plan.cluster.name}: `)),
        ...leftOutLines(wave),
      ]),
      '',
    ];
  });
  return [...waveLines, ...findingLines(findings), forecastLine(estimate)];
}

export const campaignHeadline = ({ name, summary, status, progress }: Campaign): string =>
  `Campaign ${name} (${summary}): ${status}, ${progress.done} of ${progress.total} clusters done`;

export function renderCampaign(campaign: Campaign): string[] {
  const { name, waitingOn, problem, waves, findings, actions } = campaign;
  const waveLines = waves.flatMap((wave) => {
    const rows = wave.clusters.map(({ cluster, status, upgrade, progress }) => [
      cluster.name,
      status,
      progress ? `${progress.done}/${progress.total}` : '',
      upgrade ?? '',
    ]);
    const members = rows.length > 0 ? table(['CLUSTER', 'STATUS', 'STEPS', 'UPGRADE'], rows) : [];
    return ['', `${waveTitle(wave)}: ${wave.status}`, ...indent([...members, ...leftOutLines(wave)])];
  });
  const offers = actions.map((action) => [`drover campaigns ${action.name} ${name}`, action.consequence]);
  return [
    campaignHeadline(campaign),
    ...(waitingOn ? [waitingOn.message + (waitingOn.until ? ` Until ${minuteOf(waitingOn.until)}.` : '')] : []),
    ...(problem ? [`${problem.code}: ${problem.message}`, problem.hint] : []),
    ...findingLines(findings),
    ...waveLines,
    ...(offers.length > 0 ? ['', ...table(['YOU CAN', 'WHICH'], offers)] : []),
  ];
}

export function renderSchedule({ name, window, waves, nextRun, problem, runs }: Schedule): string[] {
  const history = runs.map((run) => [minuteOf(run.opening), run.campaign ?? `none: ${run.problem?.message ?? ''}`]);
  return [
    `Schedule ${name}: at each opening of window ${window}${nextRun ? `, next ${minuteOf(nextRun)}` : ''}`,
    ...(problem ? [`${problem.code}: ${problem.message}`, problem.hint] : []),
    ...table(
      ['WAVE', 'CLUSTERS'],
      waves.map((wave) => [wave.name, wave.clusters.join(' ')]),
    ),
    ...(history.length > 0 ? ['', ...table(['OPENING', 'CAMPAIGN'], history)] : []),
  ];
}

/** Follows a campaign until it ends or halts, and sets the exit status. */
export async function watchCampaign(client: Client, name: string): Promise<Campaign> {
  for (let last = ''; ; await setTimeout(POLL_MS)) {
    const campaign = await client.get<Campaign>(campaignPath(name));
    const { status, progress, waitingOn } = campaign;
    if (hasEnded(status) || status === 'halted') {
      if (status !== 'succeeded') process.exitCode = EXIT.unsuccessful;
      return campaign;
    }
    const line = `[${progress.done}/${progress.total}] ${waitingOn?.message ?? status}`;
    if (line !== last) tell((last = line));
  }
}
