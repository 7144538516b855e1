import { partOf } from '../../../../contract/parts.js';
import { Cache } from '../../../../platform/cache.js';
import { type Focus, ProviderError, restoreOf } from '../../../port/index.js';
import type { RancherApi } from '../../client/api.js';
import { OURS } from '../../client/wire.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { drainsForSnapshots, hasServerDrain } from './etcd-snapshot.js';
import { type PlanSecrets, readPlanSecrets } from './planner/handshake.js';
import { pauseOf, upgradeStrategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/upgrade-strategy.js';
import { readReleases, RELEASES_LAST_MS } from './releases.js';

const RANCHER_VERSION_LASTS_MS = 10 * 60_000;

/** Each of these fields is read only for the changes that need it. */
export interface InPlaceSnapshot extends Rke2Snapshot {
  secrets: PlanSecrets | undefined;
  /** The Machine that an etcd snapshot would take out of service. */
  drainedBySnapshot: Machine | undefined;
  releases: string[];
}

/** Kubelet flags go through the planner only when they take over from a combined change. */
function mayUsePlanner(snapshot: Rke2Snapshot, { change, steps }: Focus): boolean {
  if (partOf(change, 'kubernetes-version', 'patch', 'node-metadata')) return true;
  const isHeld = hasAnyHook(upgradeStrategyOf(snapshot)) || pauseOf(snapshot) === OURS;
  return (
    partOf(change, 'kubelet-args') !== undefined &&
    (isHeld || !!steps?.some((step) => restoreOf(step)?.reason === 'hand-back'))
  );
}

/** Adds to a snapshot what the changes that restart a node in place need to know. */
export class InPlaceReader {
  private readonly releases: Cache<string[]>;
  private readonly drainsForSnapshots: Cache<boolean>;

  constructor(private readonly api: RancherApi) {
    this.releases = new Cache(api.clock);
    this.drainsForSnapshots = new Cache(api.clock);
  }

  async read(snapshot: Rke2Snapshot, focus: Focus): Promise<InPlaceSnapshot> {
    const [facts, releases] = await Promise.all([
      this.plannerFacts(snapshot, focus),
      this.releasesFor(snapshot, focus),
    ]);
    return { ...snapshot, ...facts, releases };
  }

  private async plannerFacts(
    snapshot: Rke2Snapshot,
    focus: Focus,
  ): Promise<Pick<InPlaceSnapshot, 'secrets' | 'drainedBySnapshot'>> {
    const isVersion = partOf(focus.change, 'kubernetes-version', 'patch') !== undefined;
    const secrets = mayUsePlanner(snapshot, focus) ? await readPlanSecrets(this.api, snapshot) : undefined;
    const drains =
      isVersion &&
      hasServerDrain(snapshot) &&
      (await this.drainsForSnapshots.get('', RANCHER_VERSION_LASTS_MS, () => drainsForSnapshots(this.api)));
    const initNode = snapshot.machines.find(({ id }) => id === secrets?.initNode);
    return { secrets, drainedBySnapshot: drains ? initNode : undefined };
  }

  private async releasesFor({ distribution }: Rke2Snapshot, { change, purpose }: Focus): Promise<string[]> {
    if (change && !partOf(change, 'kubernetes-version', 'patch')) return [];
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
