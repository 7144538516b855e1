import { clusterKey } from '../../../clusters/cluster-ref.js';
import { rolloutOf } from '../../../contract/rollout.js';
import { Cache } from '../../../platform/cache.js';
import type { Clock } from '../../../platform/clock.js';
import type { Outlook } from '../rules.js';
import type { UpgradeRepository } from '../../upgrade.repository.js';
import { Durations, type Sample, samplesOf } from './durations.js';
import { traitsOf } from '../../../providers/catalog.js';

const BATCH = 20;
const MOST_BATCHES = 5;
/** The search stops once it has found this many upgrades that finished a step. */
const ENOUGH = 5;

/** What the record says about how long a cluster's steps take. */
export class StepHistory {
  private readonly recent: Cache<Map<string, Sample[]>>;

  constructor(
    private readonly repository: UpgradeRepository,
    clock: Clock,
  ) {
    this.recent = new Cache(clock);
  }

  /** The upgrade's own steps always count as they are now. Those of others may be `maxAgeMs` old. */
  async durations({ cluster, intent, state }: Omit<Outlook, 'steps'>, maxAgeMs = 0): Promise<Durations> {
    const key = clusterKey(cluster);
    if (maxAgeMs === 0) this.recent.forget(key);
    const byUpgrade = await this.recent.get(key, maxAgeMs, () => this.load(key));
    const others = [...byUpgrade].flatMap(([id, samples]) => (id === state?.id ? [] : samples));
    return new Durations(traitsOf(cluster, intent.change.type), rolloutOf(intent), [
      ...others,
      ...(state ? samplesOf(state) : []),
    ]);
  }

  private async load(key: string): Promise<Map<string, Sample[]>> {
    const byUpgrade = new Map<string, Sample[]>();
    let cursor: number | undefined;
    for (let batch = 0; batch < MOST_BATCHES && byUpgrade.size < ENOUGH; batch += 1) {
      const streams = await this.repository.findReadable({ clusters: [key], newestFirst: true, cursor, limit: BATCH });
      for (const { id, state } of streams) {
        const samples = samplesOf(state);
        if (samples.length > 0) byUpgrade.set(id, samples);
      }
      if (streams.length < BATCH) break;
      cursor = streams.at(-1)?.position;
    }
    return byUpgrade;
  }
}
