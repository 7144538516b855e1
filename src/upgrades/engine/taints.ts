import { KubernetesError } from '../../kubernetes/client.js';
import { hasOutdatedTaint } from '../../kubernetes/outdated-taint.js';
import { type ClusterView, type NodeId, ProviderError } from '../../providers/port/index.js';
import { isResting, liveSteps, nodesOf, type UpgradeState } from '../domain/state.js';
import type { DecisionBuilder } from './decision-builder.js';

const MOST_NODES_PER_RECONCILE = 100;

/** These waits are for a person, the calendar or a long job. Any other is long once it has lasted `LONG_WAIT_MS`. */
const LONG_WAITS = ['PAUSED', 'APPROVAL', 'WINDOW', 'FREEZE', 'DO_NOT_DISRUPT'];
const LONG_WAIT_MS = 60 * 60_000;

/** The nodes whose turn is to come, in order. Those after the next control-plane step belong to another round. */
function stillToRoll({ remaining }: UpgradeState): NodeId[] {
  const end = remaining.findIndex(({ kind }) => kind === 'control-plane');
  return remaining
    .slice(0, end < 0 ? undefined : end)
    .flatMap(({ kind, node }) => (kind === 'node' ? (node ?? []) : []));
}

/** With no step in flight, the upgrade is about to pause, halt or end, or its round of nodes is over. */
function isStopping(state: UpgradeState): boolean {
  if (liveSteps(state).length > 0) return false;
  return Boolean(state.abort ?? state.failure ?? state.pause) || stillToRoll(state).length === 0;
}

const isDraining = (state: UpgradeState): boolean => liveSteps(state).some(({ drain }) => drain && !drain.done);

function waitsForLong(decision: DecisionBuilder): boolean {
  const reason = decision.waitReason;
  if (!reason || isDraining(decision.state)) return false;
  return LONG_WAITS.includes(reason) || decision.now - decision.waitingSince(reason) >= LONG_WAIT_MS;
}

const taintedIn = ({ nodes }: ClusterView): ClusterView['nodes'] =>
  nodes.filter(({ kube }) => kube && hasOutdatedTaint(kube));

/** The nodes whose taint has to come off before the upgrade pauses, halts or ends. */
export async function taintsBeforeRest(decision: DecisionBuilder): Promise<string[]> {
  if (!decision.state.taints || !isStopping(decision.state)) return [];
  const { view } = await decision.inputs.cluster();
  if (view.kubernetesProblem) return [];
  const names = taintedIn(view).map(({ name }) => name);
  if (names.length === 0) decision.record('TaintsLifted', {});
  return names;
}

/** Taints the nodes in `wanted` and clears the others, a batch at a time. */
function converge(decision: DecisionBuilder, view: ClusterView, wanted: NodeId[], leftAlone: NodeId[]): void {
  const due = new Set(wanted);
  const free = new Map(
    view.nodes.flatMap(({ id, kube }) =>
      kube && !leftAlone.includes(id) && !decision.patchesNode(kube) ? [[id, kube] as const] : [],
    ),
  );
  const lifts = [...free].flatMap(([id, node]) => (!due.has(id) && hasOutdatedTaint(node) ? node : []));
  const places = [...due].flatMap((id) => free.get(id) ?? []).filter((node) => !hasOutdatedTaint(node));
  const changes = [
    ...lifts.map((node) => ({ node, outdated: false })),
    ...places.map((node) => ({ node, outdated: true })),
  ].slice(0, MOST_NODES_PER_RECONCILE);
  if (places.length > 0 && decision.state.taints !== 'own') decision.record('TaintsPlaced', {});
  // The taints go ahead of the evictions, whose replacements they are meant to steer.
  if (changes.length > 0) decision.actFirst({ do: 'taint', changes });
}

async function liftAll(decision: DecisionBuilder): Promise<void> {
  const { state, inputs, now } = decision;
  // A later upgrade that took the cluster has taken the taints with it.
  if (state.ended && (await inputs.lockHolder())?.id !== state.id) return;
  const { view } = await inputs.cluster();
  if (!view.kubernetesProblem && taintedIn(view).length === 0) return decision.record('TaintsLifted', {});
  converge(decision, view, [], []);
  decision.poll('rarely', decision.hasRecorded ? now : (state.ended?.at ?? state.waiting?.since ?? state.submittedAt));
}

/**
 * Keeps the taint on the nodes that are still to be rolled, from the first drain for as long as the roll moves. It runs
 * last in a reconcile, since it depends on what the upgrade has come to wait for.
 */
export async function tendTaints(decision: DecisionBuilder): Promise<void> {
  const { state, inputs } = decision;
  const isRolling = !isResting(state) && !isStopping(state) && !waitsForLong(decision);
  try {
    if (isRolling && (state.taints === 'own' || isDraining(state))) {
      // A step in flight may patch its own node, and the cordon takes the taint off anyway.
      const inFlight = liveSteps(state).flatMap((active) => (active.proved ? [] : nodesOf(active)));
      converge(decision, (await inputs.cluster()).view, stillToRoll(state), inFlight);
    } else if (state.taints) await liftAll(decision);
  } catch (error) {
    // A taint is only a preference, so an outage here neither halts the upgrade nor replaces its wait.
    if (!(error instanceof ProviderError || error instanceof KubernetesError)) throw error;
    decision.poll('rarely', state.submittedAt);
  }
}
