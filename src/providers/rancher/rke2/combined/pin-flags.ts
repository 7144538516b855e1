// A new Machine starts with the lists of that moment. So the old Machines are pinned to their flags, and then the lists
// are written: no old node restarts, and each new one has the new flags from its first boot.
import { fail } from '../../../kit/moves.js';
import type { Sent } from '../../../port/index.js';
import { sameList, showList } from '../in-place/flags.js';
import { afterEdits, editOperations } from '../in-place/kubelet/edits.js';
import { effective, labelsOf, meaningOf, STAGE_LABEL, stageName, withoutStages } from '../in-place/kubelet/lists.js';
import { addStage, PASSING_ON, stageLabel, stagesHold } from '../in-place/kubelet/step.js';
import type { Target } from '../in-place/kubelet/target.js';
import { type InPlaceMove, patchSpec, wait, write } from '../in-place/nodes.js';
import type { Machine } from '../snapshot.js';

const LISTS = 'lists for new machines';

const reordered = (): InPlaceMove =>
  fail(
    'CHANGE_UNDONE',
    "Someone has edited machineSelectorConfig, and Drover's entries would no longer keep the old machines on their flags.",
    `Move the entries that select ${STAGE_LABEL} back to the end of the list, then retry.`,
  );

function pin(target: Target, machine: Machine): InPlaceMove {
  const list = target.configured(machine);
  const stage = stageName(list);
  const adding = addStage(target, stage, list);
  if (adding) return adding;
  const labels = labelsOf(machine);
  if (labels[STAGE_LABEL] === stage || !sameList(effective(target.current, { ...labels, [STAGE_LABEL]: stage }), list))
    return reordered();
  return write(`pin ${machine.id}`, `keep ${machine.name} on ${showList(list)}`, stageLabel(machine, stage));
}

function writeLists(target: Target): InPlaceMove {
  const { snapshot, current, edits } = target;
  const after = afterEdits(current, edits);
  if (meaningOf(withoutStages(after)) !== meaningOf(target.final)) return reordered();
  // A Machine that has not joined runs no pods, and may take the new flags at once.
  const exposed = snapshot.machines.find(
    (machine) =>
      machine.object.status?.nodeRef && !sameList(effective(after, labelsOf(machine)), target.configured(machine)),
  );
  if (exposed) return pin(target, exposed);
  if (!target.isPassedOn()) return wait(PASSING_ON);
  const request = patchSpec(snapshot, editOperations(snapshot.cluster.spec.rkeConfig ?? {}, edits));
  return write(LISTS, "write the cluster's kubelet-arg lists, which only new machines get", request);
}

/** Gives undefined once a new Machine would start with the wanted flags. */
export function pinFlags(target: Target, sent: Sent[]): InPlaceMove | undefined {
  if (target.edits.length === 0) return target.isPassedOn() ? undefined : wait(PASSING_ON);
  if (sent.some(({ key, outcome, retried }) => key === LISTS && outcome === 'accepted' && !retried)) {
    return fail(
      'CHANGE_UNDONE',
      `Someone has rewritten the kubelet-arg lists of ${target.snapshot.name}, so a new machine would lack the flags.`,
      'Stop whatever rewrites the Cluster, such as Terraform. A retry writes them again.',
    );
  }
  return { ...writeLists(target), places: [stagesHold(target, target.wayBack())] };
}

/** Gives undefined once a new machine runs with the wanted flags. */
export function awaitFlags(target: Target, machine: Machine): InPlaceMove | undefined {
  if (!target.differs(machine) && target.shows(machine, target.namesFor(machine))) return undefined;
  const [wanted, running] = [showList(target.wanted(machine)), showList(target.running(machine) ?? [])];
  return wait(`Waiting for the new machine ${machine.name} to run with ${wanted} in place of ${running}.`);
}
