import { sha256 } from '../../../platform/json.js';
import type { ClusterView, Focus } from '../../port.js';
import type { Machine, Reading } from '../reading.js';
import { healthOf } from '../view.js';
import { annotationOf, conditionOf } from '../wire.js';
import { minorOf } from './flag-checks.js';
import { configuredFlags, labelsOf, STAGE_LABEL } from './kubelet/lists.js';
import { PAUSED_BY_DROVER, pauseOf, strategyOf } from './planner/roll.js';
import { hasAnyHook } from './planner/strategy.js';
import { compareVersions, newestOf, seriesOf } from './releases.js';

const OPERATIONS = ['etcdSnapshotCreate', 'etcdSnapshotRestore', 'rotateCertificates', 'rotateEncryptionKeys'] as const;

/** Rancher calls its planner busy all through a roll. That is no reason to wait where the roll is Drover's. */
function controlPlaneOf(reading: Reading, view: ClusterView): ClusterView['controlPlane'] {
  const { cluster, controlPlane, machines } = reading;
  const mending = machines.some(
    (machine) => labelsOf(machine)[STAGE_LABEL] && healthOf(machine, reading).health === 'down',
  );
  if (!mending && !hasAnyHook(strategyOf(reading)) && pauseOf(reading) !== PAUSED_BY_DROVER) return view.controlPlane;
  const applied = controlPlane?.status?.appliedSpec;
  const asked = OPERATIONS.find(
    (key) => applied && (cluster.spec.rkeConfig?.[key]?.generation ?? 0) !== (applied[key]?.generation ?? 0),
  );
  return asked
    ? { state: 'busy', detail: `someone has asked Rancher for ${asked}` }
    : { state: 'ready', detail: 'Held by Drover' };
}

/** A restart in place keeps the Machine and the boot, so only what the Node reports can tell it. */
function incarnationOf({ distribution }: Reading, { object, node }: Machine): string {
  const signs = node && [
    node.status?.nodeInfo?.kubeletVersion,
    annotationOf(node, `${distribution}.io/node-args`),
    conditionOf(node.status?.conditions, 'Ready')?.lastTransitionTime,
  ];
  return `${object.metadata.uid} ${sha256(JSON.stringify(signs ?? [])).slice(0, 12)}`;
}

export function completeView(reading: Reading, view: ClusterView, { change }: Focus, releases: string[]): ClusterView {
  const inPlace = change !== undefined && change.type !== 'image';
  const machines = new Map(reading.machines.map((machine) => [machine.id, machine]));
  const newer = releases.filter((release) => compareVersions(release, view.version) > 0);
  const series = [...new Set(newer.filter((release) => minorOf(release) <= minorOf(view.version) + 1).map(seriesOf))];
  return {
    ...view,
    controlPlane: inPlace ? controlPlaneOf(reading, view) : view.controlPlane,
    availableVersions: series.flatMap((one) => newestOf(newer, one) ?? []),
    changes: [
      'kubernetes-version',
      'patch',
      ...view.changes,
      'kubelet-args',
      ...(reading.pools.length > 0 ? (['node-metadata'] as const) : []),
    ],
    nodes: view.nodes.map((node) => {
      const machine = machines.get(node.id);
      if (!machine) return node;
      const newest = newestOf(releases, seriesOf(node.version));
      const unseen = inPlace && reading.kubernetesProblem !== undefined && node.health === 'ready';
      return {
        ...node,
        ...(unseen && { health: 'unsure', detail: 'its Node cannot be read' }),
        ...(newest && compareVersions(newest, node.version) > 0 && { newest }),
        kubeletArgs: configuredFlags(reading, machine),
        incarnation: incarnationOf(reading, machine),
      };
    }),
  };
}
