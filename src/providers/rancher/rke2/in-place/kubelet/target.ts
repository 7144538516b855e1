import type { LabelSelector } from '../../../../../kubernetes/objects.js';
import type { Goal } from '../../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { POOL_LABEL } from '../../../client/wire.js';
import { flagsBetween, nameOf, sameList, valuesOf } from '../flags.js';
import { joined, startedWith } from '../nodes.js';
import { afterEdits, type Edit, editsBack, editsFor, fingerprintOf, type TakeBack } from './edits.js';
import {
  effective,
  KUBELET_ARG,
  labelsOf,
  type Lists,
  listsOf,
  meaningOf,
  STAGE_LABEL,
  stageName,
  withoutStages,
} from './lists.js';
import type { KubeletTypes, WayBack } from './stored.js';

type KubeletGoal = Goal<KubeletTypes['change'], KubeletTypes['pinned']>;

export function scopeOf({ pools, change: { machineSelector } }: KubeletGoal): LabelSelector {
  const [only] = pools?.length === 1 && !machineSelector?.[POOL_LABEL] ? pools : [];
  if (only) return { matchLabels: { ...machineSelector, [POOL_LABEL]: only } };
  return {
    ...(machineSelector && { matchLabels: machineSelector }),
    ...(pools && { matchExpressions: [{ key: POOL_LABEL, operator: 'In', values: pools }] }),
  };
}

/** The kubelet-arg lists as they should be after the change, worked out from one snapshot. */
export class Target {
  /** `current` includes Drover's entries, and `users` leaves them out. */
  readonly current: Lists;
  readonly users: Lists;
  readonly final: Lists;
  readonly edits: Edit[];
  /** A revert has found one of its lists changed by someone else. */
  readonly overtaken: boolean;
  readonly takeBack: TakeBack | undefined;

  constructor(
    readonly goal: KubeletGoal,
    readonly snapshot: Rke2Snapshot,
  ) {
    this.current = listsOf(snapshot.cluster.spec.rkeConfig);
    this.users = withoutStages(this.current);
    this.takeBack = goal.pinned?.takeBack;
    const edits = this.takeBack
      ? editsBack(this.users, this.takeBack)
      : editsFor(this.users, goal.change, scopeOf(goal), snapshot.machines.map(labelsOf));
    this.overtaken = edits === undefined;
    this.edits = edits ?? [];
    this.final = afterEdits(this.users, this.edits);
  }

  configured(machine: Machine): string[] {
    return effective(this.current, labelsOf(machine));
  }

  wanted(machine: Machine): string[] {
    return effective(this.final, labelsOf(machine));
  }

  differs(machine: Machine): boolean {
    return !sameList(this.configured(machine), this.wanted(machine));
  }

  /** The nodes that Rancher would restart if the user's lists were final now. */
  differing(): Machine[] {
    return joined(this.snapshot).filter((machine) => this.differs(machine));
  }

  /** The label that gives a Machine its wanted list. It needs none where the user's lists do that. */
  stageFor(machine: Machine): string | undefined {
    const wanted = this.wanted(machine);
    if (sameList(wanted, effective(this.users, labelsOf(machine)))) return undefined;
    return stageName(wanted);
  }

  /** Rancher has copied the Cluster's present lists to where its planner reads them. */
  isPassedOn(): boolean {
    return meaningOf(listsOf(this.snapshot.controlPlane?.spec)) === meaningOf(this.current);
  }

  /** Gives undefined if the edits change no node's flags. */
  wayBack(): WayBack | undefined {
    const backs = joined(this.snapshot).map((machine) =>
      flagsBetween(this.wanted(machine), effective(this.users, labelsOf(machine))),
    );
    const set = [...valuesOf(backs.flatMap((back) => back.set))].map((pair) => pair.join('='));
    const remove = [...new Set(backs.flatMap((back) => back.remove))].filter((name) => !set.map(nameOf).includes(name));
    const takeBack = { edits: this.edits, before: fingerprintOf(this.users) };
    return set.length + remove.length > 0 ? { set, remove, takeBack } : undefined;
  }

  labelled(): Machine[] {
    return this.snapshot.machines.filter((machine) => labelsOf(machine)[STAGE_LABEL] !== undefined);
  }

  running(machine: Machine): string[] | undefined {
    return startedWith(this.snapshot, machine, KUBELET_ARG);
  }

  /** Whether the Node shows these flags as they are wanted. Config files on the node may add others. */
  shows(machine: Machine, names: string[]): boolean {
    const running = this.running(machine);
    const [seen, wanted] = [valuesOf(running ?? []), valuesOf(this.wanted(machine))];
    return running !== undefined && names.every((name) => seen.get(name) === wanted.get(name));
  }

  /** The flags that the intent names, and any others that change on this machine. */
  namesFor(machine: Machine): string[] {
    const changes = [this.goal.change, flagsBetween(this.configured(machine), this.wanted(machine))];
    return [...new Set(changes.flatMap(({ set = [], remove = [] }) => [...valuesOf(set).keys(), ...remove]))];
  }
}
