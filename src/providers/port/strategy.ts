import type { Change } from '../../contract/changes.js';
import type { Risk } from '../../contract/intent.js';
import type { SourceChange } from '../../contract/plan.js';
import type { Rollout } from '../../contract/rollout.js';
import type { Finding } from '../../contract/problem.js';
import type { Move, Sent, StoredNotes } from './move.js';
import type { Hold, Step } from './step.js';
import type { NodeId, Reimaged } from './view.js';

/** The part of an intent that a strategy needs. */
export interface Goal<OfChange = Change, Pinned = unknown> {
  change: OfChange;
  pools: string[] | undefined;
  accept: Risk[];
  rollout: Rollout;
  /** What an earlier plan fixed: see `StrategyPlan.pinned`. */
  pinned?: Pinned;
}

/** A strategy as the engine sees it, tied to one goal and one snapshot. kit/strategy.ts shows how to write one. */
export interface BoundStrategy<Write = unknown> {
  id?: string;
  /** Stands where the intent does not set `rollout.drain`. */
  defaultDrain?: 'none';
  /** What is left to do. The engine asks again before each step. */
  plan(history: History): StrategyPlan;
  /** Asked at each reconcile until it answers `done`, `obsolete` or `fail`. */
  next(step: Step, context: StepContext<Write>): Move<Write>;
  /** Asked now and then while holds stand and no step is in flight: an `idle` step if they need attention. */
  upkeep?(history: History): Step | undefined;
}

export interface History {
  /** The upgrade's own holds. Before it has the cluster, those that it would take over. */
  holds: Hold[];
  proved: NodeId[];
  /** Nodes that a person has skipped. The engine drops their steps from any plan. */
  skipped: NodeId[];
  /** The keys of the steps that are done. */
  completed: string[];
  /** It covers the cluster's earlier upgrades too. */
  reimaged?: Reimaged;
  /** At submission, the nodes that another upgrade is still working on. It finishes them before this one begins. */
  inFlight?: NodeId[];
  now: number;
}

export interface StrategyPlan<Data = unknown, Pinned = unknown> {
  steps: Step<Data>[];
  findings: Finding[];
  sourceChanges?: SourceChange[];
  /** JSON that is fixed at submission and comes back in every later `Goal`, such as a resolved version. */
  pinned?: Pinned;
  /** The change that a revert would make. It is kept from the last plan before the first write. */
  undo?: { change: Change; pools?: string[]; pinned?: unknown };
  /** Set when the strategy knows every hold in `History` and takes them over. Otherwise holds block the upgrade. */
  adoptsHolds?: boolean;
}

export interface StepContext<Write = unknown, Notes = StoredNotes> extends History {
  sent: Sent<Write>[];
  notes: Notes;
  successor: NodeId | undefined;
  /** Nodes that other steps of this upgrade have taken as theirs. */
  claimed: NodeId[];
}
