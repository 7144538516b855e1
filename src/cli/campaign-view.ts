import type { Campaign, CampaignWave, Schedule } from '../contract/campaign.js';
import type { Finding } from '../contract/problem.js';
import { shortId } from '../contract/short-id.js';
import { type Client, itemPath } from './client.js';
import { indent, table, tell } from './output.js';
import { poll } from './poll.js';
import { shortTime } from './render-parts.js';

type Wave = Pick<CampaignWave, 'name' | 'summary' | 'concurrency' | 'soak' | 'approval' | 'leftOut'>;

export function waveTitle({ name, summary, concurrency, soak, approval }: Wave): string {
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

const findingLines = (findings: Finding[]): string[] =>
  findings.flatMap(({ severity, code, message, hint }) => [`${severity} ${code}: ${message}`, `  ${hint}`]);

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
