import type { SimKubernetes } from './cluster.js';

/** The API server's watch cache also holds only so many changes. */
const MOST_CHANGES = 2000;

interface NodeChange {
  type: 'ADDED' | 'MODIFIED' | 'DELETED';
  name: string;
  resourceVersion: string;
}

const logs = new WeakMap<SimKubernetes, { seen: Map<string, string>; changes: NodeChange[] }>();

/** The latest changes to a cluster's Nodes, oldest first. They are worked out when a client asks, so several may show as one. */
export function nodeChanges(kube: SimKubernetes): NodeChange[] {
  const { seen, changes } = logs.get(kube) ?? { seen: new Map<string, string>(), changes: [] };
  const current = new Map([...kube.nodes].map(([name, { metadata }]) => [name, metadata.resourceVersion ?? '']));
  // A deletion has a version of its own. Clients may not read anything into its form.
  for (const [name, version] of seen)
    if (!current.has(name)) changes.push({ type: 'DELETED', name, resourceVersion: `${version}-deleted` });
  for (const [name, resourceVersion] of current)
    if (seen.get(name) !== resourceVersion)
      changes.push({ type: seen.has(name) ? 'MODIFIED' : 'ADDED', name, resourceVersion });
  changes.splice(0, changes.length - MOST_CHANGES);
  logs.set(kube, { seen: current, changes });
  return changes;
}
