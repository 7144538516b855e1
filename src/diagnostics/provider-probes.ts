import { type ClustersService, HOW_TO_CONNECT } from '../clusters/clusters.service.js';
import type { Caller } from '../contract/caller.js';
import type { Check } from '../contract/diagnostics.js';
import { messageOf } from '../contract/errors.js';
import { missingRights, RIGHTS_HINT } from '../kubernetes/rights.js';
import { missingReadRights } from '../kubernetes/workload-rights.js';
import { mayReach } from '../platform/patterns.js';
import { type ListedCluster, type Provider, ProviderError } from '../providers/port/index.js';
import { within } from './within.js';

/** Each cluster costs requests that running upgrades need too. */
const AT_ONCE = 10;
const CLUSTER_TIMEOUT_MS = 15_000;

function failed(name: string, error: unknown): Check {
  const hint = error instanceof ProviderError ? error.hint : 'Check the network, and HTTPS_PROXY and NO_PROXY.';
  const message = messageOf(error)
    .replace(hint, '')
    .replace(/^Connection ".*?": /, '')
    .trim();
  return { name, status: 'failed', message: message.charAt(0).toUpperCase() + message.slice(1), hint };
}

async function checkCluster(provider: Provider, cluster: ListedCluster): Promise<Omit<Check, 'name'>> {
  const { view, kubernetes } = await provider.observe(cluster, { purpose: 'inventory' });
  if (view.changes.length === 0) {
    const message = `Drover lists this ${cluster.provider} cluster, but cannot upgrade it.`;
    return { status: 'warning', message, hint: "Upgrade it with the provider's own tools." };
  }
  if (view.kubernetesProblem || !kubernetes) {
    return {
      // A read-only connection drains nothing.
      status: provider.readOnly ? 'warning' : 'failed',
      message: `Its Kubernetes API is out of reach: ${view.kubernetesProblem}.`,
      hint: "Check the connection's role and the route to the cluster; a private IBM cluster needs endpointType: private or vpe.",
    };
  }
  // The API has just listed the nodes; a server that takes no access reviews is not at fault for that.
  const missing = provider.readOnly ? [] : await missingRights(kubernetes).catch(() => []);
  if (missing.length > 0)
    return {
      status: 'failed',
      message: `Drover lacks these rights to drain nodes: ${missing.join(', ')}.`,
      hint: RIGHTS_HINT,
    };
  const unreadable = provider.readOnly ? [] : await missingReadRights(kubernetes).catch(() => []);
  if (unreadable.length > 0)
    return {
      status: 'warning',
      message: `Drover lacks these rights to wait for workloads: ${unreadable.join(', ')}.`,
      hint: RIGHTS_HINT,
    };
  const ready = view.nodes.filter(({ health }) => health === 'ready').length;
  return { status: 'ok', message: `Its Kubernetes API answers; ${ready} of ${view.nodes.length} nodes are ready.` };
}

async function checkClusters(clusters: ClustersService, listed: ListedCluster[]): Promise<Check[]> {
  const checkOne = async (cluster: ListedCluster): Promise<Check> => {
    const name = `cluster ${cluster.connection}:${cluster.name}`;
    try {
      return { name, ...(await within(CLUSTER_TIMEOUT_MS, checkCluster(clusters.providerOf(cluster), cluster))) };
    } catch (error) {
      return failed(name, error);
    }
  };
  const checks: Check[] = [];
  for (let start = 0; start < listed.length; start += AT_ONCE)
    checks.push(...(await Promise.all(listed.slice(start, start + AT_ONCE).map(checkOne))));
  return checks;
}

/** Each connection, and then each cluster that the caller may reach, or only those that it names. */
export async function probeProviders(clusters: ClustersService, caller: Caller, only?: string): Promise<Check[]> {
  if (clusters.providers.length === 0)
    return [{ name: 'connections', status: 'warning', message: 'There is no cluster to check.', hint: HOW_TO_CONNECT }];
  const results = await Promise.all(
    clusters.providers.map(async (provider): Promise<{ check: Check; listed: ListedCluster[] }> => {
      const name = `connection ${provider.connection}`;
      const { clusters: all, gaps, failures } = await clusters.discover(0, [provider]);
      if (failures[0]) return { check: failed(name, failures[0]), listed: [] };
      const listed = all.filter((cluster) => mayReach(caller, cluster));
      const message = `It lists ${listed.length} cluster${listed.length === 1 ? '' : 's'}${provider.readOnly ? ', read-only' : ''}.`;
      if (gaps[0]) {
        const gap = failed(name, gaps[0]);
        return { check: { ...gap, status: 'warning', message: `${message} ${gap.message}` }, listed };
      }
      const hint = 'Check that its credential belongs to the right account, and may read the clusters.';
      const check: Check =
        all.length > 0 ? { name, status: 'ok', message } : { name, status: 'warning', message, hint };
      return { check, listed };
    }),
  );
  const connections = results.map(({ check }) => check);
  if (only === undefined)
    return [
      ...connections,
      ...(await checkClusters(
        clusters,
        results.flatMap(({ listed }) => listed),
      )),
    ];
  const named = await clusters.select(only, caller).then(
    (found) => checkClusters(clusters, found),
    (error: unknown) => [{ ...failed(`cluster ${only}`, error), hint: 'List the clusters with: drover clusters' }],
  );
  return [...connections, ...named];
}
