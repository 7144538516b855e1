import { parseTaint } from '../../../../../contract/node-changes.js';
import type { Machine, Rke2Snapshot } from '../../snapshot.js';
import { startedWith } from '../nodes.js';
import type { Marks } from './marks.js';

/** The labels and taints that the node's service was last started with. Undefined while that is not known. */
export function marksAtStart(snapshot: Rke2Snapshot, machine: Machine): Marks | undefined {
  const labels = startedWith(snapshot, machine, 'node-label');
  return (
    labels && {
      labels: Object.fromEntries(labels.map((pair) => pair.split('=') as [string, string])),
      taints: startedWith(snapshot, machine, 'node-taint')?.map(parseTaint),
    }
  );
}
