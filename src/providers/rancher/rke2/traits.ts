import { z } from 'zod';
import type { Change } from '../../../contract/changes.js';
import type { Traits } from '../../port/index.js';

export const RKE2_CLUSTER_TYPES = ['rke2', 'k3s'];

/** The exact releases that a plan resolved, such as `{ "rke2 1.34": "v1.34.2+rke2r1" }`. A campaign shares them. */
export const versionPinSchema = z.object({ versions: z.record(z.string(), z.string()).optional() }).optional();

function sharePin(pinned: unknown, shared: unknown): unknown {
  const own = versionPinSchema.safeParse(pinned).data?.versions;
  return own && { versions: { ...own, ...versionPinSchema.parse(shared)?.versions } };
}

const THROUGH_THE_PLANNER: Traits = {
  typicalMinutes: { controlPlane: 15, node: 15 },
  capacity: 'in-place',
  erasesDisks: false,
  drain: 'optional',
  parallel: false,
  holdsMean:
    "Drover's drain hooks stay in the upgrade strategy and Rancher's planner stays paused, so other changes to the cluster do not roll out",
};

const BY_CHANGE: Record<Change['type'], Partial<Traits>> = {
  'kubernetes-version': { sharePin, clusterWide: true, minorsAtOnce: 1 },
  patch: { sharePin, clusterWide: true },
  'node-metadata': {},
  combined: {
    sharePin,
    holdsMean:
      "Rancher's planner stays paused, or a pool stays paused, so other changes to the cluster do not roll out",
  },
  'kubelet-args': {
    parallel: true,
    holdsMean: "a selector entry of Drover's stays in the cluster's spec, and a Terraform apply would remove it",
  },
  recycle: {
    capacity: 'surge',
    erasesDisks: true,
    drain: 'required',
  },
  image: {
    capacity: 'surge',
    erasesDisks: true,
    drain: 'required',
    holdsMean:
      'a pool stays paused, so it does not scale or replace a failed machine, and the cluster cannot be deleted',
  },
};

export const rke2Traits = (_clusterType: string, change: Change['type']): Traits => ({
  ...THROUGH_THE_PLANNER,
  ...BY_CHANGE[change],
});
