import { Injectable } from '@nestjs/common';
import { clusterKey } from '../clusters/cluster-ref.js';
import type { Undone } from '../contract/cluster.js';
import { SYSTEM } from '../platform/store/stream-repository.js';
import type { ListedCluster } from '../providers/port/index.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import type { Details } from './snapshot.js';
import { undoneIn } from './undone.js';

/** That is two years of weekly runs. */
const UPGRADES_LOOKED_AT = 100;

/** Sets each fresh reading against what Drover has changed in that cluster. */
@Injectable()
export class UndoneService {
  constructor(private readonly repository: UpgradeRepository) {}

  /** The upgrade's own stream says what has been reported, so no restart and no second process reports it again. */
  async review(cluster: ListedCluster, details: Details, beganAt: number): Promise<Undone[]> {
    const query = { clusters: [clusterKey(cluster)], newestFirst: true, limit: UPGRADES_LOOKED_AT };
    const upgrades = (await this.repository.findReadable(query)).map(({ state }) => state);
    const undone = undoneIn(upgrades, { ...cluster, details, beganAt });
    for (const id of new Set(undone.map(({ upgrade }) => upgrade))) {
      await this.repository.update(id, SYSTEM, (state) => {
        const values = undone.filter(({ upgrade, what }) => upgrade === id && !state?.undone?.includes(what));
        return state?.ended && values.length > 0
          ? [{ type: 'ChangeUndone', data: { status: state.ended.status, values } }]
          : [];
      });
    }
    return undone;
  }
}
