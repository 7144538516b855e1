/** What code outside providers/ may know about a kind of change on a kind of cluster, without asking the provider. */
export interface Traits {
  /** Cautious guesses for a cluster with no history. docs/concepts/calendar.md lists them. */
  typicalMinutes: { controlPlane: number; node: number };
  /** `surge`: the new node is there before the old one goes. `delete-first`: the pool runs one short. */
  capacity: 'surge' | 'delete-first' | 'in-place';
  /** Machines are replaced or reimaged, so whatever is on their disks is lost. */
  erasesDisks: boolean;
  /** `optional`: pods outlive the change, so `rollout.drain: none` is allowed. `cloud`: Drover does not drain. */
  drain: 'required' | 'optional' | 'cloud';
  /** Several nodes may be out at once, up to `rollout.maxUnavailable`. */
  parallel: boolean;
  /** The provider installs its newest patch, whichever one was planned or tested. */
  installsNewestPatch?: boolean;
  /** How many minors one upgrade can go through, where that is limited. */
  minorsAtOnce?: number;
  takesLaunchTemplate?: boolean;
  /** Neither `pools` nor `scope` can narrow the change. */
  clusterWide?: boolean;
  /** What its holds mean for the cluster while they stand, as the end of a sentence. */
  holdsMean?: string;
  /** What to do about an autoscaled pool, where the provider has advice of its own. */
  autoscalerHint?: string;
  /**
   * Gives the pin that makes a campaign's clusters install the same release: this plan's, overruled by the one that was
   * shared before it. Undefined if this plan has nothing to share.
   */
  sharePin?(pinned: unknown, shared: unknown): unknown;
}
