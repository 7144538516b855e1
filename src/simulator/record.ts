export interface Write {
  at: number;
  cluster: string;
  /** Such as `replaceWorker`, `cordon` or `evict`. */
  call: string;
  target: string;
}

export interface Disruption {
  at: number;
  cluster: string;
  node: string;
  /** When a client cordoned it, if one did. */
  cordonedAt: number | undefined;
  /** Pods that still ran on it, other than DaemonSet and static ones. */
  podsLeft: number;
  othersOut: number;
  /** It had no Node, or one that was not Ready, so the cluster lost nothing. */
  wasDown: boolean;
}

/** The judge: what really happened, whatever the client says about itself. */
export class Record {
  readonly writes: Write[] = [];
  readonly disruptions: Disruption[] = [];
  /** The most nodes that were ever out at once, by cluster. */
  readonly peakOut = new Map<string, number>();
  /** Harm that no client should cause, in words. */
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
