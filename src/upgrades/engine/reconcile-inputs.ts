import type { Problem } from '../../contract/problem.js';
import type { Wait } from '../../contract/upgrade.js';
import type { Refusal } from '../../kubernetes/drain.js';
import type { DisruptionBudget, KubeNode, Pod } from '../../kubernetes/objects.js';
import type { Stream } from '../../platform/store/store.js';
import type { NodeView, Observation, Step } from '../../providers/port/index.js';
import type { UpgradeState } from '../domain/state.js';

/** The answer of one check at the gate. With `until` null it is asked again now and then. */
export type Verdict = { is: 'go' } | { is: 'wait'; wait: Wait; deadline?: number } | { is: 'fail'; problem: Problem };

export type Moment = 'before-drain' | 'after-proof';

/**
 * All that the deciding code can know, and nothing that it could change. Each question is put to the outside only when
 * asked, and once per pass: so an upgrade that waits for its time costs the provider nothing.
 */
export interface ReconcileInputs {
  readonly pollIntervalMs: number | undefined;
  /** The shortest gap between looks that this process and this cluster can bear. */
  readonly restMs: number;
  now(): number;
  cluster(): Promise<Observation>;
  podsOn(node: string): Promise<Pod[]>;
  /** Tries the evictions as a dry run, and gives the answer for each that would be refused. */
  evictionRefusals(pods: Pod[]): Promise<Map<Pod, Refusal>>;
  /** The same for a cordon. */
  cordonRefusal(node: KubeNode): Promise<Refusal | undefined>;
  /** Empty if they cannot be read, as they only explain a refusal. */
  budgets(): Promise<DisruptionBudget[]>;
  upgrade(id: string): Promise<UpgradeState | undefined>;
  /** The upgrade that took this cluster last. */
  lockHolder(): Promise<UpgradeState | undefined>;
  /** The upgrades of this cluster that have not ended, oldest first. */
  line(): Promise<Stream<UpgradeState>[]>;
  /** Windows, freezes and whether the connection may write. It asks no provider. */
  permit(state: UpgradeState, step: Step): Promise<Verdict>;
  /** The user's own checks. */
  check(moment: Moment, state: UpgradeState, step: Step, nodes: NodeView[]): Promise<Verdict>;
}
