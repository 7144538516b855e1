import type { ClusterRef } from '../../../../contract/cluster.js';
import type { Finding } from '../../../../contract/problem.js';
import { Cache } from '../../../../platform/cache.js';
import {
  type ClusterView,
  type Focus,
  type Goal,
  type BoundStrategy,
  type Observation,
  type Outcome,
  ProviderError,
} from '../../../port/index.js';
import type { RancherApi } from '../../client/api.js';
import type { Rke2Snapshot } from '../snapshot.js';
import type { ApiWrite } from '../../client/writes.js';
import { kubeletStrategy } from './kubelet/strategy.js';
import { metadataStrategy } from './metadata/strategy.js';
import { isSingleNode } from './nodes.js';
import { readPlanSecrets } from './planner/handshake.js';
import { readReleases } from './releases.js';
import { drainsForSnapshots, hasServerDrain } from './etcd-snapshot.js';
import { versionStrategy } from './version.js';
import { completeView, type PlannerFacts } from './view.js';

const RELEASES_LAST_MS = 10 * 60_000;
const RANCHER_VERSION_LASTS_MS = 10 * 60_000;

function strategyFor(
  goal: Goal,
  snapshot: Rke2Snapshot,
  facts: PlannerFacts,
  releases: string[],
): BoundStrategy | Finding {
  const { change } = goal;
  switch (change.type) {
    case 'kubelet-args':
      return kubeletStrategy({ ...goal, change }, snapshot);
    case 'node-metadata':
      return metadataStrategy({ ...goal, change }, snapshot, facts.secrets);
    case 'image':
      throw new Error('An image is not changed in place.');
    default:
      return versionStrategy({ ...goal, change }, snapshot, facts, releases);
  }
}

/** The changes that restart a node where it stands. */
export class InPlace {
  private readonly releases: Cache<string[]>;
  private readonly drainsForSnapshots: Cache<boolean>;

  constructor(private readonly api: RancherApi) {
    this.releases = new Cache(api.clock);
    this.drainsForSnapshots = new Cache(api.clock);
  }

  /** Reads what else `focus` needs, and completes the view. */
  async observe(
    snapshot: Rke2Snapshot,
    view: ClusterView,
    focus: Focus,
  ): Promise<Pick<Observation, 'view' | 'strategy'>> {
    const [facts, releases] = await Promise.all([
      this.plannerFacts(snapshot, focus),
      this.releasesFor(snapshot, focus),
    ]);
    return {
      view: completeView(snapshot, view, focus, releases, facts),
      strategy(goal) {
        const strategy = strategyFor(goal, snapshot, facts, releases);
        return 'plan' in strategy && isSingleNode(snapshot) ? { ...strategy, defaultDrain: 'none' } : strategy;
      },
    };
  }

  send(_cluster: ClusterRef, write: ApiWrite, notAfter: number): Promise<Outcome> {
    return this.api.send(write, notAfter);
  }

  private async plannerFacts(snapshot: Rke2Snapshot, { change }: Focus): Promise<PlannerFacts> {
    const isVersion = change?.type === 'kubernetes-version' || change?.type === 'patch';
    const secrets =
      isVersion || change?.type === 'node-metadata' ? await readPlanSecrets(this.api, snapshot) : undefined;
    const drains =
      isVersion &&
      hasServerDrain(snapshot) &&
      (await this.drainsForSnapshots.get('', RANCHER_VERSION_LASTS_MS, () => drainsForSnapshots(this.api)));
    const initNode = snapshot.machines.find(({ id }) => id === secrets?.initNode);
    return { secrets, drainedBySnapshot: drains ? initNode : undefined };
  }

  private async releasesFor({ distribution }: Rke2Snapshot, { change, purpose }: Focus): Promise<string[]> {
    if (change && change.type !== 'kubernetes-version' && change.type !== 'patch') return [];
    const maxAgeMs = purpose === 'plan' ? 0 : RELEASES_LAST_MS;
    try {
      return await this.releases.get(distribution, maxAgeMs, () => readReleases(this.api, distribution));
    } catch (error) {
      // An inventory is still worth having without them.
      if (change || !(error instanceof ProviderError)) throw error;
      return [];
    }
  }
}
