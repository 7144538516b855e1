import { parseTaint } from '../../../../contract/node-changes.js';
import type { Machine, Reading } from '../../reading.js';
import { startedWith } from '../nodes.js';
import type { Marks } from './marks.js';

/** The labels and taints that the node's service was last started with. Undefined while that is not known. */
export function marksAtStart(reading: Reading, machine: Machine): Marks | undefined {
  const labels = startedWith(reading, machine, 'node-label');
  return (
    labels && {
      labels: Object.fromEntries(labels.map((pair) => pair.split('=') as [string, string])),
      taints: startedWith(reading, machine, 'node-taint')?.map(parseTaint),
    }
  );
}
