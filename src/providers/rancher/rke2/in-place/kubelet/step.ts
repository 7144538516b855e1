import { fail } from '../../../../kit/moves.js';
import type { MoveOf, StepInputs } from '../../../../kit/strategy.js';
import type { Hold, Restore, Step } from '../../../../port/index.js';
import type { Machine } from '../../snapshot.js';
import { type ApiWrite, mergePatch } from '../../../client/writes.js';
import { sameList, showList } from '../flags.js';
import { watchKubelet } from '../kubelet-start.js';
import {
  cordonAgain,
  hasCommitted,
  type InPlaceMove,
  isCordonedByHand,
  isReconciled,
  namesOf,
  nodeGone,
  patchSpec,
  planFailure,
  unready,
  wait,
  write,
} from '../nodes.js';
import { appendEntry, operationsFor } from './edits.js';
import { effective, labelsOf, STAGE_LABEL, stageOf } from './lists.js';
import { type KubeletTypes, STAGES_HOLD, type WayBack } from './stored.js';
import { Target } from './target.js';

type Inputs = StepInputs<KubeletTypes>;
type KubeletMove = MoveOf<KubeletTypes>;

/** A node that showed its flags beforehand cannot prove its restart, so Rancher gets this long to begin it. */
const RESTART_BEGINS_WITHIN_MS = 30_000;

export function stagesHold({ snapshot }: Target, back?: WayBack): Hold {
  const entries = snapshot.cluster.spec.rkeConfig?.machineSelectorConfig;
  const data: KubeletTypes['held'] = entries?.length === 0 ? { bare: [] } : entries === null ? { bare: null } : {};
  return {
    id: STAGES_HOLD,
    description: `Machines with the label ${STAGE_LABEL} get their kubelet flags from entries that Drover added to machineSelectorConfig.`,
    brake: true,
    data: { ...data, ...(back && { back }) },
  };
}

export const stageLabel = ({ path }: Machine, stage: string | undefined): ApiWrite =>
  mergePatch(path, { metadata: { labels: { [STAGE_LABEL]: stage ?? null } } });

const unlabel = (machine: Machine): InPlaceMove =>
  write(`unlabel ${machine.id}`, `remove Drover's label from Machine ${machine.id}`, stageLabel(machine, undefined));

export const PASSING_ON = 'Waiting for Rancher to pass the kubelet-arg lists on to its planner.';

/** Gives undefined once the entry is there. An entry of Drover's restarts nothing until a Machine has its label. */
export function addStage(target: Target, stage: string, list: string[]): InPlaceMove | undefined {
  const { snapshot, current } = target;
  if (current.entries.some((entry) => stageOf(entry) === stage)) return undefined;
  const leftover = target.labelled().find((other) => labelsOf(other)[STAGE_LABEL] === stage);
  if (leftover) return unlabel(leftover);
  const entry = appendEntry(snapshot.cluster.spec.rkeConfig ?? {}, { matchLabels: { [STAGE_LABEL]: stage } }, list);
  return write(`entry ${stage}`, `add a selector entry with ${showList(list)}`, patchSpec(snapshot, [entry]));
}

function give(target: Target, machine: Machine): InPlaceMove {
  const { current } = target;
  const [stage, wanted] = [target.stageFor(machine), target.wanted(machine)];
  const adding = stage === undefined ? undefined : addStage(target, stage, wanted);
  if (adding) return adding;
  if (stage !== undefined && !sameList(effective(current, { ...labelsOf(machine), [STAGE_LABEL]: stage }), wanted)) {
    const message = `Someone has edited machineSelectorConfig, and Drover's entry would no longer give ${machine.name} its flags.`;
    return fail(
      'CHANGE_UNDONE',
      message,
      `Move the entries that select ${STAGE_LABEL} back to the end of the list, then retry.`,
    );
  }
  if (!target.isPassedOn()) return wait(PASSING_ON);
  const summary = `restart ${machine.name} with ${showList(wanted)} in place of ${showList(target.configured(machine))}`;
  return write(`label ${stage ?? 'none'}`, summary, stageLabel(machine, stage), { disrupts: machine.id });
}

function prove(target: Target, machine: Machine, step: Step<string[]>, { notes, sent, now }: Inputs): InPlaceMove {
  const { snapshot } = target;
  const why =
    unready(snapshot, machine) ??
    (target.shows(machine, step.data ?? [])
      ? undefined
      : `it still runs with ${showList(target.running(machine) ?? [])}`);
  // A failure from before this step's write is the one that it mends.
  const failure = notes.failedBefore ? undefined : planFailure(machine);
  if (why)
    return failure ?? wait(`Waiting for ${machine.name} to run with ${step.to} in place of ${step.from}: ${why}.`);
  const labelledAt = sent.findLast(hasCommitted)?.at ?? 0;
  const tooSoon = notes.showedBefore && now < labelledAt + RESTART_BEGINS_WITHIN_MS;
  // RKE2 lives on while its kubelet fails, so for a while a Node can show a fatal flag and still read Ready.
  if (tooSoon || !isReconciled(machine)) return wait(`Waiting for Rancher to finish with ${machine.name}.`);
  return (notes.cordonedByHand ? cordonAgain(snapshot, machine) : undefined) ?? { do: 'done', proved: [machine.id] };
}

export function nextForNode(step: Step<string[]>, context: Inputs): KubeletMove {
  const { goal, snapshot, sent } = context;
  const target = new Target(goal, snapshot);
  const machine = snapshot.machines.find(({ id, deleting }) => id === step.node && !deleting);
  if (!machine) return nodeGone(step, sent.some(hasCommitted));
  if (!target.differs(machine)) return watchKubelet(prove(target, machine, step, context), machine, step, context);
  if (!machine.node && snapshot.kubernetesProblem) return wait("Waiting for the cluster's Kubernetes API.");
  // Only what is true is noted, so that a later reconcile cannot clear it.
  const notes = {
    cordonedByHand: (isCordonedByHand(machine) && !unready(snapshot, machine)) || undefined,
    failedBefore: planFailure(machine) !== undefined || undefined,
    showedBefore: target.shows(machine, step.data ?? []) || undefined,
  };
  return { ...give(target, machine), places: [stagesHold(target)], notes };
}

/** One patch moves the lists to the user's entries and drops Drover's, so no node's list changes and none restarts. */
export function restoreLists(reason: Restore['reason'], { goal, snapshot, held }: Inputs): InPlaceMove {
  if (!held) return { do: 'done', proved: [] };
  // Lists that were written for new machines have to go back, or the old ones would restart with them.
  const takeBack = reason === 'untouched' ? held.back?.takeBack : undefined;
  const target = new Target(takeBack ? { ...goal, pinned: { takeBack } } : goal, snapshot);
  const late = reason === 'complete' || takeBack ? target.differing() : [];
  if (late.length > 0) {
    const message = `${namesOf(late)} joined or changed after the last step, and would restart without a drain.`;
    return fail(
      'NODES_LEFT',
      message,
      'Abort, and submit the intent again. The new upgrade takes over, and does only what is left.',
    );
  }
  const edits = reason === 'untouched' && !takeBack ? [] : target.edits;
  const operations = operationsFor(snapshot.cluster.spec.rkeConfig ?? {}, edits, held.bare);
  if (operations.length > 0) {
    const summary = `${edits.length > 0 ? "write the cluster's kubelet-arg lists, and " : ''}remove Drover's selector entries`;
    return write('lists', summary, patchSpec(snapshot, operations));
  }
  if (!target.isPassedOn()) return wait(PASSING_ON);
  const [labelled] = target.labelled();
  return labelled ? unlabel(labelled) : { do: 'done', proved: [], lifted: [STAGES_HOLD] };
}
