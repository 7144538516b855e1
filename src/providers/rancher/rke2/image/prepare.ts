// Brings a pool, and those that share its machine config, to where one unparking replaces one machine.
import type { Move } from '../../../port/index.js';
import type { MachineConfig, MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import type { CloneWrite } from './clone.js';
import { holdId, holdOn, imageHold, parkedHold, shownImage, surgeHold } from './holds.js';
import {
  configPath,
  editConfig,
  fieldFor,
  hook,
  park,
  repoint,
  send,
  setLimits,
  type StepJob,
  stop,
  unhook,
  wait,
  wasAccepted,
} from './moves.js';
import { deploymentLimits, isChosen, isHooked, living, surgesByOne, templateImage } from './pool-state.js';

export function firstMove<Item>(items: Item[], moveFor: (item: Item) => Move | undefined): Move | undefined {
  for (const item of items) {
    const move = moveFor(item);
    if (move) return move;
  }
  return undefined;
}

export const isArmed = (job: StepJob, pool: MachinePool): boolean =>
  holdOn(job.context.holds, 'image', pool.name)?.image === job.wanted(pool).image;

function brake(job: StepJob, pool: MachinePool): Move | undefined {
  if (!pool.deployment) return wait(`Waiting for Rancher to make the MachineDeployment of pool ${pool.name}.`);
  if (holdOn(job.context.holds, 'image', pool.name))
    return { ...wait(`Taking pool ${pool.name} over.`), lifted: [holdId('image', pool.name)] };
  if (!job.holds(pool)) return { ...park(job, pool), places: [parkedHold(pool)] };
  return stop(job, pool);
}

const hookOutdated = (job: StepJob, pool: MachinePool): Move | undefined =>
  firstMove(job.outdated(pool), (machine) => (isHooked(machine) ? undefined : hook(job, machine)));

function limitSurge(job: StepJob, pool: MachinePool): Move | undefined {
  const { rollingUpdate } = pool.spec;
  if (surgesByOne(rollingUpdate)) return undefined;
  return { ...setLimits(job, pool, { ...rollingUpdate, maxSurge: 1, maxUnavailable: 0 }), places: [surgeHold(pool)] };
}

function split(job: StepJob, pool: MachinePool, config: MachineConfig, writeName: string): Move {
  const name = job.context.notes.clone ?? job.cloneName(pool);
  if (wasAccepted(job, 'clone')) return repoint(job, writeName, job.group(pool), name);
  const { field, value } = fieldFor(config, job.wanted(pool));
  const write: CloneWrite = { cloneOf: configPath(job, config), name, set: { [field]: value ?? '' } };
  return {
    ...send(job, 'clone', `copy machine config ${config.metadata.name} to ${name}, with the new image`, write),
    notes: { clone: name },
  };
}

function writeImage(job: StepJob, pool: MachinePool): Move | undefined {
  const [route, wanted, name] = [job.route(pool), job.wanted(pool), `image ${pool.name}`];
  if (route === 'none') return undefined;
  if (!pool.config) return wait(`The machine config of pool ${pool.name} is not there.`, false);
  if (wasAccepted(job, name)) {
    const message = `Rancher accepted ${shownImage(wanted.image)} for pool ${pool.name}, but its machine config shows ${shownImage(configuredImage(pool))}. The pool stays parked.`;
    const hint =
      'Another writer, such as a save in the UI, Terraform or a GitOps tool, put that back. Stop it or update its source, then retry.';
    return { do: 'fail', problem: { code: 'CHANGE_UNDONE', message, hint } };
  }
  if (route === 'edit') return editConfig(job, name, pool.config, wanted);
  return route === 'repoint' ? repoint(job, name, [pool], wanted.config ?? '') : split(job, pool, pool.config, name);
}

/** Rancher passes a change on with a delay, and its status does not say when it has. */
function awaitDeployment(job: StepJob, pool: MachinePool): Move | undefined {
  const shown = templateImage(pool, job.snapshot) === job.wanted(pool).image && surgesByOne(deploymentLimits(pool));
  return shown
    ? undefined
    : wait(`Waiting for Rancher to pass the image on to the MachineDeployment of pool ${pool.name}.`);
}

/** When a roll turns round, the machines that were to go are the ones that stay. */
const freeCurrent = (job: StepJob, pool: MachinePool): Move | undefined =>
  firstMove(living(pool), (machine) =>
    (isHooked(machine) || isChosen(machine)) && !job.isOutdated(pool, machine) ? unhook(job, machine) : undefined,
  );

/** Undefined once all is in place. Nothing here lets a machine be built or deleted. */
export function prepare(job: StepJob, pool: MachinePool): Move | undefined {
  const hasWork = (one: MachinePool): boolean =>
    one === pool || job.route(one) !== 'none' || job.outdated(one).length > 0;
  const pools = job.group(pool).filter((one) => (hasWork(one) || job.holds(one)) && !isArmed(job, one));
  const move = firstMove([brake, hookOutdated, limitSurge, writeImage, awaitDeployment, freeCurrent], (stage) =>
    firstMove(pools, (one) => stage(job, one)),
  );
  if (move) return move;
  if (pools.length === 0) return hookOutdated(job, pool);
  return {
    ...wait(`Pool ${pool.name} is ready for its first machine.`),
    places: pools.map((one) => imageHold(one, job.wanted(one).image)),
  };
}
