import { sha256 } from '../../../../platform/json.js';
import { minorOf } from '../../../../contract/versions.js';
import { compareVersions, minorNumber, minorsOf } from '../../../kit/versions.js';
import type { ClusterView, Focus } from '../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { isDown } from '../view.js';
import { annotationOf, conditionOf, OURS } from '../../client/wire.js';
import { configuredFlags, KUBELET_ARG, labelsOf, STAGE_LABEL } from './kubelet/lists.js';
import { startedWith } from './nodes.js';
import { endedGeneration, pendingOperation } from './operations.js';
import { pauseOf, upgradeStrategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/upgrade-strategy.js';
import { heldBackMachines } from './planner/tiers.js';
import type { InPlaceSnapshot } from './reader.js';
import { newestOf } from './releases.js';

/** Rancher reports its planner as busy throughout a roll, which is no reason to wait if the roll is Drover's. */
function controlPlaneOf(snapshot: Rke2Snapshot, view: ClusterView): ClusterView['controlPlane'] {
  const mending = snapshot.machines.some((machine) => labelsOf(machine)[STAGE_LABEL] && isDown(machine, snapshot));
  if (!mending && !hasAnyHook(upgradeStrategyOf(snapshot)) && pauseOf(snapshot) !== OURS) return view.controlPlane;
  const asked = pendingOperation(snapshot);
  return asked
    ? { state: 'busy', detail: `someone has asked Rancher for ${asked}` }
    : { state: 'ready', detail: "Drover is pacing Rancher's roll" };
}

/** A restart in place keeps the Machine and the boot, so it shows only in what the Node reports. */
function incarnationOf(snapshot: InPlaceSnapshot, machine: Machine): string {
  const { object, node } = machine;
  const signs = node && [
    node.status?.nodeInfo?.kubeletVersion,
    annotationOf(node, `${snapshot.distribution}.io/node-args`),
    conditionOf(node.status?.conditions, 'Ready')?.lastTransitionTime,
    // The snapshot's drain leaves no sign on the Node.
    ...(machine === snapshot.drainedBySnapshot ? [endedGeneration(snapshot, 'etcdSnapshotCreate')] : []),
  ];
  return `${object.metadata.uid} ${sha256(JSON.stringify(signs ?? [])).slice(0, 12)}`;
}

export function completeView(snapshot: InPlaceSnapshot, view: ClusterView, { change }: Focus): ClusterView {
  const { releases } = snapshot;
  const inPlace = change !== undefined && change.type !== 'image' && change.type !== 'recycle';
  const machines = new Map(snapshot.machines.map((machine) => [machine.id, machine]));
  // A machine that cannot join until the roll goes on has never served, and must not stop the roll as a node that is out.
  // A new etcd member does count: it may stand in for a lost one, and then the quorum is at stake.
  const notYetNodes = (change ? heldBackMachines(snapshot, snapshot.secrets, change) : [])
    .filter(({ roles }) => !roles.includes('etcd'))
    .map(({ id }) => id);
  const newer = releases.filter((release) => compareVersions(release, view.version) > 0);
  const minors = [
    ...new Set(newer.filter((release) => minorNumber(release) <= minorNumber(view.version) + 1).map(minorOf)),
  ];
  return {
    ...view,
    controlPlane: inPlace ? controlPlaneOf(snapshot, view) : view.controlPlane,
    availableVersions: minors.flatMap((one) => newestOf(newer, one) ?? []),
    offeredMinors: minorsOf(releases),
    changes: [
      'kubernetes-version',
      'patch',
      ...view.changes,
      'kubelet-args',
      ...(snapshot.pools.length > 0 ? (['node-metadata', 'recycle'] as const) : []),
    ],
    nodes: view.nodes
      .filter(({ id }) => !notYetNodes.includes(id))
      .map((node) => {
        const machine = machines.get(node.id);
        if (!machine) return node;
        const newest = newestOf(releases, minorOf(node.version));
        const isUnreadable = inPlace && snapshot.kubernetesProblem !== undefined && node.health === 'ready';
        return {
          ...node,
          ...(isUnreadable && { health: 'unsure', detail: 'its Node cannot be read' }),
          ...(newest && compareVersions(newest, node.version) > 0 && { newest }),
          kubeletArgs: configuredFlags(snapshot, machine),
          startedWith: startedWith(snapshot, machine, KUBELET_ARG),
          machineLabels: labelsOf(machine),
          incarnation: incarnationOf(snapshot, machine),
        };
      }),
  };
}
