import type { ClusterRef } from '../../../contract/cluster.js';
import type { Finding } from '../../../contract/problem.js';
import { Cache } from '../../../platform/cache.js';
import {
  type ClusterView,
  type Focus,
  type Goal,
  type Mechanism,
  type Observation,
  type Outcome,
  ProviderError,
} from '../../port.js';
import type { RancherApi } from '../api.js';
import type { Reading } from '../reading.js';
import type { ApiWrite } from '../writes.js';
import { kubeletMechanism } from './kubelet/mechanism.js';
import { metadataMechanism } from './metadata/mechanism.js';
import { isSingleNode } from './nodes.js';
import { readPlanSecrets } from './planner/handshake.js';
import { readReleases } from './releases.js';
import { drainsForSnapshots, hasServerDrain } from './snapshot.js';
import { versionMechanism } from './version.js';
import { completeView, type PlannerFacts } from './view.js';

const RELEASES_LAST_MS = 10 * 60_000;
const RANCHER_VERSION_LASTS_MS = 10 * 60_000;

function mechanismFor(goal: Goal, reading: Reading, facts: PlannerFacts, releases: string[]): Mechanism | Finding {
  const { change } = goal;
  switch (change.type) {
    case 'kubelet-args':
      return kubeletMechanism({ ...goal, change }, reading);
    case 'node-metadata':
      return metadataMechanism({ ...goal, change }, reading, facts.secrets);
    case 'image':
      throw new Error('An image is not changed in place.');
    default:
      return versionMechanism({ ...goal, change }, reading, facts, releases);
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
  async observe(reading: Reading, view: ClusterView, focus: Focus): Promise<Pick<Observation, 'view' | 'mechanism'>> {
    const [facts, releases] = await Promise.all([this.plannerFacts(reading, focus), this.releasesFor(reading, focus)]);
    return {
      view: completeView(reading, view, focus, releases, facts),
      mechanism(goal) {
        const mechanism = mechanismFor(goal, reading, facts, releases);
        return 'plan' in mechanism && isSingleNode(reading) ? { ...mechanism, defaultDrain: 'none' } : mechanism;
      },
    };
  }

  send(_cluster: ClusterRef, write: ApiWrite, notAfter: number): Promise<Outcome> {
    return this.api.send(write, notAfter);
  }

  private async plannerFacts(reading: Reading, { change }: Focus): Promise<PlannerFacts> {
    const isVersion = change?.type === 'kubernetes-version' || change?.type === 'patch';
    const secrets =
      isVersion || change?.type === 'node-metadata' ? await readPlanSecrets(this.api, reading) : undefined;
    const drains =
      isVersion &&
      hasServerDrain(reading) &&
      (await this.drainsForSnapshots.get('', RANCHER_VERSION_LASTS_MS, () => drainsForSnapshots(this.api)));
    const initNode = reading.machines.find(({ id }) => id === secrets?.initNode);
    return { secrets, drainedBySnapshot: drains ? initNode : undefined };
  }

  private async releasesFor({ distribution }: Reading, { change, purpose }: Focus): Promise<string[]> {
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
