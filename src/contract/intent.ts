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
    'Nodes out at once, within one pool and zone: a count, or a percentage of the pool, rounded down to at least 1. Default 1.',
  ),
  maxSurge: optional(z.int().min(0).max(100)).describe(
    'IKS and ROKS on VPC: spare workers in each zone while a pool rolls. Default 0.',
  ),
  drain: optional(z.enum(['evict', 'none'])).describe('Default evict.'),
  drainTimeout: optional(timeout).describe('Default 15m.'),
  nodeTimeout: optional(timeout).describe('From the request until the node is proved. Default 60m.'),
  controlPlaneTimeout: optional(timeout).describe('Default 2h.'),
  workloadTimeout: optional(duration).describe(
    'How long moved workloads and DaemonSets may take to be Ready. Default 10m. With 0s, Drover neither waits nor paces evictions.',
  ),
  singletons: optional(z.enum(['evict', 'surge'])).describe(
    'With surge, a Deployment of one replica gets a second pod before its first is evicted. Default evict.',
  ),
  soak: optional(duration).describe('Unbroken healthy time after each node. Default 0s.'),
  retries: optional(z.int().min(0).max(100)).describe(
    'Further tries of a refused request or a blocked drain. Default 3.',
  ),
});

export const intentFields = {
  cluster: name.describe('A name or id; connection:name where a name is ambiguous.'),
  change: changeSchema,
  pools: optional(
    z
      .array(name)
      .min(1, 'An empty list names no pool. Name the pools, or leave the field out to mean every pool.')
      .max(200),
  ),
  ticket: optional(text(200)),
  reason: optional(text(2000)),
  window: optional(name).describe('Disruptions start only while this window is open.'),
  notBefore: optional(instant),
  notAfter: optional(instant).describe('Past it no step starts, and the upgrade halts.'),
  after: optional(name).describe('Starts only once the upgrade with this id has succeeded.'),
  supersedes: optional(name).describe('Aborts the upgrade with this id between two steps, and takes its place.'),
  accept: optional(z.array(z.enum(RISKS)).max(50)).describe("The plan's blockers that you take responsibility for."),
  rollout: optional(rolloutSchema),
};

export const intentSchema = fields({
  kind: optional(z.literal('Upgrade')),
  name: optional(name),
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
