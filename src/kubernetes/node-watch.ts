import { z } from 'zod';
import type { Clock } from '../platform/clock.js';
import { parseJson } from '../platform/json.js';
import { text, wire } from '../platform/wire.js';
import { type KubernetesClient, KubernetesError, NODES } from './client.js';
import { isCordoned } from './drain.js';
import { type KubeNode, nodeSchema } from './objects.js';

/** Listing fewer Nodes than this is quicker than the shortest watch, which lasts a second. */
const WATCH_FROM_NODES = 100;
/** A watch that has stalled looks like a quiet cluster, so the Nodes are listed again after this long. */
const LIST_LASTS_MS = 60_000;

/** An `ERROR` event, such as the one for a version that is too old, does not fit. */
const eventsSchema = z.array(
  z.object({
    type: z.enum(['ADDED', 'MODIFIED', 'DELETED']),
    object: nodeSchema.and(wire({}, { metadata: wire({}, { resourceVersion: text }) })),
  }),
);

interface Copy {
  nodes: KubeNode[];
  resourceVersion: string;
  listedAt: number;
}

export interface NodesRead {
  nodes: KubeNode[];
  /** The Nodes come from a watch, which can lag. They will do for waiting, and for nothing that changes a node. */
  watched?: boolean;
}

const namesOf = (nodes: KubeNode[]): string => String(nodes.map(({ metadata }) => metadata.name).sort());

/** Applies the changes since the copy was made. Undefined if the API server does not give them all. */
async function catchUp(client: KubernetesClient, copy: Copy): Promise<Copy | undefined> {
  const query = new URLSearchParams({ watch: 'true', resourceVersion: copy.resourceVersion, timeoutSeconds: '1' });
  const lines = (await client.text(`${NODES}?${query.toString()}`)).split('\n').filter(Boolean);
  const events = eventsSchema.safeParse(lines.map((line) => parseJson(line))).data;
  if (!events) return undefined;
  const byName = new Map(copy.nodes.map((node) => [node.metadata.name, node]));
  for (const { type, object } of events) {
    if (type === 'DELETED') byName.delete(object.metadata.name);
    else byName.set(object.metadata.name, object);
  }
  const nodes = [...byName.values()];
  // A drain goes on evicting while it waits, so its cordon has to be read and not remembered.
  const cordoned = await client.list(NODES, nodeSchema, { fieldSelector: 'spec.unschedulable=true' });
  if (namesOf(cordoned) !== namesOf(nodes.filter(isCordoned))) return undefined;
  return { ...copy, nodes, resourceVersion: events.at(-1)?.object.metadata.resourceVersion ?? copy.resourceVersion };
}

/** Keeps the Nodes of large clusters between two reconciles, so that one which only waits need not list them. */
export class NodeWatch {
  private readonly copies = new Map<string, Copy>();

  constructor(private readonly clock: Clock) {}

  /** Lists the Nodes, unless `mayWatch` is set and a watch can bring the last list up to date. Throws `KubernetesError`. */
  async read(cluster: string, client: KubernetesClient, mayWatch: boolean): Promise<NodesRead> {
    const listedAt = this.clock.now();
    for (const [key, copy] of this.copies) if (listedAt - copy.listedAt >= LIST_LASTS_MS) this.copies.delete(key);
    const last = mayWatch ? this.copies.get(cluster) : undefined;
    const current =
      last &&
      (await catchUp(client, last).catch((error: unknown) => {
        // Any answer but a success, such as the one to a user who may not watch, leaves the list to say how things are.
        if (!(error instanceof KubernetesError)) throw error;
        return undefined;
      }));
    if (current) {
      this.copies.set(cluster, current);
      return { nodes: current.nodes, watched: true };
    }
    this.copies.delete(cluster);
    const { items: nodes, resourceVersion } = await client.versionedList(NODES, nodeSchema);
    if (resourceVersion && nodes.length >= WATCH_FROM_NODES)
      this.copies.set(cluster, { nodes, resourceVersion, listedAt });
    return { nodes };
  }
}
