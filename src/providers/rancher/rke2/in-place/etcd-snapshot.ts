import { type Finding, warning } from '../../../../contract/problem.js';
import { text, wire } from '../../../../platform/wire.js';
import { fail } from '../../../kit/moves.js';
import type { Step } from '../../../port/index.js';
import type { RancherApi } from '../../client/api.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';
import { pointer } from '../../client/writes.js';
import { isSingleNode, nodeStep, patchSpec, wait, write } from './nodes.js';
import { type PlannerContext, type PlannerMove, upgradeStrategyOf } from './planner/roll.js';
import { hasOthersHook } from './planner/upgrade-strategy.js';

export const SNAPSHOT_KEY = 'snapshot';

const versionSchema = wire({ Version: text });

/** Whether a node that goes through the control plane's drain options is cordoned, Drover's own hooks aside. */
export function hasServerDrain(snapshot: Rke2Snapshot): boolean {
  const options = upgradeStrategyOf(snapshot)?.controlPlaneDrainOptions;
  return (!!options?.enabled && !isSingleNode(snapshot)) || hasOthersHook(options);
}

/** Rancher before 2.12 sends the init node through those options after a snapshot. A Rancher of unknown version may too. */
export async function drainsForSnapshots(api: RancherApi): Promise<boolean> {
  const answer = await api.read(api.unless([401, 403, 404], api.root.get('/rancherversion', versionSchema)));
  const [, major = 0, minor = 0] = /^v?(\d+)\.(\d+)/.exec(answer?.Version ?? '')?.map(Number) ?? [];
  return major < 2 || (major === 2 && minor < 12);
}

/** A snapshot that drains a node is a step of that node, so that it gets the usual gates and drain. */
export function snapshotStep(drained: Machine | undefined): Step<undefined> {
  const fields = { key: SNAPSHOT_KEY, stage: SNAPSHOT_KEY, action: 'snapshot' };
  return drained
    ? nodeStep(drained, { ...fields, from: 'no etcd snapshot', to: 'an etcd snapshot', mayLiftCordon: true })
    : { ...fields, kind: 'prepare', name: 'The etcd snapshot', from: '', to: '' };
}

export const snapshotDrains = ({ name }: Machine): Finding =>
  warning(
    'SNAPSHOT_DRAINS',
    `Rancher before 2.12 cordons and drains ${name} for the etcd snapshot, so that node is out of service twice: once for the snapshot, and once for the version.`,
    "Drover drains it first, like any other node. To avoid it, turn off the control plane's drain in the cluster's upgrade strategy.",
  );

export function nextForSnapshot(snapshot: Rke2Snapshot, { node }: Step, { notes }: PlannerContext): PlannerMove {
  const asked = snapshot.cluster.spec.rkeConfig?.etcdSnapshotCreate?.generation ?? 0;
  const generation = notes.generation ?? asked + 1;
  if (asked < generation) {
    if (node && !snapshot.machines.some(({ id }) => id === node))
      return { do: 'obsolete', reason: 'The node that the snapshot would drain has left the cluster.' };
    const request = patchSpec(snapshot, [
      { op: 'add', path: pointer('spec', 'rkeConfig', 'etcdSnapshotCreate'), value: { generation } },
    ]);
    return {
      ...write(`snapshot ${generation}`, 'take an etcd snapshot', request, node ? { disrupts: node } : 'harmless'),
      notes: { generation },
    };
  }
  const { etcdSnapshotCreate, etcdSnapshotCreatePhase } = snapshot.controlPlane?.status ?? {};
  const phase = (etcdSnapshotCreate?.generation ?? 0) >= generation ? etcdSnapshotCreatePhase : undefined;
  if (phase === 'Finished') return { do: 'done', proved: [] };
  if (phase !== 'Failed') return wait('Waiting for the etcd snapshot.');
  const hint = "Look at the cluster's snapshots in Rancher, and fix the cause. A retry takes a new one.";
  return {
    ...fail('SNAPSHOT_FAILED', `The etcd snapshot of ${snapshot.name} failed, so its version was left as it is.`, hint),
    notes: { generation: null },
  };
}
