import type { Command } from 'commander';
import type { Cluster, ClusterSummary } from '../../contract/cluster.js';
import { Client } from '../client.js';
import { type JsonOption, show, table } from '../output.js';

export function addClusterCommands(program: Command): void {
  program
    .command('clusters [cluster]')
    .description('List the clusters, or show one')
    .option('--json', "print the API's answer")
    .action(async (name: string | undefined, options: JsonOption) => {
      if (name) {
        return show(options, await new Client().get<Cluster>(`/v1/clusters/${encodeURIComponent(name)}`), ({ nodes }) =>
          table(
            ['NODE', 'POOL', 'ZONE', 'READY', 'VERSION'],
            nodes.map((node) => [node.name, node.pool, node.zone ?? '', node.ready ? 'yes' : 'no', node.version]),
          ),
        );
      }
      show(options, await new Client().all<ClusterSummary>('/v1/clusters'), ({ items }) =>
        table(
          ['NAME', 'PROVIDER', 'VERSION', 'NODES', 'STATE'],
          items.map((one) => [one.name, one.provider, one.version, String(one.nodeCount), one.state]),
        ),
      );
    });
}
