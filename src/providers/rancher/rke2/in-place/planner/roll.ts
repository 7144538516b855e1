import { z } from 'zod';
import { listNote, numberNote, textNote } from '../../../../kit/notes.js';
import type { Hold, StepContext } from '../../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { annotationOf, conditionOf, OURS, PAUSED } from '../../../client/wire.js';
import { annotate, type ApiWrite, type PatchOperation } from '../../../client/writes.js';
import { type InPlaceMove, isCordonedByHand, wait, write } from '../nodes.js';
import type { Handshake } from './handshake.js';
import type { UpgradeStrategy } from './upgrade-strategy.js';

/** A change to the Cluster's spec that Rancher's planner carries to the nodes, in an order of its own. */
export interface SpecChange<Before = unknown> {
  /** Describes the write, such as "set the version to v1.34.2+rke2r1". */
  summary: string;
  /** There are none once the Cluster has the change. */
  operations: PatchOperation[];
  /** What the change replaces. It is stored in the hold, so it must be JSON without secrets. */
  before: Before;
  /** These put back what the hold recorded as `before`. */
  operationsBack: PatchOperation[];
  /** Rancher has copied the Cluster's present values to where its planner reads them. */
  isPassedOn: boolean;
  /** It gives the kubelet flags, one of which may keep it from starting. */
  setsFlags?: boolean;
  /** Rancher has yet to restart this node. */
  isDue(machine: Machine): boolean;
  /** Says which part of the change its Node does not show yet. */
  lacks(machine: Machine): string | undefined;
  /** Gives a write to the Node for any part of the change that the restart does not apply. */
  finish?(machine: Machine): InPlaceMove | undefined;
}

export interface Roll {
  snapshot: Rke2Snapshot;
  handshakes: Handshake[];
  initNode: string | undefined;
  change: SpecChange;
  holdId: string;
  held: HoldData | undefined;
  /** New Machines that Rancher gives no plan until it has finished an earlier tier. */
  heldBack: Machine[];
}

export interface HoldData<Before = unknown> {
  strategy?: UpgradeStrategy;
  before: Before;
  cordonedByHand: string[];
}

export const holdDataSchema = <Before>(before: z.ZodType<Before>): z.ZodType<HoldData<Before> | undefined> =>
  z
    .object({
      // The upgrade strategy is Rancher's own object, which has to go back exactly as it was read.
      strategy: z.custom<UpgradeStrategy>().optional(),
      before,
      cordonedByHand: z.array(z.string()),
    })
    .optional();

export const notesSchema = z.object({
  /** The Machine that Rancher asked for, which may not be the one that the plan foresaw. */
  node: textNote,
  /** The Machines that a person had cordoned when the planner was resumed. */
  cordonedByHand: listNote(','),
  /** `yes` once the hooks and the change were in place, and `no` once their loss has been reported. */
  armed: z.enum(['yes', 'no']).optional(),
  /** The generation of the etcd snapshot that the step asked for. */
  generation: numberNote,
  probeFailsSince: numberNote,
});
export type PlannerNotes = z.infer<typeof notesSchema>;
export type PlannerContext = StepContext<ApiWrite, PlannerNotes>;
export type PlannerMove = InPlaceMove<PlannerNotes>;

export const upgradeStrategyOf = ({ cluster }: Rke2Snapshot): UpgradeStrategy =>
  cluster.spec.rkeConfig?.upgradeStrategy;

export const pauseOf = ({ controlPlane }: Rke2Snapshot): string | undefined =>
  controlPlane && annotationOf(controlPlane, PAUSED);

export const isPaused = (snapshot: Rke2Snapshot): boolean => pauseOf(snapshot) !== undefined;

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
    id: roll.holdId,
    description: `Rancher has been told to ${change.summary}. Drover holds that back with drain hooks in the upgrade strategy, and by pausing Rancher's planner (the RKEControlPlane). No other change to the cluster's config reaches its nodes meanwhile.`,
    brake: true,
    data,
  };
}

export const resume = ({ controlPlanePath }: Rke2Snapshot, key: string, effect: 'harmless' | 'commits'): InPlaceMove =>
  write(key, "lift the pause of Rancher's planner", annotate(controlPlanePath, { [PAUSED]: null }), effect);

/** Gives undefined once the planner itself reports that it is paused. */
export function pause(snapshot: Rke2Snapshot, key: string): InPlaceMove | undefined {
  if (!isPaused(snapshot))
    return write(key, "pause Rancher's planner", annotate(snapshot.controlPlanePath, { [PAUSED]: OURS }));
  const said = conditionOf(snapshot.controlPlane?.status?.conditions, 'Ready')?.message ?? '';
  return /paused/i.test(said) ? undefined : wait("Waiting for Rancher's planner to pause.");
}

export const PASSING_ON = "Waiting for Rancher to pass the Cluster's spec on to its planner.";
