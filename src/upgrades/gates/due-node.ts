import type { NodeId } from '../../providers/port/index.js';
import type { GateInputs } from './gate.js';

/** Whether this step takes the node, or takes none itself and leads up to a step that does. */
export const isDue = ({ state, step, own }: GateInputs, id: NodeId): boolean =>
  step?.kind === 'node' ? id === own[0] : step?.kind !== 'group' && state.remaining.some(({ node }) => node === id);
