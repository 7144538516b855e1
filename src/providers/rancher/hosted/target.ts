import type { Problem } from '../../../contract/problem.js';
import type { Hold, NodeId } from '../../port/index.js';
import type { HostedNotes } from './stored.js';
import type { HostedWrite } from './writes.js';

/** The control plane or one group, compared with the value that a step is to give it. */
export interface UpdateTarget {
  /** The name in messages, such as "the control plane" or "node group web". */
  name: string;
  group?: string;
  to: string;
  /** The value in Rancher's config, or undefined where it is null. */
  wanted: string | undefined;
  /** The config asks for the target. */
  requested: boolean;
  /** The value that the cloud showed at the last refresh. */
  actual: string;
  /** The cloud shows the target. */
  arrived: boolean;
  /** The cloud has visibly started on it. */
  begun: boolean;
  /** What the cluster itself still lacks, as a sentence. */
  unproved: string | undefined;
  /** The cluster itself, and not merely the lack of Nodes, shows the target. */
  seen: boolean;
  proved: NodeId[];
  result: string;
  /** Why the change must not be written, even after a refresh. */
  obstacle: Problem | undefined;
  /** Why waiting for the proof is of no use, once the cloud is idle and shows the target. */
  disproof: Problem | undefined;
  /** On Rancher's template, taking a change back in mid-roll can delete the template version in use. */
  fragile: boolean;
  /** This hold is placed when Drover fills a field that was null. */
  hold: Hold;
  isNull: boolean;
  write: HostedWrite;
  /** This write sets the field back to what the cloud has. */
  withdrawal: HostedWrite;
  /** These are recorded with the write. */
  notes?: HostedNotes;
}
