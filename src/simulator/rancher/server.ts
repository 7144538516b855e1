import type { HttpAnswer } from '../../platform/transport.js';
import type { SimKubernetes } from '../kubernetes/cluster.js';
import type { SimRequest, World } from '../world.js';
import { CLUSTER_LABEL } from './objects.js';
import { type KubeObject, ObjectStore } from './store.js';

/**
 * Routes get each authenticated request first. `cluster` is `local`, a downstream id, or undefined for Rancher's own
 * paths.
 */
type Route = (request: SimRequest, cluster: string | undefined) => HttpAnswer | undefined;

/** Holds the state of a Rancher server that its APIs and controllers share. */
export class RancherServer {
  readonly store: ObjectStore;
  /** A route sees the `path` without the proxy's prefix. */
  readonly routes: Route[] = [];
  /** The keys are management cluster ids. */
  readonly downstream = new Map<string, SimKubernetes>();
  /** The token has rights inside namespaces only. */
  namespacedOnly = false;
  /** The client lacks these rights in the management cluster, written like `list secrets`. */
  readonly denied = new Set<string>();
  readonly rightsUsed = new Set<string>();
  version = 'v2.15.0';
  capiVersion: 'v1beta1' | 'v1beta2' = 'v1beta2';

  constructor(readonly world: World) {
    this.store = new ObjectStore(world);
  }

  /** Its `call` reads like `patch MachineDeployment`. */
  recordWrite({ method }: SimRequest, object: KubeObject): void {
    const { record, timeline } = this.world;
    const call = `${method.toLowerCase()} ${object.kind}`;
    record.writes.push({ at: timeline.now, cluster: this.clusterNameOf(object), call, target: object.metadata.name });
  }

  protected clusterNameOf({ metadata, spec }: KubeObject & { spec?: { displayName?: string } }): string {
    const { name, labels, ownerReferences } = metadata;
    const owner = ownerReferences?.find(({ kind }) => kind === 'Cluster')?.name;
    return labels?.[CLUSTER_LABEL] ?? labels?.['rke.cattle.io/cluster-name'] ?? owner ?? spec?.displayName ?? name;
  }
}
