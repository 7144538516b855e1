import { z } from 'zod';
import { changeSchema } from './changes.js';
import { duration, fields, instant, name, optional, shown, text, timeout } from './fields.js';

/** Only these blockers can be accepted, since they stand for a risk and not for an impossibility. */
export const RISKS = [
  'CANNOT_DRAIN',
  'UNMANAGED_PODS',
  'LOCAL_VOLUMES_LOST',
  'SINGLE_NODE_POOL',
  'CANNOT_SURGE',
  'STORAGE_NEEDS_HOOK',
  'UNKNOWN_KUBELET_FLAG',
  'STALE_KUBELET_CHECKPOINT',
  'SPLITS_SHARED_CONFIG',
  'SERVERS_FIRST',
  'UNMANAGED_NODE_GROUPS',
  'OUTSIDE_WINDOW',
  'FROZEN',
] as const;
export type Risk = (typeof RISKS)[number];

/** Accepting one of these overrides the calendar. */
export const isOverride = (risk: Risk): boolean => risk === 'OUTSIDE_WINDOW' || risk === 'FROZEN';

const notCountOrPercentage = ({ input }: { input?: unknown }): string =>
  `Must be a whole number from 1 to 100, or a percentage from 1% to 100%, but is ${shown(input)}.`;
const countOrPercentage = z.union(
  [z.int().min(1).max(100), z.string().regex(/^([1-9]\d?|100)%$/, { error: notCountOrPercentage })],
  { error: notCountOrPercentage },
);

const rolloutSchema = fields({
  maxUnavailable: optional(countOrPercentage).describe(
    "How many nodes may be out of service at once, within one pool and zone. Give a count, or a percentage of the whole pool such as `10%`, which is rounded down to at least 1 and follows the pool's size at each step. On RKE2 and K3s, more than 1 applies only to kubelet flags on workers, and on EKS, AKS and GKE it has no effect. Default: `1`.",
  ),
  maxSurge: optional(z.int().min(0).max(100)).describe(
    'How many spare workers to add to each zone while a pool rolls, so that it never runs short. Only IKS and ROKS on VPC take it, and IBM bills the spares. Default: `0`.',
  ),
  drain: optional(z.enum(['evict', 'none'])).describe(
    'With `evict`, each node is cordoned and its pods are evicted first. `none` skips that, and is allowed only where an RKE2 or K3s node restarts in place, so never for an image or a recycle. Where it is allowed, a cluster of one node has `none` unless you say otherwise. Default: `evict`.',
  ),
  drainTimeout: optional(timeout).describe('How long one try of a drain may take. Default: `15m`.'),
  nodeTimeout: optional(timeout).describe(
    'How long a node may take, from the request to the provider until it shows the change and is Ready. A shorter value also lowers how much of a window a node needs. Default: `60m`.',
  ),
  controlPlaneTimeout: optional(timeout).describe(
    'How long the control plane may take to reach a new version. Default: `2h`.',
  ),
  workloadTimeout: optional(duration).describe(
    "How long the evicted workloads, and the node's DaemonSet pods, may take to be Ready again before the upgrade halts. With `0s`, Drover does not wait for them, and does not pace evictions. Default: `10m`.",
  ),
  singletons: optional(z.enum(['evict', 'surge'])).describe(
    'What happens to a Deployment of one replica. With `evict` it has a gap in service. With `surge` it gets a second pod before its first is evicted, where that is safe. Default: `evict`.',
  ),
  soak: optional(duration).describe(
    'How long each changed node must stay healthy, without a break, before the upgrade goes on. Default: `0s`.',
  ),
  retries: optional(z.int().min(0).max(100)).describe(
    'How many more times each step tries a request that the provider refused, or a drain that was blocked. Default: `3`.',
  ),
});

export const intentFields = {
  cluster: name.describe(
    'The name or id of the cluster. Where two connections have a cluster of that name, write `connection:name`.',
  ),
  change: changeSchema.describe('What the nodes should end up with. Nodes that already match are left alone.'),
  pools: optional(
    z
      .array(name)
      .min(1, 'An empty list names no pool. Name the pools, or leave the field out to mean every pool.')
      .max(200),
  ).describe('The names of the node pools to change. An empty list is refused. Default: every pool.'),
  ticket: optional(text(200)).describe(
    'Your change ticket. It goes on record, lists can be filtered by it, and a policy can require it.',
  ),
  reason: optional(text(2000)).describe('Why you make the change, for the record.'),
  window: optional(name).describe(
    'The name of a Window. Nodes are taken out of service only while it is open. Windows that list the cluster apply as well.',
  ),
  notBefore: optional(instant).describe('No step starts before this instant.'),
  notAfter: optional(instant).describe('No step starts after this instant. If work is left then, the upgrade halts.'),
  after: optional(name).describe('The id of another upgrade. This one starts only once that one has succeeded.'),
  supersedes: optional(name).describe(
    'The id of an unfinished upgrade of the same cluster. That one is aborted between two steps, and this one takes its place.',
  ),
  accept: optional(z.array(z.enum(RISKS)).max(50)).describe(
    "The codes of the plan's blockers that you take responsibility for, so that they no longer block. Only an admin may submit `OUTSIDE_WINDOW` or `FROZEN`. `FROZEN` covers the freezes as they were at submission, so a later one still stops the upgrade.",
  ),
  rollout: optional(rolloutSchema).describe('How fast the nodes roll, and how long each part may take.'),
};

export const intentSchema = fields({
  kind: optional(z.literal('Upgrade')).describe('The kind of document. Default: `Upgrade`.'),
  name: optional(name).describe('A label of your own. Drover knows an upgrade by the id that it gives it.'),
  ...intentFields,
}).refine(({ notBefore, notAfter }) => !notBefore || !notAfter || Date.parse(notBefore) < Date.parse(notAfter), {
  path: ['notAfter'],
  error: 'Is not later than notBefore, so nothing could ever start. Move one of them.',
});
export type Intent = z.output<typeof intentSchema>;

/** Whether a stored intent has a field, a word or a kind of change that this release does not know. Limits do not count. */
export const isFromNewerRelease = (intent: Intent): boolean =>
  intentSchema
    .safeParse(intent)
    .error?.issues.some(
      ({ code, path }) => code === 'unrecognized_keys' || code === 'invalid_value' || path.at(-1) === 'type',
    ) ?? false;
