import { isReady, type KubeNode } from '../../../kubernetes/objects.js';
import type { Focus } from '../../port/index.js';
import { bootOf, isHealthy, type IbmSnapshot, type Records } from './snapshot.js';

const [SECOND, MINUTE] = [1000, 60_000];

/** The interval between two reads is a share of the time already waited, within bounds. */
type Gap = (waitedMs: number) => number;
const growing =
  (share: number, shortestMs: number, longestMs: number): Gap =>
  (waitedMs) =>
    Math.min(longestMs, Math.max(shortestMs, waitedMs * share));

const GAPS = {
  /** A Node is Ready, and IBM has yet to confirm it. */
  confirming: { normal: growing(1 / 10, 200, 30 * SECOND), tight: growing(1 / 2, SECOND, 2 * MINUTE) },
  /** IBM deletes a worker before it orders the next, so for this long there is no build that could fail. */
  deleting: { normal: () => 2 * MINUTE, tight: () => 8 * MINUTE },
  /** The Nodes will show a success at once, so these reads only find a failure. */
  building: { normal: () => MINUTE, tight: () => 8 * MINUTE },
  /** IBM is doing nothing for this step, as during a drain or a soak. */
  idle: { normal: () => 30 * SECOND, tight: () => 8 * MINUTE },
  /** IBM is changing a pool or removing a worker, which takes from seconds to a minute. */
  settling: { normal: growing(1, 2 * SECOND, 15 * SECOND), tight: growing(1, 2 * SECOND, 2 * MINUTE) },
  /** The Nodes do not show this kind of progress, so only IBM can report it. */
  waiting: { normal: growing(1 / 4, 200, 30 * SECOND), tight: growing(1 / 2, SECOND, 2 * MINUTE) },
} satisfies Record<string, { normal: Gap; tight: Gap }>;

const FULL_READ_EVERY_MS = 10 * MINUTE;
const SETTINGS_LAST_MS = MINUTE;
const BRAND_NEW_MS = 5 * SECOND;

/** Says how much to read from IBM. A partial read is one request, for the record that a write is changing. */
export type Need = 'nothing' | 'partial' | 'everything';

const bootsOf = (nodes: KubeNode[]): string[] => nodes.filter(isReady).map(bootOf);

export const onlyStepsOf = (kind: 'node' | 'control-plane', { steps = [] }: Focus): boolean =>
  steps.length > 0 && steps.every((step) => step.kind === kind);

/** Each step in flight has asked IBM for a worker, and the Nodes will show when that is there. */
const awaitsWorkers = ({ steps = [], sentAt }: Focus): boolean =>
  sentAt !== undefined &&
  steps.every(({ kind, action }) => (kind === 'node' ? !action.endsWith('spare') : action === 'grow'));

/** Holds one read of IBM's records, and the state of the Nodes at that time. */
export interface CacheEntry {
  records: Records;
  readAt: number;
  /** This is the time of the last read that was not partial. */
  wholeReadAt: number;
  boots: string[];
  nodeCount: number;
  nodesChangedAt: number;
}

/** Caches IBM's records of one cluster. A change in the cluster's Nodes is the sign to read them again. */
export class RecordCache {
  private boots: Set<string>;
  private nodeCount: number;
  private nodesChangedAt: number;
  /** A Node has become Ready since IBM was asked. */
  private hasNewlyReadyNode = false;

  constructor(readonly entry: CacheEntry) {
    this.boots = new Set(entry.boots);
    this.nodeCount = entry.nodeCount;
    this.nodesChangedAt = entry.nodesChangedAt;
  }

  static after(last: RecordCache | undefined, records: Records, nodes: KubeNode[], now: number): RecordCache {
    last?.trackNodes(nodes, now);
    return new RecordCache({
      records,
      readAt: now,
      wholeReadAt: records.pools === last?.records.pools ? last.entry.wholeReadAt : now,
      boots: bootsOf(nodes),
      nodeCount: nodes.length,
      nodesChangedAt: last?.nodesChangedAt ?? now,
    });
  }

  get records(): Records {
    return this.entry.records;
  }

  get readAt(): number {
    return this.entry.readAt;
  }

  /** The records are this new right after the plan that was made at submission. */
  isBrandNew(now: number): boolean {
    return now - this.entry.wholeReadAt < BRAND_NEW_MS;
  }

  /** Decides how much a watch has to read from IBM, given the current Nodes. */
  need(snapshot: IbmSnapshot, nodes: KubeNode[], focus: Focus, tight: boolean, now: number): Need {
    this.trackNodes(nodes, now);
    const wholeAgeMs = now - this.entry.wholeReadAt;
    if (this.hasNewlyReadyNode || (!tight && wholeAgeMs >= (focus.maxAgeMs ?? Infinity) / 2)) return 'everything';
    // While IBM builds a worker, Nodes are expected to go and come. Only one that the records do not know is news.
    const isExpected = awaitsWorkers(focus) && snapshot.workers.filter(({ node }) => node).length === nodes.length;
    const nodesChanged = !tight && !isExpected && this.nodesChangedAt > this.readAt;
    if (!nodesChanged && now - this.readAt < this.gapMs(snapshot, focus, tight, now)) return 'nothing';
    const oneRecordIsEnough = awaitsWorkers(focus) || onlyStepsOf('node', focus) || onlyStepsOf('control-plane', focus);
    return oneRecordIsEnough && focus.sentAt !== undefined && wholeAgeMs < FULL_READ_EVERY_MS
      ? 'partial'
      : 'everything';
  }

  /** During a node's step, the records of the cluster and its pools may be a minute old. A removal changes its pool's. */
  keepsSettings(focus: Focus, now: number): boolean {
    const isRemoving = focus.sentAt !== undefined && !awaitsWorkers(focus);
    return onlyStepsOf('node', focus) && !isRemoving && now - this.entry.wholeReadAt < SETTINGS_LAST_MS;
  }

  private gapMs({ workers, kubernetesProblem }: IbmSnapshot, focus: Focus, tight: boolean, now: number): number {
    const load = tight ? 'tight' : 'normal';
    const confirmed = workers.filter(
      ({ node, phase, health }) =>
        node &&
        isReady(node) &&
        (phase === 'leaving' || (phase === 'deployed' && (isHealthy(health) || health === 'warning'))),
    );
    const isDraining = onlyStepsOf('node', focus) && focus.sentAt === undefined;
    if ((isDraining || awaitsWorkers(focus)) && !kubernetesProblem) {
      // A Node that is about to be reimaged stays Ready for a while after the write, and there is nothing to confirm then.
      const hasChanged = this.nodesChangedAt > (focus.sentAt ?? 0);
      if (hasChanged && confirmed.length < this.boots.size) return GAPS.confirming[load](now - this.nodesChangedAt);
      if (isDraining) return GAPS.idle[load]();
      const isFirstRead = this.readAt <= (focus.sentAt ?? 0);
      const isDeleting = isFirstRead && focus.steps?.every(({ action }) => action === 'replace');
      return GAPS[isDeleting ? 'deleting' : 'building'][load]();
    }
    const isSettling = focus.sentAt !== undefined && !kubernetesProblem && !onlyStepsOf('control-plane', focus);
    return GAPS[isSettling ? 'settling' : 'waiting'][load](now - Math.max(focus.sentAt ?? 0, this.nodesChangedAt));
  }

  private trackNodes(nodes: KubeNode[], now: number): void {
    const boots = bootsOf(nodes);
    const gained = boots.some((boot) => !this.boots.has(boot));
    if (gained || boots.length !== this.boots.size || nodes.length !== this.nodeCount) this.nodesChangedAt = now;
    this.boots = new Set(boots);
    this.nodeCount = nodes.length;
    this.hasNewlyReadyNode ||= gained;
  }
}
