import type { Refusal } from '../../kubernetes/drain.js';
import type { DisruptionBudget, KubeNode, Pod } from '../../kubernetes/objects.js';
import type { GateReads, GateResult } from '../gates/gate.js';
import type { GateList } from '../gates/gate-list.js';

/**
 * Everything that the deciding code can read, and nothing that it could change. Reads are made only when they are asked
 * for, so an upgrade that waits for its window costs the provider no request.
 */
export interface ReconcileInputs extends GateReads {
  readonly gates: GateList;
  /** The answers of the gates that are asked only once in a reconcile. */
  readonly gateResults: Map<string, GateResult | Promise<GateResult>>;
  /** Whether the config file has a silence for this cluster. */
  readonly hasSilences: boolean;
  /** The user's upper bound on the gap between two reconciles. */
  readonly pollIntervalMs: number | undefined;
  /** The shortest gap between two reconciles that this process and this cluster can bear. */
  readonly shortestGapMs: number;
  /** Whether the cluster was read from a cache, so that a decision with news will be made again. */
  readonly isCached: boolean;
  /** Tries the evictions as a dry run, and gives the API's answer for each that would be refused. */
  evictionRefusals(pods: Pod[]): Promise<Map<Pod, Refusal>>;
  /** Tries the cordon as a dry run. */
  cordonRefusal(node: KubeNode): Promise<Refusal | undefined>;
  /** Empty if they cannot be read, since they only serve to explain a refusal. */
  budgets(): Promise<DisruptionBudget[]>;
}
