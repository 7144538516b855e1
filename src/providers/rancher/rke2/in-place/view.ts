import { sha256 } from '../../../../platform/json.js';
import type { ClusterView, Focus } from '../../../port/index.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { healthOf } from '../view.js';
import { annotationOf, conditionOf } from '../../client/wire.js';
import { minorOf } from './flag-checks.js';
import { configuredFlags, labelsOf, STAGE_LABEL } from './kubelet/lists.js';
import { endedGeneration, pendingOperation } from './operations.js';
import type { PlanSecrets } from './planner/handshake.js';
import { PAUSED_BY_DROVER, pauseOf, upgradeStrategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/upgrade-strategy.js';
import { heldBackMachines } from './planner/tiers.js';
import { compareVersions, newestOf, seriesOf } from './releases.js';

/** What only a change that goes through Rancher's planner needs to know. */
export interface PlannerFacts {
  secrets: PlanSecrets | undefined;
  /** The Machine that an etcd snapshot would take out of service. */
  drainedBySnapshot: Machine | undefined;
}

/** Rancher calls its planner busy all through a roll. That is no reason to wait where the roll is Drover's. */
function controlPlaneOf(snapshot: Rke2Snapshot, view: ClusterView): ClusterView['controlPlane'] {
  const mending = snapshot.machines.some(
    (machine) => labelsOf(machine)[STAGE_LABEL] && healthOf(machine, snapshot).health === 'down',
  );
  if (!mending && !hasAnyHook(upgradeStrategyOf(snapshot)) && pauseOf(snapshot) !== PAUSED_BY_DROVER)
    return view.controlPlane;
  const asked = pendingOperation(snapshot);
  return asked
    ? { state: 'busy', detail: `someone has asked Rancher for ${asked}` }
    : { state: 'ready', detail: 'Held by Drover' };
}

/** A restart in place keeps the Machine and the boot, so only what the Node reports can tell it. */
function incarnationOf(snapshot: Rke2Snapshot, machine: Machine, { drainedBySnapshot }: PlannerFacts): string {
  const { object, node } = machine;
  const signs = node && [
    node.status?.nodeInfo?.kubeletVersion,
    annotationOf(node, `${snapshot.distribution}.io/node-args`),
    conditionOf(node.status?.conditions, 'Ready')?.lastTransitionTime,
    // The snapshot's drain leaves no sign on the Node.
    ...(machine === drainedBySnapshot ? [endedGeneration(snapshot, 'etcdSnapshotCreate')] : []),
  ];
  return `${object.metadata.uid} ${sha256(JSON.stringify(signs ?? [])).slice(0, 12)}`;
}

export function completeView(
  snapshot: Rke2Snapshot,
  view: ClusterView,
  { change }: Focus,
  releases: string[],
  facts: PlannerFacts,
): ClusterView {
  const inPlace = change !== undefined && change.type !== 'image';
  const machines = new Map(snapshot.machines.map((machine) => [machine.id, machine]));
  // A machine that cannot join until the roll goes on has never served, and must not stop the roll as a node that is out.
  // A new etcd member does count: it may stand in for a lost one, and then the quorum is at stake.
  const notYetNodes = (change ? heldBackMachines(snapshot, facts.secrets, change) : [])
    .filter(({ roles }) => !roles.includes('etcd'))
    .map(({ id }) => id);
  const newer = releases.filter((release) => compareVersions(release, view.version) > 0);
  const series = [...new Set(newer.filter((release) => minorOf(release) <= minorOf(view.version) + 1).map(seriesOf))];
  return {
    ...view,
    controlPlane: inPlace ? controlPlaneOf(snapshot, view) : view.controlPlane,
    availableVersions: series.flatMap((one) => newestOf(newer, one) ?? []),
    changes: [
      'kubernetes-version',
      'patch',
      ...view.changes,
      'kubelet-args',
      ...(snapshot.pools.length > 0 ? (['node-metadata'] as const) : []),
    ],
    nodes: view.nodes
      .filter(({ id }) => !notYetNodes.includes(id))
      .map((node) => {
        const machine = machines.get(node.id);
        if (!machine) return node;
        const newest = newestOf(releases, seriesOf(node.version));
        const unseen = inPlace && snapshot.kubernetesProblem !== undefined && node.health === 'ready';
        return {
          ...node,
          ...(unseen && { health: 'unsure', detail: 'its Node cannot be read' }),
          ...(newest && compareVersions(newest, node.version) > 0 && { newest }),
          kubeletArgs: configuredFlags(snapshot, machine),
          incarnation: incarnationOf(snapshot, machine, facts),
        };
      }),
  };
}
