import { formatDuration } from '../../contract/duration.js';
import type { KnownProblem } from '../../contract/problem.js';
import { cleanUpTimeoutMs } from '../../contract/rollout.js';
import type { NodeRef } from '../domain/events.js';
import { type GateInputs, type GateWait, waitFor } from './gate.js';

/** How long an upgrade waits for its cluster to be healthy and in reach. */
export const healthTimeoutMs = ({ state, rollout }: Pick<GateInputs, 'state' | 'rollout'>): number =>
  state.abort ? cleanUpTimeoutMs(rollout) : rollout.nodeTimeoutMs;

/** Waits with the problem's code as the reason, and halts with the problem once it has lasted `ms`. */
export function healthWait({ code, message, hint }: KnownProblem, ms: number, culprits: NodeRef[] = []): GateWait {
  const problem = { code, message: `${message} This has lasted ${formatDuration(ms)}.`, hint };
  return {
    is: 'wait',
    wait: waitFor(code, message),
    pace: 'later',
    deadline: { ms, then: { is: 'fail', problem, culprits } },
  };
}
