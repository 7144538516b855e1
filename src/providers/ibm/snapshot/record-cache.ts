import { isReady, type KubeNode } from '../../../kubernetes/objects.js';
import type { Focus } from '../../port/index.js';
import { isUnobjectionable, type IbmSnapshot, type Records } from './snapshot.js';

const [SECOND, MINUTE] = [1000, 60_000];

/** The gap between two reads: a share of the time already waited, within bounds. */
type Gap = (waitedMs: number) => number;
const growing =
  (share: number, shortestMs: number, longestMs: number): Gap =>
  (waitedMs) =>
    Math.min(longestMs, Math.max(shortestMs, waitedMs * share));

const GAPS = {
  /** A Node is Ready, and IBM has yet to confirm it. */
  confirming: { calm: growing(1 / 10, 200, 30 * SECOND), tight: growing(1 / 2, SECOND, 2 * MINUTE) },
  /** The Nodes will show a success at once, so these reads only find a failure. */
  building: { calm: growing(1 / 2, SECOND, MINUTE), tight: () => 8 * MINUTE },
  /** IBM has no work in hand, as in a drain or a soak. */
  idle: { calm: () => 30 * SECOND, tight: () => 8 * MINUTE },
  /** Only IBM can tell. */
  waiting: { calm: growing(1 / 4, 200, 30 * SECOND), tight: growing(1 / 2, SECOND, 2 * MINUTE) },
} satisfies Record<string, { calm: Gap; tight: Gap }>;

const GLANCES_LAST_MS = 10 * MINUTE;
const SETTINGS_LAST_MS = MINUTE;
const BRAND_NEW_MS = 5 * SECOND;

/** A glance is one request, for the record that a write is about to change. */
export type Need = 'nothing' | 'glance' | 'everything';

const bootsOf = (nodes: KubeNode[]): string[] =>
  nodes
    .filter(isReady)
    .map(({ metadata, status }) => `${metadata.uid} ${status?.nodeInfo?.bootID} ${status?.nodeInfo?.kubeletVersion}`);

export const onlyStepsOf = (kind: 'node' | 'control-plane', { steps = [] }: Focus): boolean =>
  steps.length > 0 && steps.every((step) => step.kind === kind);

/** One read of IBM's records, and what the Nodes were like then. */
export interface CacheEntry {
  records: Records;
  readAt: number;
  /** The last read that was more than a glance. */
  wholeReadAt: number;
  boots: string[];
  nodeCount: number;
  nodesChangedAt: number;
}

/** IBM's last records of one cluster, and when to ask again. The cluster's own Nodes say when IBM may have news. */
export class RecordCache {
  private boots: Set<string>;
  private nodeCount: number;
  private nodesChangedAt: number;
  /** A Node has become Ready since IBM was asked. */
  private hasNews = false;

  constructor(readonly entry: CacheEntry) {
    this.boots = new Set(entry.boots);
    this.nodeCount = entry.nodeCount;
    this.nodesChangedAt = entry.nodesChangedAt;
  }

  static after(last: RecordCache | undefined, records: Records, nodes: KubeNode[], now: number): RecordCache {
    last?.notice(nodes, now);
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

  /** As right after the plan that was made at submission. */
  isBrandNew(now: number): boolean {
    return now - this.entry.wholeReadAt < BRAND_NEW_MS;
  }

  /** What has to be asked of IBM for watching, given the Nodes as they are now. */
  need(snapshot: IbmSnapshot, nodes: KubeNode[], focus: Focus, tight: boolean, now: number): Need {
    this.notice(nodes, now);
    const wholeAgeMs = now - this.entry.wholeReadAt;
    if (this.hasNews || (!tight && wholeAgeMs >= (focus.maxAgeMs ?? Infinity) / 2)) return 'everything';
    const stirred = !tight && this.nodesChangedAt > this.readAt;
    if (!stirred && now - this.readAt < this.gapMs(snapshot, focus, tight, now)) return 'nothing';
    const oneRecordTells = onlyStepsOf('node', focus) || onlyStepsOf('control-plane', focus);
    return oneRecordTells && focus.sentAt !== undefined && wholeAgeMs < GLANCES_LAST_MS ? 'glance' : 'everything';
  }

  /** In the midst of a node's step, the records of the cluster and its pools may be a minute old. */
  keepsSettings(focus: Focus, now: number): boolean {
    return onlyStepsOf('node', focus) && now - this.entry.wholeReadAt < SETTINGS_LAST_MS;
  }

  private gapMs({ workers, kubernetesProblem }: IbmSnapshot, focus: Focus, tight: boolean, now: number): number {
    const mood = tight ? 'tight' : 'calm';
    const confirmed = workers.filter(
      ({ node, phase, health }) =>
        node &&
        isReady(node) &&
        (phase === 'leaving' || (phase === 'deployed' && (isUnobjectionable(health) || health === 'warning'))),
    );
    if (onlyStepsOf('node', focus) && !kubernetesProblem) {
      if (confirmed.length < this.boots.size) return GAPS.confirming[mood](now - this.nodesChangedAt);
      return focus.sentAt === undefined ? GAPS.idle[mood]() : GAPS.building[mood](now - focus.sentAt);
    }
    return GAPS.waiting[mood](now - Math.max(focus.sentAt ?? 0, this.nodesChangedAt));
  }

  private notice(nodes: KubeNode[], now: number): void {
    const boots = bootsOf(nodes);
    const gained = boots.some((boot) => !this.boots.has(boot));
    if (gained || boots.length !== this.boots.size || nodes.length !== this.nodeCount) this.nodesChangedAt = now;
    this.boots = new Set(boots);
    this.nodeCount = nodes.length;
    this.hasNews ||= gained;
  }
}
