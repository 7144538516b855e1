import type { Problem } from '../../../contract/problem.js';
import type { Hold, NodeId } from '../../port/index.js';
import type { HostedWrite } from './writes.js';

/** The control plane or one group, as one reading shows it against a step's target. */
export interface Subject {
  /** Such as "the control plane" or "node group web". */
  name: string;
  group?: string;
  to: string;
  /** The value in Rancher's config, or undefined where it is null. */
  wanted: string | undefined;
  /** The config asks for the target. */
  armed: boolean;
  /** The value that the cloud showed at the last refresh. */
  actual: string;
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
  /** Stands while the field, which was null, is not. */
  hold: Hold;
  isNull: boolean;
  write: HostedWrite;
  /** Sets the field to what the cloud has. */
  withdrawal: HostedWrite;
  /** To be recorded with the write. */
  notes?: Record<string, string>;
}
