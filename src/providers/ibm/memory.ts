import { isReady, type KubeNode } from '../../kubernetes/objects.js';
import type { Focus } from '../port.js';
import type { Reading, Records } from './reading.js';

/** When the budget is tight, a node that fails to build is noticed this late at worst. One that succeeds is noticed at once. */
const OLDEST_WHILE_BUILDING_MS = 8 * 60_000;
const OLDEST_WHEN_TIGHT_MS = 2 * 60_000;
const OLDEST_MS = 30_000;
const SETTINGS_LAST_MS = 60_000;

const bootsOf = (nodes: KubeNode[]): string[] =>
  nodes
    .filter(isReady)
    .map(({ metadata, status }) => `${metadata.uid} ${status?.nodeInfo?.bootID} ${status?.nodeInfo?.kubeletVersion}`);

const onlyNodeSteps = ({ steps = [] }: Focus): boolean =>
  steps.length > 0 && steps.every(({ kind }) => kind === 'node');

/** IBM's last records of one cluster, and when to ask again. The cluster's own Nodes say when IBM may have news. */
export class Memory {
  private boots = new Set<string>();
  private nodeCount = 0;
  /** A Node has become Ready since IBM was last asked. */
  private hasNews = false;
  /** When the Nodes last changed, or we sent a write. */
  private stirredAt: number;
  private settingsReadAt: number;
  private readAt: number;

  constructor(
    public records: Records,
    now: number,
  ) {
    this.stirredAt = this.settingsReadAt = this.readAt = now;
  }

  keep(records: Records, nodes: KubeNode[], now: number): void {
    if (records.pools !== this.records.pools) this.settingsReadAt = now;
    this.records = records;
    this.readAt = now;
    this.notice(nodes, now);
    this.hasNews = false;
  }

  stir(now: number): void {
    this.stirredAt = now;
  }

  /** Whether these records will do for watching, given the Nodes as they are now. */
  willDo(reading: Reading, nodes: KubeNode[], focus: Focus, tight: boolean, now: number): boolean {
    this.notice(nodes, now);
    if (this.hasNews) return false;
    const [ageMs, calmMs] = [now - this.readAt, now - this.stirredAt];
    const confirmed = reading.workers.filter(
      ({ node, phase, health }) =>
        node &&
        isReady(node) &&
        (phase === 'leaving' || (phase === 'deployed' && ['normal', 'warning'].includes(health))),
    );
    // A Ready Node that IBM has not confirmed yet is about to be proved.
    const isClose = confirmed.length < this.boots.size;
    if (!tight)
      return ageMs < Math.min(OLDEST_MS, (focus.maxAgeMs ?? Infinity) / 2, Math.max(200, calmMs / (isClose ? 10 : 4)));
    if (isClose) return ageMs < Math.min(OLDEST_WHEN_TIGHT_MS, Math.max(1000, calmMs / 2));
    const nodesWillTell = onlyNodeSteps(focus) && !reading.kubernetesProblem;
    return (
      ageMs < (nodesWillTell ? OLDEST_WHILE_BUILDING_MS : Math.min(OLDEST_WHEN_TIGHT_MS, Math.max(1000, calmMs / 2)))
    );
  }

  /** In the midst of a node's step, the records of the cluster and its pools may be a minute old. */
  keepsSettings(focus: Focus, now: number): boolean {
    return onlyNodeSteps(focus) && now - this.settingsReadAt < SETTINGS_LAST_MS;
  }

  private notice(nodes: KubeNode[], now: number): void {
    const boots = bootsOf(nodes);
    const gained = boots.some((boot) => !this.boots.has(boot));
    if (gained || boots.length !== this.boots.size || nodes.length !== this.nodeCount) this.stirredAt = now;
    this.boots = new Set(boots);
    this.nodeCount = nodes.length;
    this.hasNews ||= gained;
  }
}
