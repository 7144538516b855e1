// A leftover is a setting of Drover's that no recorded hold explains, as after an etcd restore from mid-roll.
import { listSome } from '../../../../contract/nearest.js';
import type { Hold } from '../../../port/index.js';
import { heldPools, poolOfHold } from '../image/holds.js';
import { DELETE_NEXT, isChosen, isHooked, isPausedByUs } from '../image/pool-state.js';
import { labelsOf, STAGE_LABEL, stageOf } from '../in-place/kubelet/lists.js';
import { stageLabel } from '../in-place/kubelet/step.js';
import { STAGES_HOLD } from '../in-place/kubelet/stored.js';
import { patchSpec } from '../in-place/nodes.js';
import { type Handshake, POST_DRAIN_HOOK, PRE_DRAIN_HOOK } from '../in-place/planner/handshake.js';
import { hasAnyHook } from '../in-place/planner/upgrade-strategy.js';
import { heldPools as recycledPools, recycledPool } from '../recycle/stored.js';
import { type Machine, pathOf, pluralOf, type Rke2Snapshot } from '../snapshot.js';
import { DEPLOYMENT_LABEL, PAUSED, PRE_DRAIN_HOOK as MACHINE_HOOK, type RkeSettings } from '../../client/wire.js';
import { annotate, type ApiWrite, type PatchOperation, pointer } from '../../client/writes.js';

/** The id of the hold under which a hand-back lifts leftovers. */
export const LEFTOVERS_HOLD = 'leftovers';

export interface Leftover {
  kind: 'drain-hooks' | 'planner-pause' | 'handshake' | 'selector' | 'pool';
  /** Names it for a person, such as "the pause of MachineDeployment shop-work". */
  what: string;
  /** There are none if it is gone from the Cluster, and Rancher has yet to pass that on to its planner. */
  writes: ApiWrite[];
}

const idsOf = (machines: Machine[]): string => listSome(machines.map(({ id }) => id));

const removals = (list: string, isOurs: boolean[]): PatchOperation[] =>
  isOurs
    .flatMap((ours, index): PatchOperation[] => (ours ? [{ op: 'remove', path: `${list}/${index}` }] : []))
    .reverse();

const patches = (snapshot: Rke2Snapshot, operations: PatchOperation[]): ApiWrite[] =>
  operations.length > 0 ? [patchSpec(snapshot, operations)] : [];

function hookRemovals(strategy: RkeSettings['upgradeStrategy']): PatchOperation[] {
  return (['controlPlaneDrainOptions', 'workerDrainOptions'] as const).flatMap((options) =>
    (['preDrainHooks', 'postDrainHooks'] as const).flatMap((list) =>
      removals(
        pointer('spec', 'rkeConfig', 'upgradeStrategy', options, list),
        (strategy?.[options]?.[list] ?? []).map(
          ({ annotation }) => annotation === PRE_DRAIN_HOOK || annotation === POST_DRAIN_HOOK,
        ),
      ),
    ),
  );
}

function onPlanner(snapshot: Rke2Snapshot, handshakes: Handshake[]): Leftover[] {
  const { cluster, controlPlane, controlPlanePath } = snapshot;
  const found: Leftover[] = [];
  const writes = patches(snapshot, hookRemovals(cluster.spec.rkeConfig?.upgradeStrategy));
  if (writes.length > 0 || hasAnyHook(controlPlane?.spec.upgradeStrategy))
    found.push({ kind: 'drain-hooks', what: 'the drain hooks in the upgrade strategy', writes });
  for (const handshake of handshakes.filter(({ isAnswered }) => !isAnswered)) {
    found.push({
      kind: 'handshake',
      what: `the unanswered drain hook of ${handshake.machine}`,
      writes: [handshake.answer(PRE_DRAIN_HOOK, POST_DRAIN_HOOK)],
    });
  }
  if (controlPlane && isPausedByUs(controlPlane)) {
    const resume = annotate(controlPlanePath, { [PAUSED]: null });
    found.push({ kind: 'planner-pause', what: "the pause of Rancher's planner", writes: [resume] });
  }
  return found;
}

function onSelectors(snapshot: Rke2Snapshot): Leftover[] {
  const found: Leftover[] = [];
  const entries = snapshot.cluster.spec.rkeConfig?.machineSelectorConfig ?? [];
  const isOurs = entries.map((entry) => stageOf(entry) !== undefined);
  const writes = patches(snapshot, removals(pointer('spec', 'rkeConfig', 'machineSelectorConfig'), isOurs));
  if (writes.length > 0)
    found.push({ kind: 'selector', what: `the entries for ${STAGE_LABEL} in machineSelectorConfig`, writes });
  const labelled = snapshot.machines.filter((machine) => labelsOf(machine)[STAGE_LABEL] !== undefined);
  if (labelled.length > 0) {
    found.push({
      kind: 'selector',
      what: `the label ${STAGE_LABEL} on ${idsOf(labelled)}`,
      writes: labelled.map((machine) => stageLabel(machine, undefined)),
    });
  }
  return found;
}

function onPools({ capi, namespace, machines, sets, deployments }: Rke2Snapshot, holds: Hold[]): Leftover[] {
  const pools = heldPools(holds);
  const isHeld = (deployment: string | undefined): boolean =>
    [...pools.values()].some(({ parked }) => parked?.deployment === deployment);
  const pause = (kind: string, name: string): Leftover => ({
    kind: 'pool',
    what: `the pause of ${kind} ${name}`,
    writes: [annotate(pathOf(capi, namespace, pluralOf(kind), name), { [PAUSED]: null })],
  });
  const recycled = recycledPools(holds);
  const hooked = machines.filter(
    (machine) =>
      !pools.has(machine.pool) &&
      !recycled.has(machine.pool) &&
      (isHooked(machine) || (isChosen(machine) && !machine.deleting)),
  );
  const hooks: Leftover = {
    kind: 'pool',
    what: `the pre-drain hook on ${idsOf(hooked)}`,
    writes: hooked.map((machine) =>
      annotate(machine.path, { [MACHINE_HOOK]: null, ...(isChosen(machine) && { [DELETE_NEXT]: null }) }),
    ),
  };
  return [
    ...(hooked.length > 0 ? [hooks] : []),
    ...sets
      .filter((set) => isPausedByUs(set) && !isHeld(set.metadata.labels?.[DEPLOYMENT_LABEL]))
      .map(({ metadata }) => pause('MachineSet', metadata.name)),
    ...deployments
      .filter((deployment) => isPausedByUs(deployment) && !isHeld(deployment.metadata.name))
      .map(({ metadata }) => pause('MachineDeployment', metadata.name)),
  ];
}

/** Lists leftovers in the order of lifting. Settings come first, so that Rancher acts on the final ones once unpaused. */
export function findLeftovers(snapshot: Rke2Snapshot, holds: Hold[], handshakes: Handshake[] = []): Leftover[] {
  const holdsSelectors = holds.some(({ id }) => id === STAGES_HOLD);
  // Each strategy that uses the planner has a hold id of its own, so any other hold is one of theirs.
  const holdsPlanner = holds.some(
    (hold) => ![STAGES_HOLD, LEFTOVERS_HOLD].includes(hold.id) && !poolOfHold(hold) && !recycledPool(hold),
  );
  return [
    ...(holdsSelectors ? [] : onSelectors(snapshot)),
    ...(holdsPlanner ? [] : onPlanner(snapshot, handshakes)),
    ...onPools(snapshot, holds),
  ];
}
