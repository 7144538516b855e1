import { blocker, type Finding } from '../../../contract/problem.js';
import type { Goal, Mechanism } from '../../port.js';
import type { Reading } from '../reading.js';

export function imageMechanism(_goal: Goal, { name }: Reading): Mechanism | Finding {
  return blocker('UNSUPPORTED_CHANGE', `Cluster ${name} cannot take this change.`, 'Make it in Rancher.');
}
