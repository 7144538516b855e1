import type { Campaign } from '../contract/campaign.js';
import { DroverError } from '../contract/errors.js';
import { type Client, itemPath } from './client.js';
import { plain, tell } from './output.js';
import { pollUntilSettled, type Progress } from './poll.js';
import { progressBar } from './progress.js';
import { canRedraw, LiveRegion } from './terminal.js';

/** A campaign that planning refused has done nothing, and its name can be submitted again. */
const wasRefused = ({ status, problem }: Campaign): boolean => status === 'aborted' && problem !== null;

const isPlanning = ({ planning, status, waitingOn }: Campaign): boolean =>
  planning !== null && status === 'waiting' && waitingOn?.reason !== 'AFTER';

/** Shows a bar on a terminal, and a line for each tenth anywhere else. */
function showPlanning(done: AbortController): Omit<Progress<Campaign>, 'command'> {
  const region = canRedraw(process.stderr) ? new LiveRegion(process.stderr) : undefined;
  let told: string | number = 0;
  return {
    update(campaign, trouble) {
      const { name, planning } = campaign;
      if (!planning || !isPlanning(campaign)) return done.abort();
      const title = `Planning campaign ${name}. It goes on if you stop watching.`;
      if (region) return region.draw([title, trouble ?? `${progressBar(planning)} clusters`].map(plain));
      const news = trouble ?? Math.floor((10 * planning.done) / planning.total);
      if (news !== told) tell(trouble ?? `Campaign ${name}: planned ${planning.done} of ${planning.total} clusters.`);
      told = news;
    },
    close: () => region?.draw([]),
  };
}

/** Follows the planning in short requests, since one that waited for a whole fleet would outlast most proxies. */
export async function submitCampaign(client: Client, name: string, body: unknown): Promise<Campaign> {
  const path = itemPath('campaigns', name);
  const accepted = await client.send<Campaign>('PUT', path, body, undefined, 'respond-async');
  const done = new AbortController();
  const progress = { command: `drover campaigns watch ${name}`, ...showPlanning(done) };
  const campaign = await pollUntilSettled(accepted, () => client.get<Campaign>(path), progress, done.signal);
  const { problem } = campaign;
  if (!problem || !wasRefused(campaign)) return campaign;
  throw new DroverError('invalid', 'PLAN_BLOCKED', `${problem.message} ${problem.hint}`, {
    findings: [{ severity: 'blocker', ...problem }],
  });
}
