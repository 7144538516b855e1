import { SECOND } from '../../timeline.js';
import { Refusal, type SimCloud } from './cloud.js';
import { nextCalls } from './reconcile.js';
import type { Config } from './shapes.js';

const LOOK_AGAIN_MS = 30 * SECOND;

export type Phase = { is: 'active' | 'updating' } | { is: 'failed'; message: string };

/** Rancher's operator works on a copy of the config, and only when that changes or work is left. */
export class SimOperator {
  phase: Phase = { is: 'active' };
  /** The operator takes this long to notice a new config. */
  reactionMs = 3 * SECOND;
  /** Every reconcile fails with this message. */
  error: string | undefined;
  /** If this is set, a pool whose roll failed makes AKS report a failed cluster. */
  reportsFailedPools = false;
  /** The next idle reconcile deletes these old versions of Rancher's launch template. */
  private readonly spentVersions = new Set<number>();
  private turn = 0;
  private failures = 0;

  constructor(
    public config: Config,
    private readonly cloud: SimCloud,
    private readonly report: () => void,
  ) {}

  take(config: Config): void {
    this.config = config;
    this.passAfter(this.reactionMs);
  }

  private passAfter(ms: number): void {
    const turn = ++this.turn;
    this.cloud.world.timeline.after(ms, () => {
      if (turn === this.turn) this.pass();
    });
  }

  private enter(phase: Phase, againMs?: number): void {
    this.phase = phase;
    this.failures = phase.is === 'failed' ? this.failures + 1 : 0;
    if (againMs !== undefined) this.passAfter(againMs);
    this.report();
  }

  private pass(): void {
    try {
      this.reconcile();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.enter({ is: 'failed', message: error.message }, Math.min(300, 5 * 2 ** this.failures) * SECOND);
    }
  }

  private reconcile(): void {
    const { cloud } = this;
    const aks = cloud.provider === 'aks';
    const groups = [...cloud.groups.values()];
    if (this.error) throw new Refusal(this.error);
    // During somebody else's update the AKS operator drops the reconcile, and schedules no other.
    if (cloud.busy && aks && this.phase.is === 'active') return;
    if (cloud.busy) return this.enter({ is: 'updating' }, LOOK_AGAIN_MS);
    const failed = this.reportsFailedPools && groups.find(({ failure }) => failure);
    if (failed) throw new Refusal(`update failed for cluster, node pool ${failed.name}: ${failed.failure}`);

    const calls = nextCalls(this.config, cloud);
    if (calls.length === 0) return this.rest();
    if (aks && this.phase.is === 'active') return this.enter({ is: 'updating' }, SECOND);
    for (const call of calls) call();
    for (const { roll, managedVersion } of groups)
      if (roll && managedVersion !== undefined && roll.managedVersion !== managedVersion)
        this.spentVersions.add(managedVersion);
    cloud.changed();
    this.enter({ is: 'updating' }, LOOK_AGAIN_MS);
  }

  private rest(): void {
    const { cloud } = this;
    for (const version of this.spentVersions) cloud.templateVersions.delete(version);
    for (const { name, managedVersion = 0 } of cloud.groups.values())
      if (this.spentVersions.has(managedVersion))
        cloud.harm(`the launch template version of node group ${name} was deleted`);
    this.spentVersions.clear();
    this.enter({ is: 'active' });
  }
}
