// A snapshot, restore or rotation is requested by raising a generation, and Rancher runs it even while paused.
import type { Rke2Snapshot } from '../snapshot.js';

const OPERATIONS = ['etcdSnapshotCreate', 'etcdSnapshotRestore', 'rotateCertificates', 'rotateEncryptionKeys'] as const;

type Operation = (typeof OPERATIONS)[number];

/** The generation up to which Rancher reports this operation as over, whether it succeeded or not. */
export function endedGeneration({ controlPlane }: Rke2Snapshot, operation: Operation): number {
  const status = controlPlane?.status ?? {};
  if (operation === 'rotateCertificates') return status.certificateRotationGeneration ?? 0;
  const begun = status[operation]?.generation ?? 0;
  return ['Finished', 'Done', 'Failed'].includes(status[`${operation}Phase`] ?? '') ? begun : Math.max(0, begun - 1);
}

/** `appliedSpec` alone cannot tell, since it stays behind while the planner is paused or any Machine is not ready. */
export function pendingOperation(snapshot: Rke2Snapshot): Operation | undefined {
  const applied = snapshot.controlPlane?.status?.appliedSpec;
  return OPERATIONS.find((operation) => {
    const asked = snapshot.cluster.spec.rkeConfig?.[operation]?.generation ?? 0;
    return applied && asked !== (applied[operation]?.generation ?? 0) && asked !== endedGeneration(snapshot, operation);
  });
}
