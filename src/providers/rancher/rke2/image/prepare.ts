// Prepares a pool, and those that share its machine config, so that unparking it replaces exactly one machine.
import { fail } from '../../../kit/moves.js';
import { suspendAutoscaler } from '../autoscaler.js';
import type { MachineConfig, MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import type { CloneWrite } from './clone.js';
import { holdId, imageHold, parkedHold, shownImage, surgeHold } from './holds.js';
import { firstMove, send, wait, wasAccepted } from '../machine-moves.js';
import { configPath, editConfig, fieldFor, hook, park, repoint, setLimits, stop, unhook } from './moves.js';
import { deploymentLimits, isChosen, isHooked, living, surgesByOne, templateImage } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

const isPrepared = (swap: ActiveSwap, pool: MachinePool): boolean =>
  swap.holdsOn(pool).image?.image === swap.wanted(pool).image;

function brake(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  if (!pool.deployment) return wait(`Waiting for Rancher to make the MachineDeployment of pool ${pool.name}.`);
  if (swap.holdsOn(pool).image)
    return {
      ...wait(`Taking over the paused pool ${pool.name} from an earlier upgrade.`),
      lifted: [holdId('image', pool.name)],
    };
  if (!swap.holds(pool)) return { ...park(swap, pool), places: [parkedHold(pool)] };
  return stop(swap, pool);
}

/** A parked pool cannot follow its autoscaler, so that stays suspended for as long. */
const stopScaling = (swap: ActiveSwap, pool: MachinePool): ImageMove | undefined =>
  suspendAutoscaler(swap, pool, { brake: true });

const hookOutdated = (swap: ActiveSwap, pool: MachinePool): ImageMove | undefined =>
  firstMove(swap.outdated(pool), (machine) => (isHooked(machine) ? undefined : hook(swap, machine)));

function limitSurge(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const { rollingUpdate } = pool.spec;
  if (surgesByOne(rollingUpdate)) return undefined;
  return { ...setLimits(swap, pool, { ...rollingUpdate, maxSurge: 1, maxUnavailable: 0 }), places: [surgeHold(pool)] };
}

function split(swap: ActiveSwap, pool: MachinePool, config: MachineConfig, writeName: string): ImageMove {
  const name = swap.inputs.notes.clone ?? swap.cloneName(pool);
  if (wasAccepted(swap, 'clone')) return repoint(swap, writeName, swap.group(pool), name);
  const { field, value } = fieldFor(config, swap.wanted(pool));
  const write: CloneWrite = { cloneOf: configPath(swap, config), name, set: { [field]: value ?? '' } };
  return {
    ...send(swap, 'clone', `copy machine config ${config.metadata.name} to ${name}, with the new image`, write),
    notes: { clone: name },
  };
}

function writeImage(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const [route, wanted, name] = [swap.route(pool), swap.wanted(pool), `image ${pool.name}`];
  if (route === 'none') return undefined;
  if (!pool.config) return wait(`The machine config of pool ${pool.name} is not there.`, false);
  if (wasAccepted(swap, name)) {
    const message = `Rancher accepted ${shownImage(wanted.image)} for pool ${pool.name}, but its machine config shows ${shownImage(configuredImage(pool))}. The pool stays paused.`;
    const hint =
      'Something else, such as a save in the UI, Terraform or a GitOps tool, put that back. Stop it or update its source, then retry.';
    return fail('CHANGE_UNDONE', message, hint);
  }
  if (route === 'edit') return editConfig(swap, name, pool.config, wanted);
  return route === 'repoint' ? repoint(swap, name, [pool], wanted.config ?? '') : split(swap, pool, pool.config, name);
}

/** Rancher passes a change on with a delay, and its status does not say when it has. */
function awaitDeployment(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const shown = templateImage(pool, swap.snapshot) === swap.wanted(pool).image && surgesByOne(deploymentLimits(pool));
  return shown
    ? undefined
    : wait(`Waiting for Rancher to pass the image on to the MachineDeployment of pool ${pool.name}.`);
}

/** After a revert, the machines that were hooked for replacement are the ones to keep. */
const freeCurrent = (swap: ActiveSwap, pool: MachinePool): ImageMove | undefined =>
  firstMove(living(pool), (machine) =>
    (isHooked(machine) || isChosen(machine)) && !swap.isOutdated(pool, machine) ? unhook(swap, machine) : undefined,
  );

/** Gives undefined once everything is in place. Nothing here lets a machine be built or deleted. */
export function prepare(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const hasWork = (one: MachinePool): boolean =>
    one === pool || swap.route(one) !== 'none' || swap.outdated(one).length > 0;
  const pools = swap.group(pool).filter((one) => (hasWork(one) || swap.holds(one)) && !isPrepared(swap, one));
  const stages = [brake, stopScaling, hookOutdated, limitSurge, writeImage, awaitDeployment, freeCurrent];
  const move = firstMove(stages, (stage) => firstMove(pools, (one) => stage(swap, one)));
  if (move) return move;
  if (pools.length === 0) return stopScaling(swap, pool) ?? hookOutdated(swap, pool);
  return {
    ...wait(`Pool ${pool.name} is ready for its first machine.`),
    places: pools.map((one) => imageHold(one, swap.wanted(one).image)),
  };
}
