import type { Upgrade, UpgradeNode } from '../contract/upgrade.js';
import { shortId } from '../contract/short-id.js';
import { plain, tell } from './output.js';
import type { Progress } from './poll.js';
import { roughly } from './render-parts.js';
import { renderNodes, renderWait } from './render.js';
import { canRedraw, LiveRegion } from './terminal.js';

const BAR_WIDTH = 24;

type View = Omit<Progress<Upgrade>, 'command'>;

function doing(upgrade: Upgrade): string {
  if (upgrade.status === 'paused') return `Paused. Go on with: drover resume ${shortId(upgrade.id)}`;
  return renderWait(upgrade)[0] ?? upgrade.status;
}

export function progressBar({ done, total }: Upgrade['progress']): string {
  const filled = '█'.repeat(total > 0 ? Math.round((BAR_WIDTH * done) / total) : 0);
  return `${filled.padEnd(BAR_WIDTH, '░')} ${done} of ${total}`;
}

function bar({ progress, estimate }: Upgrade): string {
  const left = estimate?.seconds ? `, about ${roughly(estimate.seconds)} of work left` : '';
  return progressBar(progress) + left;
}

/** Shows as many rows as fit, around the node that is being upgraded. */
function nodesWithin(nodes: UpgradeNode[], height: number): string[] {
  if (nodes.length < height) return renderNodes(nodes);
  const count = Math.max(height - 2, 1);
  const current = nodes.findIndex(({ status }) => status !== 'done' && status !== 'skipped');
  const first = Math.max(Math.min((current < 0 ? nodes.length : current) - (count >> 1), nodes.length - count), 0);
  return [...renderNodes(nodes.slice(first, first + count)), `and ${nodes.length - count} more`];
}

function liveTable(): View {
  const region = new LiveRegion(process.stderr);
  return {
    update(upgrade, trouble) {
      const { id, cluster, summary, status, nodes } = upgrade;
      const title = `Upgrade ${shortId(id)} of ${cluster.name} (${summary}): ${status}`;
      const above = [title, bar(upgrade), ''].map(plain);
      const below = ['', plain(trouble ?? doing(upgrade))];
      region.draw([...above, ...nodesWithin(nodes, region.roomBelow([...above, ...below])), ...below]);
    },
    close: () => region.draw([]),
  };
}

function plainLines(): View {
  const told = new Map<string, string>();
  return {
    update(upgrade, trouble) {
      const { cluster, progress, nodes } = upgrade;
      const tellChange = (subject: string, line: string): void => {
        if (told.get(subject) !== line)
          tell(
            `${new Date().toISOString().slice(11, 19)}Z ${cluster.name} [${progress.done}/${progress.total}] ${line}`,
          );
        told.set(subject, line);
      };
      for (const { name, status } of nodes) if (status !== 'pending') tellChange(name, `${name}: ${status}`);
      tellChange('', trouble ?? doing(upgrade));
    },
  };
}

/** Shows a live table on a terminal, and one line per change anywhere else. Both go to standard error. */
export const showProgress = (id: string): Progress<Upgrade> => ({
  command: `drover watch ${shortId(id)}`,
  ...(process.stdout.isTTY && canRedraw(process.stderr) ? liveTable() : plainLines()),
});
