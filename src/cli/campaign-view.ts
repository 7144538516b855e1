import type { Campaign, CampaignWave, Schedule } from '../contract/campaign.js';
import type { Finding } from '../contract/problem.js';
import { describeShortfall, sizeOfShortfall } from '../contract/shortfall.js';
import { shortId } from '../contract/short-id.js';
import { renderTerms } from './approval.js';
import { type Client, itemPath } from './client.js';
import { counted, indent, table, tell } from './output.js';
import { poll } from './poll.js';
import { shortTime } from './render-parts.js';
import { renderTerraformEdits } from './terraform-edits.js';

type Wave = Pick<CampaignWave, 'name' | 'summary' | 'concurrency' | 'soak' | 'approval' | 'tolerate' | 'leftOut'> &
  Partial<Pick<CampaignWave, 'approvedBy'>>;

export function waveTitle({ name, summary, concurrency, soak, approval, approvedBy, tolerate }: Wave): string {
  const terms = [
    summary,
    `${concurrency} at once`,
    ...(tolerate > 0 ? [`tolerates ${counted(tolerate, 'failure')}`] : []),
    ...(approvedBy ? [`approved by ${approvedBy.name}`] : approval === 'required' ? ['needs approval'] : []),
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

export function campaignHeadline({ name, summary, status, progress, shortfall }: Campaign): string {
  const missed = shortfall.length > 0 ? `, ${sizeOfShortfall(shortfall)} not upgraded` : '';
  return `Campaign ${name} (${summary}): ${status}, ${progress.done} of ${progress.total} clusters done${missed}`;
}

/** A wave's name is free text, and the command is there to be pasted into a shell. */
const asWord = (text: string): string => (/^\w[\w.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

export function renderCampaign(campaign: Campaign): string[] {
  const { name, waitingOn, problem, waves, findings, actions, shortfall, sourceChanges } = campaign;
  const current = waves.find(({ status }) => status !== 'done');
  const waveLines = waves.flatMap((wave) => {
    const rows = wave.clusters.map(({ cluster, status, upgrade, progress }) => [
      cluster.name,
      status,
      progress ? `${progress.done}/${progress.total}` : '',
      shortId(upgrade ?? ''),
    ]);
    const members = rows.length > 0 ? table(['CLUSTER', 'STATUS', 'STEPS', 'UPGRADE'], rows) : [];
    const failures = wave.clusters.flatMap(({ cluster, tolerated }) =>
      tolerated ? [`Tolerated: ${cluster.name}. ${tolerated.code}: ${tolerated.message}`, `  ${tolerated.hint}`] : [],
    );
    const isAsking = wave.approvable || (wave === current && actions.some((action) => action.name === 'approve'));
    const terms = isAsking ? renderTerms(wave.terms) : [];
    return [
      '',
      `${waveTitle(wave)}: ${wave.status}`,
      ...terms,
      ...indent([...members, ...failures, ...leftOutLines(wave)]),
    ];
  });
  const offers = [
    ...actions.map((action) => [`drover campaigns ${action.name} ${name}`, action.consequence]),
    ...waves
      .filter((wave) => wave.approvable && wave !== current)
      .map((wave) => [
        `drover campaigns approve ${name} --wave ${asWord(wave.name)}`,
        `Lets wave ${wave.name} start when its turn comes.`,
      ]),
  ];
  return [
    campaignHeadline(campaign),
    ...(shortfall.length > 0 ? [`${describeShortfall(shortfall)}.`] : []),
    ...(waitingOn ? [waitingOn.message + (waitingOn.until ? ` Until ${shortTime(waitingOn.until)}.` : '')] : []),
    ...(problem ? [`${problem.code}: ${problem.message}`, problem.hint] : []),
    ...findingLines(findings),
    ...waveLines,
    ...(sourceChanges.length > 0 ? ['', ...renderTerraformEdits(sourceChanges)] : []),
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
