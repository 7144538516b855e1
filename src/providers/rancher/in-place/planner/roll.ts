import type { Hold } from '../../../port.js';
import type { Machine, Reading } from '../../reading.js';
import { annotationOf, conditionOf, PAUSED } from '../../wire.js';
import { annotate, type PatchOperation } from '../../writes.js';
import { type InPlaceMove, isCordonedByHand, wait, write } from '../nodes.js';
import type { Handshake } from './handshake.js';
import type { Strategy } from './strategy.js';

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
  reading: Reading;
  handshakes: Handshake[];
  change: SpecChange;
  /** New Machines that Rancher gives no plan until it has finished an earlier tier. */
  heldBack: Machine[];
}

export interface HoldData<Before = unknown> {
  strategy: Strategy;
  before: Before;
  cordonedByHand: string[];
}

export const PAUSED_BY_DROVER = 'drover';

export const strategyOf = ({ cluster }: Reading): Strategy => cluster.spec.rkeConfig?.upgradeStrategy;

export const pauseOf = ({ controlPlane }: Reading): string | undefined =>
  controlPlane && annotationOf(controlPlane, PAUSED);

export const isPaused = (reading: Reading): boolean => pauseOf(reading) !== undefined;

export const holdDataIn = <Before>(holds: Hold[], holdId: string): HoldData<Before> | undefined =>
  holds.find(({ id }) => id === holdId)?.data as HoldData<Before> | undefined;

export const cordonedByHand = ({ reading, handshakes }: Roll): string[] =>
  reading.machines
    .filter((machine) => isCordonedByHand(machine) && !handshakes.some((one) => one.machine === machine.id))
    .map(({ id }) => id);

export function holdOf(roll: Roll): Hold {
  const { reading, change } = roll;
  const data: HoldData = { strategy: strategyOf(reading), before: change.before, cordonedByHand: cordonedByHand(roll) };
  return {
    id: change.holdId,
    description: `Drover's drain hooks and a pause hold Rancher's planner, which has been told to ${change.summary}. No other change in place can proceed.`,
    brake: true,
    data,
  };
}

export const resume = ({ controlPlanePath }: Reading, key: string, effect: 'harmless' | 'commits'): InPlaceMove =>
  write(key, "lift the pause of Rancher's planner", annotate(controlPlanePath, { [PAUSED]: null }), effect);

/** Undefined once the planner itself says that it is paused. */
export function pause(reading: Reading, key: string): InPlaceMove | undefined {
  if (!isPaused(reading))
    return write(key, "pause Rancher's planner", annotate(reading.controlPlanePath, { [PAUSED]: PAUSED_BY_DROVER }));
  const said = conditionOf(reading.controlPlane?.status?.conditions, 'Ready')?.message ?? '';
  return /paused/i.test(said) ? undefined : wait("Waiting for Rancher's planner to pause.");
}

export const PASSING_ON = "Waiting for Rancher to pass the Cluster's spec on to its planner.";
