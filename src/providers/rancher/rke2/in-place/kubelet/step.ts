import { formatDuration } from '../../../../../contract/duration.js';
import { listSome } from '../../../../../contract/nearest.js';
import { type Hold, mayHaveLanded, type Restore, type Step, type StepContext } from '../../../../port/index.js';
import type { Machine } from '../../snapshot.js';
import { type ApiWrite, mergePatch } from '../../../client/writes.js';
import { sameList, showList } from '../flags.js';
import {
  cordonAgain,
  fail,
  failsKubeletProbe,
  type InPlaceMove,
  isCordonedByHand,
  isReconciled,
  patchSpec,
  planFailure,
  unready,
  wait,
  write,
} from '../nodes.js';
import { appendEntry, operationsFor } from './edits.js';
import { effective, labelsOf, listsOf, meaningOf, STAGE_LABEL, stageOf } from './lists.js';
import type { Target } from './target.js';

export const STAGES_HOLD = 'kubelet-args';
/** A node that showed its flags beforehand cannot prove its restart, so Rancher gets this long to begin it. */
const RESTART_BEGINS_WITHIN_MS = 30_000;
/** Rancher reports a failing probe during an ordinary restart too, so only one that lasts this long is a failure. */
const KUBELET_STARTS_WITHIN_MS = 3 * 60_000;

interface StagesData {
  /** What `machineSelectorConfig` was, if it had no entry and was not absent. */
  bare?: [] | null;
}

function stagesHold({ snapshot }: Target): Hold {
  const entries = snapshot.cluster.spec.rkeConfig?.machineSelectorConfig;
  const data: StagesData = entries?.length === 0 ? { bare: [] } : entries === null ? { bare: null } : {};
  return {
    id: STAGES_HOLD,
    description: `Machines with the label ${STAGE_LABEL} get their kubelet flags from entries that Drover added to machineSelectorConfig.`,
    brake: true,
    data,
  };
}

const label = ({ path }: Machine, stage: string | undefined): ApiWrite =>
  mergePatch(path, { metadata: { labels: { [STAGE_LABEL]: stage ?? null } } });

const unlabel = (machine: Machine): InPlaceMove =>
  write(`unlabel ${machine.id}`, `remove Drover's label from Machine ${machine.id}`, label(machine, undefined));

const isPassedOn = ({ snapshot, current }: Target): boolean =>
  meaningOf(listsOf(snapshot.controlPlane?.spec)) === meaningOf(current);

const PASSING_ON = 'Waiting for Rancher to pass the kubelet-arg lists on to its planner.';

/** An entry of Drover's restarts nothing until a Machine has its label. */
function give(target: Target, machine: Machine): InPlaceMove {
  const { snapshot, current } = target;
  const [stage, wanted] = [target.stageFor(machine), target.wanted(machine)];
  if (stage !== undefined && !current.entries.some((entry) => stageOf(entry) === stage)) {
    const leftover = target.labelled().find((other) => labelsOf(other)[STAGE_LABEL] === stage);
    if (leftover) return unlabel(leftover);
    const entry = appendEntry(snapshot.cluster.spec.rkeConfig ?? {}, { matchLabels: { [STAGE_LABEL]: stage } }, wanted);
    return write(`entry ${stage}`, `add a selector entry with ${showList(wanted)}`, patchSpec(snapshot, [entry]));
  }
  if (stage !== undefined && !sameList(effective(current, { ...labelsOf(machine), [STAGE_LABEL]: stage }), wanted)) {
    const message = `Someone has edited machineSelectorConfig, and Drover's entry would no longer give ${machine.name} its flags.`;
    return fail(
      'CHANGE_UNDONE',
      message,
      `Move the entries that select ${STAGE_LABEL} back to the end of the list, then retry.`,
    );
  }
  if (!isPassedOn(target)) return wait(PASSING_ON);
  const summary = `restart ${machine.name} with ${showList(wanted)} in place of ${showList(target.configured(machine))}`;
  return write(`label ${stage ?? 'none'}`, summary, label(machine, stage), { disrupts: machine.id });
}

function awaitKubelet({ name }: Machine, { from, to }: Step, { notes, now }: StepContext): InPlaceMove {
  const since = Number(notes.probeFailsSince || now);
  if (now < since + KUBELET_STARTS_WITHIN_MS) {
    const message = `Waiting for ${name} to run with ${to} in place of ${from}: Rancher reports that its kubelet has not started.`;
    return { ...wait(message), notes: { probeFailsSince: String(since) } };
  }
  const failure = fail(
    'NODE_FAILED',
    `The kubelet of ${name} does not start with ${to} in place of ${from}: Rancher's probe of it has failed for ${formatDuration(KUBELET_STARTS_WITHIN_MS)}.`,
    "Read the kubelet's log on the node. Revert, or supersede this upgrade with corrected flags. If it was only slow, retry.",
  );
  return { ...failure, notes: { probeFailsSince: '' } };
}

function prove(target: Target, machine: Machine, step: Step, { notes, sent, now }: StepContext): InPlaceMove {
  const { snapshot } = target;
  const why =
    unready(snapshot, machine) ??
    (target.shows(machine, step.data as string[])
      ? undefined
      : `it still runs with ${showList(target.running(machine) ?? [])}`);
  // A failure from before this step's write is the one that it mends.
  const failure = notes.failedBefore ? undefined : planFailure(machine);
  if (why)
    return failure ?? wait(`Waiting for ${machine.name} to run with ${step.to} in place of ${step.from}: ${why}.`);
  const labelledAt = sent.findLast((one) => one.effect !== 'harmless' && mayHaveLanded(one))?.at ?? 0;
  const tooSoon = notes.showedBefore && now < labelledAt + RESTART_BEGINS_WITHIN_MS;
  // RKE2 lives on while its kubelet fails, so for a while a Node can show a fatal flag and still read Ready.
  if (tooSoon || !isReconciled(machine)) return wait(`Waiting for Rancher to finish with ${machine.name}.`);
  return (notes.cordonedByHand ? cordonAgain(snapshot, machine) : undefined) ?? { do: 'done', proved: [machine.id] };
}

export function nextForNode(target: Target, step: Step, context: StepContext): InPlaceMove {
  const machine = target.snapshot.machines.find(({ id, deleting }) => id === step.node && !deleting);
  if (!machine) {
    const touched = context.sent.some((one) => one.effect !== 'harmless' && mayHaveLanded(one));
    return touched
      ? { do: 'done', proved: [], result: 'removed' }
      : { do: 'obsolete', reason: `${step.name} has left the cluster.` };
  }
  if (!target.differs(machine)) {
    if (failsKubeletProbe(machine)) return awaitKubelet(machine, step, context);
    const move = prove(target, machine, step, context);
    return context.notes.probeFailsSince ? { ...move, notes: { probeFailsSince: '' } } : move;
  }
  if (!machine.node && target.snapshot.kubernetesProblem) return wait("Waiting for the cluster's Kubernetes API.");
  const facts = {
    cordonedByHand: isCordonedByHand(machine) && !unready(target.snapshot, machine),
    failedBefore: planFailure(machine) !== undefined,
    showedBefore: target.shows(machine, step.data as string[]),
  };
  const notes = Object.fromEntries(Object.entries(facts).flatMap(([name, holds]) => (holds ? [[name, 'yes']] : [])));
  return { ...give(target, machine), places: [stagesHold(target)], notes };
}

/** One patch moves the lists to the user's entries and drops Drover's, so no node's list changes and none restarts. */
export function restoreLists(target: Target, { reason }: Restore, { holds }: StepContext): InPlaceMove {
  const hold = holds.find(({ id }) => id === STAGES_HOLD);
  if (!hold) return { do: 'done', proved: [] };
  const { snapshot } = target;
  const late = reason === 'complete' ? target.differing() : [];
  if (late.length > 0) {
    const message = `${listSome(late.map(({ name }) => name))} joined or changed after the last step, and would restart undrained.`;
    return fail(
      'NODES_LEFT',
      message,
      'Abort, and submit the intent again. It takes over, and does only what is left.',
    );
  }
  const edits = reason === 'untouched' ? [] : target.edits;
  const operations = operationsFor(snapshot.cluster.spec.rkeConfig ?? {}, edits, (hold.data as StagesData).bare);
  if (operations.length > 0) {
    const summary = `${edits.length > 0 ? "write the cluster's kubelet-arg lists, and " : ''}remove Drover's selector entries`;
    return write('lists', summary, patchSpec(snapshot, operations));
  }
  if (!isPassedOn(target)) return wait(PASSING_ON);
  const [labelled] = target.labelled();
  return labelled ? unlabel(labelled) : { do: 'done', proved: [], lifted: [STAGES_HOLD] };
}
