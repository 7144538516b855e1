import type { ClusterRef } from '../../../contract/cluster.js';
import { formatDuration } from '../../../contract/duration.js';
import { rolloutOf } from '../../../contract/rollout.js';
import { type Clock, iso } from '../../../platform/clock.js';
import { matchesCluster } from '../../../platform/patterns.js';
import type { Transport } from '../../../platform/transport.js';
import type { NodeView, Step } from '../../../providers/port/index.js';
import { waitFor } from '../../engine/decision-builder.js';
import type { Moment, Verdict } from '../../engine/reconcile-inputs.js';
import type { UpgradeState } from '../../domain/state.js';
import { callHook, type HookAnswer } from './call.js';
import type { Hook } from './hook.js';

const REASON = 'HOOK';

function questionOf(moment: Moment, state: UpgradeState, step: Step, nodes: NodeView[], now: number): object {
  const { change, ticket = null, reason = null } = state.intent;
  return {
    type: moment,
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

/** Since when this moment's hooks have been asked. It follows from the events, so a restart does not renew it. */
function askedSince(moment: Moment, state: UpgradeState, step: Step, now: number): number {
  const active = state.active.find((one) => one.step.key === step.key);
  if (moment === 'after-proof' && active)
    return Math.max(active.clockFrom, (active.soakFrom ?? 0) + rolloutOf(state.intent).soakMs);
  return state.timers?.[REASON] ?? now;
}

const saying = (lead: string, { message }: HookAnswer): string => (message ? `${lead}: ${message}.` : `${lead}.`);

/** The user's own checks, asked in the order of the config file. The first that does not say go decides. */
export class Hooks {
  constructor(
    private readonly hooks: Hook[],
    private readonly transport: Transport,
    private readonly clock: Clock,
  ) {}

  of(cluster: ClusterRef): Hook[] {
    return this.hooks.filter(({ clusters }) => matchesCluster(clusters, cluster));
  }

  async check(moment: Moment, state: UpgradeState, step: Step, nodes: NodeView[]): Promise<Verdict> {
    for (const hook of this.of(state.cluster).filter(({ when }) => when.includes(moment))) {
      const now = this.clock.now();
      const answer = await callHook(hook, questionOf(moment, state, step, nodes, now), this.transport, now);
      if (answer.verdict !== 'go') return this.objection(hook, answer, moment, state, step);
    }
    return { is: 'go' };
  }

  private objection(hook: Hook, answer: HookAnswer, moment: Moment, state: UpgradeState, step: Step): Verdict {
    const did = answer.verdict === 'down' ? 'gave no usable answer' : `said ${answer.verdict}`;
    const lead = `Hook ${hook.name} ${did} ${moment === 'before-drain' ? 'before the drain' : 'after the proof'} of ${step.name}`;
    const message = saying(lead, answer);
    const hint = 'Mend what the hook checks, or the hook itself. A retry asks it again.';
    if (answer.verdict === 'fail') return { is: 'fail', problem: { code: 'HOOK_FAILED', message, hint } };
    const now = this.clock.now();
    const deadline = askedSince(moment, state, step, now) + hook.deadlineMs;
    if (now >= deadline) {
      const late = `${message} Its deadline of ${formatDuration(hook.deadlineMs)} has passed.`;
      return { is: 'fail', problem: { code: 'HOOK_TIMEOUT', message: late, hint } };
    }
    // Each change of the message is an event, so the first words of a wait stand.
    const known = state.waiting?.message;
    const goesOn = known !== undefined && (known.startsWith(`${lead}:`) || known === `${lead}.`);
    return { is: 'wait', wait: waitFor(REASON, goesOn ? known : message), deadline };
  }
}
