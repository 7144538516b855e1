import { suggest } from '../../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../../contract/problem.js';
import { selects } from '../../../../../kubernetes/objects.js';
import type { PlanInputs } from '../../../../kit/strategy.js';
import { minorNumber } from '../../../../kit/versions.js';
import type { History, Step, StrategyPlan } from '../../../../port/index.js';
import { isServer, type Machine } from '../../snapshot.js';
import { checkFlags } from '../flag-checks.js';
import { sameList, showList, valuesOf } from '../flags.js';
import { isReconciled, joined, namesOf, nodeStep, restartFindings, terraformResource } from '../nodes.js';
import { checkpointFindings } from './checkpoints.js';
import { sourceChangeOf } from './edits.js';
import { effective, labelsOf, shreddedLists, STAGE_LABEL } from './lists.js';
import { unknownRemovals } from './removals.js';
import { type KubeletTypes, STAGES_HOLD } from './stored.js';
import { scopeOf, Target } from './target.js';

type KubeletPlan = StrategyPlan<KubeletTypes['data'], KubeletTypes['pinned']>;

function scopeFindings({ goal, snapshot }: Target, chosen: Machine[], { holds }: History): Finding[] {
  if (goal.pools && snapshot.pools.length === 0) {
    const hint = 'Choose by machineSelector, such as rke.cattle.io/worker-role: "true".';
    return [blocker('NO_POOLS', `${snapshot.name} is a custom cluster, whose machines are in no pool.`, hint)];
  }
  const { machineSelector } = goal.change;
  if (chosen.length > 0 || holds.length > 0 || (!machineSelector && !goal.pools)) return [];
  const pairs = (labels: Record<string, string> = {}): string[] => Object.entries(labels).map((pair) => pair.join('='));
  const inPools = snapshot.machines.filter(({ pool }) => goal.pools?.includes(pool) ?? true);
  const known = [...new Set(inPools.flatMap((machine) => pairs(labelsOf(machine))))].filter(
    (pair) => !pair.startsWith('cluster.x-k8s.io/'),
  );
  const where = goal.pools ? `pool ${goal.pools.join(' or ')}` : snapshot.name;
  const asked = pairs(machineSelector).join(', ');
  const hint = asked
    ? `It matches the labels of Rancher's Machines, not those of Nodes. ${suggest(asked, known)}`
    : 'Scale the pool up first, or name another.';
  return [
    blocker(
      'NO_MACHINE_MATCHES',
      asked ? `No machine of ${where} has ${asked}.` : `There is no machine in ${where}.`,
      hint,
    ),
  ];
}

function maxPodsFindings(target: Target, machines: Machine[]): Finding[] {
  const maxPods = Number(valuesOf(target.goal.change.set ?? []).get('max-pods'));
  const room = ({ node }: Machine): number => {
    const prefix = /^[\d.]+\/(\d+)$/.exec(node?.spec?.podCIDR ?? '')?.[1];
    return prefix ? 2 ** (32 - Number(prefix)) - 2 : Infinity;
  };
  const tight = machines.filter((machine) => maxPods > room(machine));
  if (!tight[0]) return [];
  const message = `max-pods is ${maxPods}, but the pod CIDR of ${namesOf(tight)} holds ${room(tight[0])} addresses.`;
  const hint = 'Unless the network plugin hands out addresses of its own, the pods beyond that will not start.';
  return [warning('MAX_PODS_EXCEEDS_CIDR', message, hint)];
}

function driftFindings(target: Target, { proved, holds, held }: PlanInputs<KubeletTypes>): Finding[] {
  if (target.overtaken) {
    const message =
      'A kubelet-arg list that the upgrade wrote has been changed since, so it cannot be put back as it was.';
    return [blocker('CHANGED_SINCE', message, 'Submit the flags that you want as a kubelet-args change.')];
  }
  const undone = target.differing().filter(({ id }) => proved.includes(id));
  if (undone.length > 0) {
    const message = `Someone has changed the cluster's kubelet-arg lists, and ${namesOf(undone)} no longer gets the flags that this upgrade gave it.`;
    return [
      blocker(
        'CHANGE_UNDONE',
        message,
        'Stop whatever rewrites the Cluster, such as Terraform. Then abort, and submit again.',
      ),
    ];
  }
  const halfway = target
    .differing()
    .filter((machine) => !sameList(target.configured(machine), effective(target.users, labelsOf(machine))));
  if (target.takeBack || held?.back || halfway.length === 0 || holds.length === 0) return [];
  const message = `An unfinished change has given ${namesOf(halfway)} other flags. This one takes its place, starting from the cluster's own lists.`;
  return [warning('REPLACES_UNFINISHED_CHANGE', message, 'To keep those flags, name them in this intent too.')];
}

function unappliedFindings(target: Target, todo: Machine[], { holds }: History): Finding[] {
  const waiting = todo.filter((machine) => !target.differs(machine));
  if (waiting.length === 0 || holds.length > 0) return [];
  const message = `Rancher already gives ${namesOf(waiting)} these flags, but the kubelet does not run with them. Drover can only wait for that.`;
  return [
    warning(
      'FLAGS_NOT_APPLIED',
      message,
      'Check that Rancher is applying its plan, and that no config file on the node sets them.',
    ),
  ];
}

function undoOf(target: Target, { held }: PlanInputs<KubeletTypes>): KubeletPlan['undo'] {
  const back = target.wayBack() ?? held?.back;
  if (!back) return undefined;
  const { set, remove, takeBack } = back;
  return { change: { ...target.goal.change, set, remove }, pools: target.goal.pools, pinned: { takeBack } };
}

/** The machines that are `replaced` by another part of the change need no restart. */
export function planKubeletArgs(inputs: PlanInputs<KubeletTypes>, replaced: Step[] = []): KubeletPlan {
  const { goal, snapshot, holds, proved } = inputs;
  const target = new Target(goal, snapshot);
  const scope = scopeOf(goal);
  const chosen = snapshot.machines.filter((machine) => selects(scope, labelsOf(machine)));
  const isUnproved = (machine: Machine): boolean =>
    chosen.includes(machine) &&
    machine.node !== undefined &&
    !proved.includes(machine.id) &&
    (!target.shows(machine, target.namesFor(machine)) || (STAGE_LABEL in labelsOf(machine) && !isReconciled(machine)));
  const changing = joined(snapshot).filter((machine) => target.differs(machine) || isUnproved(machine));
  const leaving = new Set(replaced.map(({ node }) => node));
  // Workers go first, so that a flag which stops the kubelet costs no etcd member.
  const todo = changing.filter(({ id }) => !leaving.has(id)).sort((a, b) => Number(isServer(a)) - Number(isServer(b)));
  const steps = todo.map((machine) =>
    nodeStep(machine, {
      action: 'restart',
      from: showList(target.differs(machine) ? target.configured(machine) : (target.running(machine) ?? [])),
      to: showList(target.wanted(machine)),
      parallel: !isServer(machine),
      data: target.namesFor(machine),
    }),
  );
  const minor = minorNumber(snapshot.cluster.spec.kubernetesVersion ?? '');
  const ownHolds = holds.length > 0 && holds.every(({ id }) => id === STAGES_HOLD);
  return {
    steps,
    findings: [
      ...shreddedLists(snapshot),
      ...scopeFindings(target, chosen, inputs),
      ...(target.takeBack ? [] : checkFlags(goal.change.set ?? [], minor)),
      ...unknownRemovals(target, inputs),
      ...checkpointFindings(target, todo, inputs),
      ...maxPodsFindings(target, changing),
      ...unappliedFindings(target, todo, inputs),
      ...driftFindings(target, inputs),
      ...restartFindings(goal, snapshot, inputs, todo),
    ],
    sourceChanges:
      target.differing().length > 0 || ownHolds
        ? target.edits.map((edit) => sourceChangeOf(terraformResource(snapshot), edit))
        : [],
    undo: undoOf(target, inputs),
    adoptsHolds: ownHolds,
  };
}
