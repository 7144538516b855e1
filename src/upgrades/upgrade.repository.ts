import { Injectable } from '@nestjs/common';
import { clusterKey } from '../clusters/cluster-ref.js';
import type { Caller } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { mayReach } from '../platform/patterns.js';
import { Runtime } from '../platform/runtime.js';
import { StreamRepository, UnreadableStream } from '../platform/store/stream-repository.js';
import type { Stream } from '../platform/store/store.js';
import type { UpgradeEvent } from './domain/events.js';
import { upgradeKind } from './domain/evolve.js';
import type { UpgradeState } from './domain/state.js';

const SHORTEST_ID = 4;

@Injectable()
export class UpgradeRepository extends StreamRepository<UpgradeState, UpgradeEvent> {
  constructor(runtime: Runtime) {
    super(upgradeKind, runtime);
  }

  /** Finds an upgrade by its id, or by a prefix that only one id has. */
  async require(id: string, caller: Caller): Promise<Stream<UpgradeState>> {
    const exact = await this.load(id);
    const matches = exact ? [exact] : id.length >= SHORTEST_ID ? await this.find({ idPrefix: id, limit: 10 }) : [];
    const [found, another] = matches.filter(({ state }) => mayReach(caller, state.cluster));
    if (!found)
      throw new DroverError(
        'not-found',
        'UNKNOWN_UPGRADE',
        `There is no upgrade ${shown(id)}. "drover list" shows the ids.`,
      );
    if (another)
      throw new DroverError(
        'invalid',
        'AMBIGUOUS_ID',
        `${shown(id)} begins both ${found.id} and ${another.id}. Give more of it.`,
      );
    return found;
  }

  /** The upgrades that took these clusters last, by cluster key. They know the clusters' holds and slots. */
  async lockHolders(clusters: ClusterRef[]): Promise<Map<string, UpgradeState>> {
    const lockHolders = new Map<string, UpgradeState>();
    for (const stream of await this.runtime.store.lastLockHolders(clusters.map(clusterKey))) {
      // One cluster's unreadable lock holder must not hide the others. For one cluster it is an error, since it may have left holds.
      const opened = await this.open(stream).catch((error: unknown) => {
        if (clusters.length === 1 || !(error instanceof UnreadableStream)) throw error;
      });
      if (opened) lockHolders.set(opened.state.clusterKey, opened.state);
    }
    return lockHolders;
  }

  /** Finds the upgrade's latest revert that was not aborted. */
  async revertOf({ id, undo }: UpgradeState): Promise<UpgradeState | undefined> {
    const all = undo ? await this.findReadable({ awaits: id, newestFirst: true }) : [];
    return all.find(({ state }) => state.reverts === id && state.ended?.status !== 'aborted')?.state;
  }

  /** Lists each cluster that has ever had an upgrade, under the name that it had at the latest. */
  async upgradedClusters(): Promise<ClusterRef[]> {
    const newest = await this.runtime.store.newestByCluster(upgradeKind.name);
    return newest.flatMap(({ state }) => (upgradeKind.isWhole?.(state) ? (state as UpgradeState).cluster : []));
  }

  async lockHolder(cluster: ClusterRef): Promise<UpgradeState | undefined> {
    return (await this.lockHolders([cluster])).get(clusterKey(cluster));
  }
}
