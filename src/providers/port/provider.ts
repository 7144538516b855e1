import type { Change } from '../../contract/changes.js';
import { DroverError } from '../../contract/errors.js';
import type { KubernetesClient } from '../../kubernetes/client.js';
import type { Clock, Random } from '../../platform/clock.js';
import { redact } from '../../platform/secrets.js';
import type { Memos } from '../../platform/store/store.js';
import type { Transport } from '../../platform/transport.js';
import type { ClusterRef } from '../../contract/cluster.js';
import type { Finding } from '../../contract/problem.js';
import type { Outcome } from './move.js';
import type { Hold, Step } from './step.js';
import type { BoundStrategy, Goal } from './strategy.js';
import type { ClusterView } from './view.js';

export interface ProviderParts {
  transport: Transport;
  store: Memos;
  clock: Clock;
  random: Random;
}

/** One connection to one provider. */
export interface Provider<Write = unknown> {
  readonly connection: string;
  readonly readOnly: boolean;
  /** Calls `onGap` for each kind of cluster that the credential may not list, and lists the others. */
  list(onGap: (gap: ProviderError) => void): Promise<ListedCluster[]>;
  /** Writes nothing. Throws `ProviderError`. */
  observe(cluster: ClusterRef, focus: Focus): Promise<Observation<Write>>;
  /** Sends one request, unless `notAfter` has passed. The engine decides about retries. */
  send(cluster: ClusterRef, write: Write, notAfter: number): Promise<Outcome>;
}

export interface ListedCluster extends ClusterRef {
  version: string;
  state: string;
  nodeCount: number;
}

export interface Focus {
  /** Only `watch` may be answered in part from a cache. Before it acts on that, the engine reads again with `decide`. */
  purpose: 'inventory' | 'plan' | 'decide' | 'watch';
  /** Lets a provider read only what this kind of change needs. */
  change?: Change;
  /** The upgrade has the cluster, so its reads go ahead of others where requests are scarce. */
  underWay?: boolean;
  /** The steps in flight. */
  steps?: Step[];
  /** When the last write was recorded, if each step in flight is waiting for one to take effect. */
  sentAt?: number;
  /** How old cached data may be, as far as the rate limit allows. */
  maxAgeMs?: number;
}

export interface Observation<Write = unknown> {
  view: ClusterView;
  /** Set if part of it came from a cache. `recent` data is seconds old, and will do for anything but a write to the provider. */
  remembered?: 'recent' | 'old';
  /** Absent when `view.kubernetesProblem` is set. */
  kubernetes?: KubernetesClient;
  /** Pure. A finding says that this cluster cannot take this kind of change. */
  strategy(goal: Goal): BoundStrategy<Write> | Finding;
  /** For a cluster with no recorded holds: whatever bears Drover's mark all the same, as one hold for a hand-back to lift. */
  leftovers?: () => Hold | undefined;
}

export class ProviderError extends DroverError {
  constructor(
    code: 'PROVIDER_UNREACHABLE' | 'PROVIDER_DENIED' | 'PROVIDER_THROTTLED' | 'CLUSTER_GONE',
    connection: string,
    detail: string,
    readonly hint: string,
    retryAfterMs?: number,
  ) {
    super('provider', code, redact(`Connection "${connection}": ${detail.replace(/\.$/, '')}. ${hint}`), {
      retryAfterMs,
    });
  }
}
