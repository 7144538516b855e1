import { listSome } from '../../contract/nearest.js';
import { validate } from '../../contract/validate.js';
import type { Simulator } from '../simulator.js';
import { copyHosted } from './hosted.js';
import { copyIbm } from './ibm.js';
import { fleetFileSchema, type Original } from './original.js';
import { copyRancher } from './rancher.js';

const COPIERS: [string[], (sim: Simulator, originals: Original[]) => void][] = [
  [['iks', 'roks', 'satellite'], (sim, originals) => copyIbm(sim.ibm, originals)],
  [['rke2', 'k3s'], (sim, originals) => copyRancher(sim.rancher, originals)],
  [['eks', 'aks', 'gke'], (sim, originals) => copyHosted(sim.rancher, originals)],
];

function obstacleOf({ name, provider, version }: Original, taken: Set<string>): string | undefined {
  if (!COPIERS.some(([providers]) => providers.includes(provider))) return `its provider is ${provider}`;
  if (!/^v?\d+\.\d+/.test(version)) return 'it reports no version';
  return taken.has(name) ? 'another cluster has its name' : undefined;
}

/**
 * Adds healthy copies of the clusters in an answer of `GET /v1/clusters`, or of the one in an answer for one cluster.
 * Returns what the user should know about the copy.
 */
export function copyFleet(sim: Simulator, answer: unknown): string[] {
  const isOneCluster = typeof answer === 'object' && answer !== null && 'provider' in answer;
  const { items } = validate(fleetFileSchema, isOneCluster ? { items: [answer] } : answer);
  const notes: string[] = [];
  const taken = new Set<string>();
  const originals = items.filter((original) => {
    const obstacle = obstacleOf(original, taken);
    if (obstacle) notes.push(`Left out ${original.name}: ${obstacle}.`);
    else taken.add(original.name);
    return !obstacle;
  });
  const unread = originals.filter(({ pools }) => pools.length === 0);
  for (const original of unread) original.pools = [{ name: 'default', size: original.nodeCount }];
  if (unread.length > 0)
    notes.push(
      `The file holds no pools of ${listSome(unread.map(({ name }) => name))}. Each got one pool, on its control plane's version.`,
    );
  for (const [providers, copy] of COPIERS)
    copy(
      sim,
      originals.filter(({ provider }) => providers.includes(provider)),
    );
  return [...notes, `Copied ${originals.length} of ${items.length} clusters.`];
}
