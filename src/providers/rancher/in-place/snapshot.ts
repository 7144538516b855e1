import type { Step, StepContext } from '../../port.js';
import type { Reading } from '../reading.js';
import { pointer } from '../writes.js';
import { fail, type InPlaceMove, patchSpec, wait, write } from './nodes.js';

export const SNAPSHOT_STEP: Step = {
  key: 'snapshot',
  kind: 'prepare',
  stage: 'snapshot',
  name: 'The etcd snapshot',
  action: 'snapshot',
  from: '',
  to: '',
};

export function nextForSnapshot(reading: Reading, { notes }: StepContext): InPlaceMove {
  const asked = reading.cluster.spec.rkeConfig?.etcdSnapshotCreate?.generation ?? 0;
  const generation = Number(notes.generation || asked + 1);
  if (asked < generation) {
    const request = patchSpec(reading, [
      { op: 'add', path: pointer('spec', 'rkeConfig', 'etcdSnapshotCreate'), value: { generation } },
    ]);
    return {
      ...write(`snapshot ${generation}`, 'take an etcd snapshot', request),
      notes: { generation: String(generation) },
    };
  }
  const { etcdSnapshotCreate, etcdSnapshotCreatePhase } = reading.controlPlane?.status ?? {};
  const phase = (etcdSnapshotCreate?.generation ?? 0) >= generation ? etcdSnapshotCreatePhase : undefined;
  if (phase === 'Finished') return { do: 'done', proved: [] };
  if (phase !== 'Failed') return wait('Waiting for the etcd snapshot.');
  const hint = "Look at the cluster's snapshots in Rancher, and mend the cause. A retry takes a new one.";
  return {
    ...fail('SNAPSHOT_FAILED', `The etcd snapshot of ${reading.name} failed, so its version was left as it is.`, hint),
    notes: { generation: '' },
  };
}
