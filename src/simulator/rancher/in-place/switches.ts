import { SECOND } from '../../timeline.js';

/** Tests set these fields to make the planner and its agents slow or awkward. */
export class PlannerSwitches {
  /** A restarting node still reports Ready for `staleReadyMs`, and is then not Ready for `restartMs`. */
  staleReadyMs = 10 * SECOND;
  restartMs = 40 * SECOND;
  /** A server's restart cuts the tunnel to the cluster for this long. */
  tunnelDropMs = 15 * SECOND;
  versionLagMs = 5 * SECOND;
  taintsExistingNodes = false;
  /** These items of kubelet-arg stop a kubelet although it knows their names. */
  readonly fatalFlags = new Set<string>();
  /** On these nodes, every other item of kubelet-arg stops the kubelet. */
  onlyFlags: Map<string, string[]> | undefined;
  /** If this is set, a node that has gone down for a restart stays down, and its start is put here. */
  heldStarts: (() => void)[] | undefined;
  /** These nodes restart and report success, but keep their old values. */
  readonly keepOldValues = new Set<string>();
  /** These Machines are down with an error, which Rancher calls `failing` rather than `non-ready`. */
  readonly failing = new Set<string>();
  /** These Machines are down while their agent runs, so it reports that the kubelet's probe fails. */
  readonly failingProbes = new Set<string>();
  /** These Machines carry no `Reconciled` condition. */
  readonly unreconciled = new Set<string>();
}
