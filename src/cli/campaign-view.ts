import type { Campaign, CampaignPlan, CampaignWave, Schedule } from '../contract/campaign.js';
import type { Estimate } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { shortId } from '../contract/short-id.js';
import { type Client, itemPath } from './client.js';
import { counted, indent, table, tell } from './output.js';
import { passedChecks } from './render.js';
import { poll } from './poll.js';
import { roughly, shortTime } from './render-parts.js';

type Wave = Pick<CampaignWave, 'name' | 'summary' | 'concurrency' | 'soak' | 'approval' | 'leftOut'>;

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

const work = ({ seconds }: Estimate): string => roughly(seconds);

function forecastLine(estimate: Estimate): string {
  const { start, end, windows } = estimate;
  const when = start && end ? `from ${shortTime(start)} to about ${shortTime(end)}` : 'with no end in sight';
  const openings = windows ? `, in ${counted(windows, 'window')}` : '';
  return `Forecast: ${work(estimate)} of work, ${when}${openings}.`;
}

/** Renders the plan of a Campaign or a Schedule. */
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
        ...wave.clusters.flatMap((plan) => passedChecks(plan).map((line) => `${plan.cluster.name}: ${line}`)),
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
      shortId(upgrade ?? ''),
    ]);
    const members = rows.length > 0 ? table(['CLUSTER', 'STATUS', 'STEPS', 'UPGRADE'], rows) : [];
    return ['', `${waveTitle(wave)}: ${wave.status}`, ...indent([...members, ...leftOutLines(wave)])];
  });
  const offers = actions.map((action) => [`drover campaigns ${action.name} ${name}`, action.consequence]);
  return [
    campaignHeadline(campaign),
    ...(waitingOn ? [waitingOn.message + (waitingOn.until ? ` Until ${shortTime(waitingOn.until)}.` : '')] : []),
    ...(problem ? [`${problem.code}: ${problem.message}`, problem.hint] : []),
    ...findingLines(findings),
    ...waveLines,
    ...(offers.length > 0 ? ['', ...table(['YOU CAN', 'WHICH'], offers)] : []),
  ];
}

export function renderSchedule({ name, window, waves, nextRun, problem, runs }: Schedule): string[] {
  const history = runs.map((run) => [shortTime(run.opening), run.campaign ?? `none: ${run.problem?.message ?? ''}`]);
  return [
    `Schedule ${name}: at each opening of window ${window}${nextRun ? `, next ${shortTime(nextRun)}` : ''}`,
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
  const read = (): Promise<Campaign> => client.get<Campaign>(itemPath('campaigns', name));
  let last = '';
  return poll(await read(), read, {
    command: `drover campaigns watch ${name}`,
    update({ status, progress, waitingOn }, trouble) {
      const line = trouble ?? `[${progress.done}/${progress.total}] ${waitingOn?.message ?? status}`;
      if (line !== last) tell((last = line));
    },
  });
}
