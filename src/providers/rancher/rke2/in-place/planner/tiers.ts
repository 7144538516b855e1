// Rancher's planner finishes one tier of machines before it starts the next.
import type { Change } from '../../../../../contract/changes.js';
import { partOf } from '../../../../../contract/parts.js';
import { type Machine, type Rke2Snapshot, versionOf } from '../../snapshot.js';
import { nameOf, valuesOf } from '../flags.js';
import { configuredFlags, KUBELET_ARG } from '../kubelet/lists.js';
import { hasMarks, marksAtStart, valuesIn, wantedBy } from '../marks.js';
import { joined, startedWith } from '../nodes.js';
import type { PlanSecrets } from './handshake.js';
import { upgradeStrategyOf } from './roll.js';
import { hasAnyHook } from './upgrade-strategy.js';

export function tierOf({ id, roles, windows }: Machine, initNode: string | undefined): number {
  if (id === initNode) return 0;
  return roles.includes('etcd') ? 1 : roles.includes('control-plane') ? 2 : windows ? 4 : 3;
}

export const newMachines = ({ machines }: Rke2Snapshot): Machine[] =>
  machines.filter(({ deleting, object }) => !deleting && !object.status?.nodeRef);

/** Whether the node has yet to restart with the version, the flags, or the labels and taints in the Cluster's spec. */
function isBehindSpec(snapshot: Rke2Snapshot, machine: Machine, change: Change): boolean {
  if (versionOf(machine) !== snapshot.cluster.spec.kubernetesVersion) return true;
  const { set = [], remove = [] } = partOf(change, 'kubelet-args') ?? {};
  const running = valuesOf(startedWith(snapshot, machine, KUBELET_ARG) ?? []);
  const configured = valuesOf(configuredFlags(snapshot, machine));
  if ([...set.map(nameOf), ...remove].some((name) => running.get(name) !== configured.get(name))) return true;
  const marks = partOf(change, 'node-metadata');
  if (!marks) return false;
  const pool = snapshot.pools.find(({ name }) => name === machine.pool);
  const started = marksAtStart(snapshot, machine);
  return !started || !hasMarks(started, valuesIn(pool?.spec ?? started, wantedBy(marks)));
}

/** The new Machines that get no first plan yet, because Drover's roll has not finished an earlier tier. */
export function heldBackMachines(snapshot: Rke2Snapshot, secrets: PlanSecrets | undefined, change: Change): Machine[] {
  const newcomers = newMachines(snapshot);
  if (newcomers.length === 0 || !secrets || !hasAnyHook(upgradeStrategyOf(snapshot))) return [];
  const { handshakes, initNode } = secrets;
  const unfinished = joined(snapshot).filter(
    (machine) => handshakes.some((one) => one.machine === machine.id) || isBehindSpec(snapshot, machine, change),
  );
  const reached = Math.min(...unfinished.map((machine) => tierOf(machine, initNode)));
  return newcomers.filter((machine) => tierOf(machine, initNode) > reached);
}
