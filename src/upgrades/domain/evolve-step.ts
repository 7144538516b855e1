import type { Stamped } from '../../platform/store/stream-repository.js';
import { mayHaveLanded } from '../../providers/port/index.js';
import type { UpgradeEvent } from './events.js';
import { type ActiveStep, type SentRecord, slotOf } from './state.js';

/** What an event does to the step in flight that it names. */
export function evolveStep(active: ActiveStep, event: Stamped<UpgradeEvent>): ActiveStep {
  const { at } = event;
  switch (event.type) {
    case 'GatePassed':
      return { ...active, gated: true };
    case 'DrainStarted': {
      const { node, residents, cordonedByOthers } = event.data;
      // The event is repeated when another cordon-tolerating pod is found. That does not renew the deadline.
      const since = active.drain?.node === node && !active.drain.done ? active.drain.since : at;
      return {
        ...active,
        drain: { node, since, done: false, residents },
        cordonedByOthers: active.cordonedByOthers ?? cordonedByOthers,
      };
    }
    case 'NodeDrained':
    case 'DrainWaived':
      return {
        ...active,
        drain: { ...active.drain, node: event.data.node, since: active.drain?.since ?? at, done: true },
        drainedAt: at,
        clockFrom: at,
      };
    case 'WriteRecorded': {
      const { request, notAfter, slot } = event.data;
      const sent: SentRecord = {
        ...request,
        slot,
        at,
        notAfter: Date.parse(notAfter),
        outcome: 'pending',
        retried: false,
      };
      const first =
        request.effect !== 'harmless' && !active.sent.some((one) => one.effect !== 'harmless' && !one.retried);
      return {
        ...active,
        sent: [...active.sent, sent],
        clockFrom: first || active.heldBack === 'now' ? at : active.clockFrom,
        heldBack: active.heldBack && 'earlier',
      };
    }
    case 'StepHeldBack':
      return { ...active, heldBack: 'now' };
    case 'StepResumed':
      return { ...active, heldBack: 'earlier', clockFrom: at };
    case 'WriteSettled': {
      const { index, notAfter, outcome } = event.data;
      // A step that was started again reuses the indexes, so the write's deadline has to match too.
      const settle = (sent: SentRecord, position: number): SentRecord =>
        position === index && sent.notAfter === Date.parse(notAfter)
          ? { ...sent, outcome: outcome.is, settled: { at, outcome } }
          : sent;
      return { ...active, sent: active.sent.map(settle) };
    }
    case 'ReplacementSeen':
      return { ...active, successor: event.data.node };
    case 'StepNoted':
      return { ...active, notes: { ...active.notes, ...event.data.notes } };
    case 'StepProved': {
      const { nodes, result, successorName, tookInstead, interrupted } = event.data;
      return { ...active, proved: nodes, result, successorName, tookInstead, interrupted, provedAt: at, soakFrom: at };
    }
    case 'SilenceRequested':
      return { ...active, silenced: event.data.nodes };
    case 'SoakBroken':
      return { ...active, soakFrom: undefined, soakGraceMs: event.data.graceMs ?? active.soakGraceMs };
    case 'SoakResumed':
      return { ...active, soakFrom: at };
    case 'StepFailed': {
      // A node that was never disrupted goes back into service, and a retry drains it anew.
      const disrupted = slotOf(active) !== undefined || active.sent.some((one) => one.slot && mayHaveLanded(one));
      return {
        ...active,
        failure: event.data.problem,
        drain: disrupted ? active.drain : undefined,
        soakFrom: undefined,
      };
    }
    default:
      return active;
  }
}
