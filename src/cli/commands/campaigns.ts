import type { Command } from 'commander';
import type { Campaign, CampaignCommandName, Schedule } from '../../contract/campaign.js';
import type { Page } from '../../contract/page.js';
import { STATUSES } from '../../contract/status.js';
import { campaignHeadline, renderCampaign, renderSchedule, watchCampaign } from '../campaign-view.js';
import { Client, itemPath } from '../client.js';
import { addCommand, addPlainCommand } from '../command.js';
import { type JsonOption, show, table } from '../output.js';
import { shortTime } from '../render-parts.js';
import { addApproveWaveCommand } from './approve-wave.js';

const STEERING: Record<Exclude<CampaignCommandName, 'approve'>, string> = {
  pause: "Start no more clusters, and pause the campaign's upgrades",
  resume: 'Go on with a paused campaign, and the upgrades that it paused',
  retry: 'Look again at the clusters that halted a campaign',
  skip: 'Go on without the clusters that halted a campaign',
  abort: 'End a campaign, and abort its upgrades',
};

function renderCampaigns({ items, next }: Page<Campaign>): string[] {
  if (items.length === 0) return ['There are no campaigns. "drover apply -f FILE" submits one.'];
  const rows = items.map(({ name, summary, status, progress, waves, problem, waitingOn }) => [
    name,
    summary,
    status,
    `${progress.done}/${progress.total}`,
    String(waves.flatMap(({ leftOut }) => leftOut).length),
    problem?.code ?? waitingOn?.reason ?? '',
  ]);
  return [
    ...table(['NAME', 'CHANGE', 'STATUS', 'CLUSTERS', 'LEFT OUT', 'WHY'], rows),
    ...(next ? [`There are older ones. See them with --cursor ${next}.`] : []),
  ];
}

function renderSchedules({ items }: Page<Schedule>): string[] {
  if (items.length === 0) return ['There are no schedules. "drover apply -f FILE" saves one.'];
  const rows = items.map(({ name, window, nextRun, problem, runs: [last] }) => [
    name,
    window,
    (nextRun ? shortTime(nextRun) : 'never') + (problem ? ` (${problem.code})` : ''),
    last ? (last.campaign ?? `none (${last.problem?.code})`) : '',
  ]);
  return table(['NAME', 'WINDOW', 'NEXT RUN', 'LAST CAMPAIGN'], rows);
}

/** Without a subcommand, a group lists; with a name in its place, it shows that one. */
function addGroup<Item>(
  program: Command,
  collection: string,
  description: string,
  render: { one: (item: Item) => string[]; all: (page: Page<Item>) => string[] },
): { group: Command; list: Command } {
  const group = addPlainCommand(program, collection, description, [
    `drover ${collection}`,
    `drover ${collection} show NAME`,
  ]);
  const showOne = async (name: string, options: JsonOption): Promise<void> =>
    show(options, await new Client().get<Item>(itemPath(collection, name)), render.one);
  const noun = collection.slice(0, -1);
  const list = addCommand(group, 'list', `List the ${collection}`, [`drover ${collection} list`], { isDefault: true })
    .argument('[name]', `show only this ${noun}, in full`)
    .action(async (name: string | undefined, { json, ...filter }: JsonOption) => {
      if (name) return showOne(name, { json });
      // Campaigns pile up for ever, so their list is one page that says when there are more.
      const [client, path] = [new Client(), `/v1/${collection}`];
      const page = collection === 'campaigns' ? client.get<Page<Item>>(path, filter) : client.all<Item>(path);
      show({ json }, await page, render.all);
    });
  addCommand(group, 'show', `Show a ${noun} in full`, [`drover ${collection} show NAME`])
    .argument('<name>', `the name of the ${noun}`)
    .action(showOne);
  return { group, list };
}

export function addCampaignCommands(program: Command): void {
  const { group, list } = addGroup(program, 'campaigns', 'List, follow and steer campaigns', {
    one: renderCampaign,
    all: renderCampaigns,
  });
  list
    .option('--status <status>', `only campaigns with this status: ${STATUSES.join(', ')}`)
    .option('--schedule <name>', 'only the campaigns that this schedule started')
    .option('--cursor <cursor>', 'go on where the page before ended');
  addCommand(group, 'watch', 'Follow a campaign until it ends or halts', ['drover campaigns watch to-1-35'])
    .description('Follows a campaign until it ends or halts. It exits with 3 unless the campaign succeeds.')
    .argument('<name>', 'the name of the campaign')
    .action(async (name: string, options: JsonOption) =>
      show(options, await watchCampaign(new Client(), name), renderCampaign),
    );
  addApproveWaveCommand(group);
  for (const [command, description] of Object.entries(STEERING)) {
    addCommand(group, command, description, [`drover campaigns ${command} to-1-35 --reason "CHG-1234"`])
      .argument('<name>', 'the name of the campaign')
      .option('--reason <text>', 'why, for the record')
      .action(async (name: string, { json, ...body }: JsonOption) => {
        const campaign = await new Client().send<Campaign>('POST', `${itemPath('campaigns', name)}/${command}`, body);
        show({ json }, campaign, (answer) => [campaignHeadline(answer)]);
      });
  }

  const schedules = addGroup(program, 'schedules', 'List and delete schedules', {
    one: renderSchedule,
    all: renderSchedules,
  }).group;
  addCommand(schedules, 'delete', 'Delete a schedule; a campaign that it has started goes on', [
    'drover schedules delete weekly-patch',
  ])
    .argument('<name>', 'the name of the schedule')
    .action(async (name: string, options: JsonOption) =>
      show(options, await new Client().send<Schedule>('DELETE', itemPath('schedules', name)), () => [
        `Deleted schedule ${name}. A campaign that it has started goes on.`,
      ]),
    );
}
