import type { Hold } from '../../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { annotationOf, conditionOf, PAUSED } from '../../../client/wire.js';
import { annotate, type PatchOperation } from '../../../client/writes.js';
import { type InPlaceMove, isCordonedByHand, wait, write } from '../nodes.js';
import type { Handshake } from './handshake.js';
import type { UpgradeStrategy } from './upgrade-strategy.js';

/** A change to the Cluster's spec that Rancher's planner carries to the nodes, in an order of its own. */
export interface SpecChange<Before = unknown> {
  holdId: string;
  /** Such as "set the version to v1.34.2+rke2r1". */
  summary: string;
  /** Empty once the Cluster has the change. */
  operations: PatchOperation[];
  /** JSON without secrets: what the change replaces. */
  before: Before;
  operationsBack(before: Before): PatchOperation[];
  /** Rancher has copied the Cluster's present values to where its planner reads them. */
  isPassedOn: boolean;
  /** Rancher has yet to restart this node. */
  isDue(machine: Machine): boolean;
  /** What its Node does not show yet, in words. */
  lacks(machine: Machine): string | undefined;
  /** A write to the Node for what the restart does not bring. */
  finish?(machine: Machine): InPlaceMove | undefined;
}

export interface Roll {
  snapshot: Rke2Snapshot;
  handshakes: Handshake[];
  change: SpecChange;
  /** New Machines that Rancher gives no plan until it has finished an earlier tier. */
  heldBack: Machine[];
}

export interface HoldData<Before = unknown> {
  strategy: UpgradeStrategy;
  before: Before;
  cordonedByHand: string[];
}

export const PAUSED_BY_DROVER = 'drover';

export const upgradeStrategyOf = ({ cluster }: Rke2Snapshot): UpgradeStrategy =>
  cluster.spec.rkeConfig?.upgradeStrategy;

export const pauseOf = ({ controlPlane }: Rke2Snapshot): string | undefined =>
  controlPlane && annotationOf(controlPlane, PAUSED);

export const isPaused = (snapshot: Rke2Snapshot): boolean => pauseOf(snapshot) !== undefined;

export const holdDataIn = <Before>(holds: Hold[], holdId: string): HoldData<Before> | undefined =>
  holds.find(({ id }) => id === holdId)?.data as HoldData<Before> | undefined;

export const cordonedByHand = ({ snapshot, handshakes }: Roll): string[] =>
  snapshot.machines
    .filter((machine) => isCordonedByHand(machine) && !handshakes.some((one) => one.machine === machine.id))
    .map(({ id }) => id);

export function holdOf(roll: Roll): Hold {
  const { snapshot, change } = roll;
  const data: HoldData = {
    strategy: upgradeStrategyOf(snapshot),
    before: change.before,
    cordonedByHand: cordonedByHand(roll),
  };
  return {
    id: change.holdId,
    description: `Drover's drain hooks and a pause hold Rancher's planner, which has been told to ${change.summary}. No other change in place can proceed.`,
    brake: true,
    data,
  };
}

export const resume = ({ controlPlanePath }: Rke2Snapshot, key: string, effect: 'harmless' | 'commits'): InPlaceMove =>
  write(key, "lift the pause of Rancher's planner", annotate(controlPlanePath, { [PAUSED]: null }), effect);

/** Undefined once the planner itself says that it is paused. */
export function pause(snapshot: Rke2Snapshot, key: string): InPlaceMove | undefined {
  if (!isPaused(snapshot))
    return write(key, "pause Rancher's planner", annotate(snapshot.controlPlanePath, { [PAUSED]: PAUSED_BY_DROVER }));
  const said = conditionOf(snapshot.controlPlane?.status?.conditions, 'Ready')?.message ?? '';
  return /paused/i.test(said) ? undefined : wait("Waiting for Rancher's planner to pause.");
}

export const PASSING_ON = "Waiting for Rancher to pass the Cluster's spec on to its planner.";
