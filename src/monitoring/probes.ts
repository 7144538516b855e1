import { unmatched } from '../calendar/reach.js';
import type { ClustersService } from '../clusters/clusters.service.js';
import type { Caller } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import type { Check as Result } from '../contract/diagnostics.js';
import { matchesCluster, mayReach } from '../platform/patterns.js';

/** A query is tried with this name while no cluster matches, so that a bad one is still found. */
const STAND_IN: ClusterRef = { id: 'example', name: 'example', provider: '', connection: '' };
const AT_ONCE = 25;
const SEVERITY = ['failed', 'warning', 'ok'];

/** An entry of the config file that `drover doctor` can try. */
export interface Probed {
  name: string;
  clusters: string[];
  attempt: (cluster: ClusterRef) => Promise<Omit<Result, 'name'>>;
}

type Attempt = Omit<Result, 'name'> & { cluster: ClusterRef };

async function attemptAll({ name, attempt }: Probed, clusters: ClusterRef[]): Promise<Result[]> {
  const tryOn = async (cluster: ClusterRef): Promise<Attempt> => ({ cluster, ...(await attempt(cluster)) });
  const results: Attempt[] = [];
  for (let start = 0; start < clusters.length; start += AT_ONCE)
    results.push(...(await Promise.all(clusters.slice(start, start + AT_ONCE).map(tryOn))));
  const [worst] = results.sort((a, b) => SEVERITY.indexOf(a.status) - SEVERITY.indexOf(b.status));
  if (!worst) return [];
  const { cluster, message, ...rest } = worst;
  const others = results.filter(({ status }) => status === worst.status).length - 1;
  const alike =
    others > 0
      ? ` ${others} more of the ${results.length} clusters tried ${others > 1 ? 'are' : 'is'} ${worst.status === 'ok' ? 'fine too' : 'affected'}.`
      : '';
  return [
    { name, ...rest, message: `${cluster === STAND_IN ? 'With a made-up name' : cluster.name}: ${message}${alike}` },
  ];
}

/** Tries each entry on the clusters that it covers and the caller may reach, and reports the worst result. */
export async function probe(
  entries: Probed[],
  known: ClustersService,
  caller: Caller,
  only?: string,
): Promise<Result[]> {
  if (entries.length === 0) return [];
  // The probe of the connections reports a name that is not known.
  const clusters =
    only === undefined
      ? (await known.discover()).clusters.filter((cluster) => mayReach(caller, cluster))
      : await known.select(only, caller).catch(() => []);
  const seesAll = only === undefined && !caller.clusters;
  const results = entries.map(async (entry): Promise<Result[]> => {
    const covered = clusters.filter((cluster) => matchesCluster(entry.clusters, cluster));
    const strays = seesAll ? await unmatched(entry, caller, known) : [];
    return [
      ...(await attemptAll(entry, seesAll && covered.length === 0 ? [STAND_IN] : covered)),
      ...strays.map(({ message, hint }): Result => ({ name: entry.name, status: 'warning', message, hint })),
    ];
  });
  return (await Promise.all(results)).flat();
}
