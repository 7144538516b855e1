export interface Write {
  at: number;
  cluster: string;
  /** Examples are `replaceWorker`, `cordon` and `evict`. */
  call: string;
  target: string;
}

interface Disruption {
  at: number;
  cluster: string;
  node: string;
  /** This is set only if a client cordoned the node. */
  cordonedAt: number | undefined;
  cordonedWhileDown?: boolean;
  /** DaemonSet and static pods do not count. */
  podsLeft: number;
  othersOut: number;
  /** It had no Node, or one that was not Ready, so the cluster lost nothing. */
  wasDown: boolean;
  /** It was down when its restart became final, and restarted as soon as it came back. */
  orderedWhileDown?: boolean;
}

/** A time in which a workload of two or more replicas had no Ready pod. */
export interface Outage {
  cluster: string;
  workload: string;
  from: number;
  /** This is unset while it lasts. */
  to?: number;
  /** `eviction` means that a client evicted its last Ready pod. */
  cause: 'eviction' | 'other';
}

/** A client's eviction of a Ready pod. */
export interface Move {
  cluster: string;
  workload: string;
  node: string | undefined;
  at: number;
  /** When the workload had as many Ready pods as before, or as it wanted. */
  recoveredAt?: number;
}

/** Records what really happened, so that tests need not believe what the client says about itself. */
export class Record {
  readonly writes: Write[] = [];
  readonly disruptions: Disruption[] = [];
  readonly outages: Outage[] = [];
  readonly moves: Move[] = [];
  /** Maps each cluster to the most nodes that were ever out at once. */
  readonly peakOut = new Map<string, number>();
  /** Maps each `cluster/pool/zone` at IBM to the fewest workers that could ever take pods there. */
  readonly leastSchedulable = new Map<string, number>();
  /** Each entry describes harm that no client should cause. */
  readonly violations: string[] = [];

  calls(call: string, cluster?: string): Write[] {
    return this.writes.filter((write) => write.call === call && (cluster === undefined || write.cluster === cluster));
  }

  get undrained(): Disruption[] {
    return this.disruptions.filter(({ podsLeft }) => podsLeft > 0);
  }

  get disruptedTwice(): string[] {
    const names = this.disruptions.map(({ cluster, node }) => `${cluster}/${node}`);
    return names.filter((name, index) => names.indexOf(name) !== index);
  }
}
