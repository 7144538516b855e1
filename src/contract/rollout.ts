import { durationMs } from './duration.js';
import type { Intent } from './intent.js';

export interface Rollout {
  /** A count, or a percentage such as `10%`. `nodesAtOnce` resolves it. */
  maxUnavailable: number | string;
  /** Absent for 0, so that the default is no part of an upgrade's fingerprint. */
  maxSurge?: number;
  drain: 'evict' | 'none';
  drainTimeoutMs: number;
  nodeTimeoutMs: number;
  controlPlaneTimeoutMs: number;
  /** Zero turns off both the pace of evictions and the wait for workloads. */
  workloadTimeoutMs: number;
  /** Absent for `evict`, so that the default is no part of an upgrade's fingerprint. */
  singletons?: 'surge';
  soakMs: number;
  retries: number;
}

/** A short `nodeTimeout` may be the very reason for an abort, so lifting the holds never gets less than the default. */
export const cleanUpTimeoutMs = ({ nodeTimeoutMs }: Rollout): number =>
  Math.max(nodeTimeoutMs, rolloutOf({}).nodeTimeoutMs);

export const nodesAtOnce = ({ maxUnavailable }: Rollout, poolSize: number): number =>
  typeof maxUnavailable === 'number'
    ? maxUnavailable
    : Math.max(1, Math.floor((poolSize * Number.parseInt(maxUnavailable)) / 100));

/** Fills in the defaults of an intent's rollout settings. */
export function rolloutOf({ rollout }: Pick<Intent, 'rollout'>): Rollout {
  return {
    maxUnavailable: rollout?.maxUnavailable ?? 1,
    ...(rollout?.maxSurge ? { maxSurge: rollout.maxSurge } : {}),
    drain: rollout?.drain ?? 'evict',
    drainTimeoutMs: durationMs(rollout?.drainTimeout ?? '15m'),
    nodeTimeoutMs: durationMs(rollout?.nodeTimeout ?? '60m'),
    controlPlaneTimeoutMs: durationMs(rollout?.controlPlaneTimeout ?? '2h'),
    workloadTimeoutMs: durationMs(rollout?.workloadTimeout ?? '10m'),
    ...(rollout?.singletons === 'surge' && { singletons: 'surge' }),
    soakMs: durationMs(rollout?.soak ?? '0s'),
    retries: rollout?.retries ?? 3,
  };
}
