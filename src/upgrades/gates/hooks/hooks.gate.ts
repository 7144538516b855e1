import type { ClusterRef } from '../../../contract/cluster.js';
import { formatDuration } from '../../../contract/duration.js';
import { iso } from '../../../platform/clock.js';
import { matchesCluster } from '../../../platform/patterns.js';
import type { Transport } from '../../../platform/transport.js';
import type { NodeView, Step } from '../../../providers/port/index.js';
import { hookTimerOf } from '../../domain/timers.js';
import { takesNodes, type UpgradeState } from '../../domain/state.js';
import { fail, type Gate, type GateInputs, type GateResult, nodesOfStep, PASS, waitFor } from '../gate.js';
import { callHook, type HookAnswer } from './call.js';
import type { Hook } from './hook.js';

function questionOf(type: string, state: UpgradeState, step: Step, nodes: NodeView[], now: number): object {
  const { change, ticket = null, reason = null } = state.intent;
  return {
    type,
    timestamp: iso(now),
    data: {
      upgrade: { id: state.id, change, ticket, reason },
      cluster: state.cluster,
      step: { kind: step.kind, name: step.name, pool: step.pool ?? null, from: step.from, to: step.to },
      nodes: nodes.map(({ id, name, pool, zone, kube }) => ({
        id,
        name,
        pool,
        zone,
        kubernetesName: kube?.metadata.name ?? null,
      })),
    },
  };
}

/** A step that is in no plan, such as a clean-up, is named after its task and not after the node that it takes. */
function whenOf({ moment }: GateInputs, step: Step, [node]: NodeView[]): string {
  const subject = takesNodes(step) ? step.name : (node?.name ?? 'a node');
  return `${moment === 'after-proof' ? 'after the update' : 'before the drain'} of ${subject}`;
}

function objection(hook: Hook, answer: HookAnswer, inputs: GateInputs, step: Step, when: string): GateResult {
  const did = answer.verdict === 'down' ? 'gave no usable answer' : `said ${answer.verdict}`;
  const lead = `Hook ${hook.name} ${did} ${when}`;
  const message = answer.message ? `${lead}: ${answer.message}.` : `${lead}.`;
  const hint = 'Fix what the hook checks, or the hook itself. A retry asks it again.';
  if (answer.verdict === 'fail') return fail('HOOK_FAILED', message, hint);
  // Each change of the message is an event, so the hook's first message stands for the whole wait.
  const known = inputs.state.waiting?.message;
  const goesOn = known !== undefined && (known.startsWith(`${lead}:`) || known === `${lead}.`);
  const late = `${message} Its deadline of ${formatDuration(hook.deadlineMs)} has passed.`;
  // Several steps can wait after their proofs, and each has the whole deadline.
  const timer = inputs.moment === 'after-proof' ? hookTimerOf(step) : undefined;
  return {
    is: 'wait',
    wait: waitFor('HOOK', goesOn ? known : message),
    pace: 'later',
    deadline: { ms: hook.deadlineMs, timer, then: fail('HOOK_TIMEOUT', late, hint) },
  };
}

/** Asks the user's own HTTP checks, in the order of the config file. The first that does not say go decides. */
export class HooksGate implements Gate {
  readonly name = 'HOOK';
  readonly at = ['before-step', 'after-proof'] as const;
  readonly askOnce = true;

  constructor(
    readonly hooks: Hook[],
    private readonly transport: Transport,
  ) {}

  hooksOf(cluster: ClusterRef): Hook[] {
    return this.hooks.filter(({ clusters }) => matchesCluster(clusters, cluster));
  }

  async check(inputs: GateInputs): Promise<GateResult> {
    const { moment, state, step, own, read } = inputs;
    if (!step || (!takesNodes(step) && own.length === 0)) return PASS;
    const type = moment === 'after-proof' ? moment : 'before-drain';
    for (const hook of this.hooksOf(state.cluster).filter((one) => one.when.includes(type))) {
      const now = read.now();
      const nodes = await nodesOfStep(inputs);
      const call = callHook(hook, questionOf(type, state, step, nodes, now), this.transport, now);
      const when = whenOf(inputs, step, nodes);
      const unanswered = waitFor('HOOK', `Hook ${hook.name} has not answered yet ${when}.`);
      // The wait of another step in flight would take turns with this one, and each turn is an event.
      const isAlone = state.active.every((one) => one.step.key === step.key);
      const answer = await (isAlone && read.awaitShowing ? read.awaitShowing(unanswered, call) : call);
      if (answer.verdict !== 'go') return objection(hook, answer, inputs, step, when);
    }
    return PASS;
  }
}
