// Takes Drover's holds off pools again.
import type { Restore } from '../../../port/index.js';
import { resumeAutoscaler } from '../autoscaler.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { annotationOf, DEPLOYMENT_LABEL, PAUSED } from '../../client/wire.js';
import { holdId, holdIds } from './holds.js';
import { firstMove, LATE_WRITE_MS, wait } from '../machine-moves.js';
import { editConfig, repoint, setLimits, unhook, unpark, unpauseSet } from './moves.js';
import { isChosen, isHooked, isPausedByUs, surgesByOne, templateImage } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

/** Gives undefined once the pool has no hold. It also works for a pool that is gone from the Cluster. */
export function lift(swap: ActiveSwap, name: string): ImageMove | undefined {
  const { inputs, snapshot } = swap;
  const held = inputs.held.get(name);
  if (!held) return undefined;
  const pool = swap.pool(name);
  const { surge, parked } = held;
  const deployment = snapshot.deployments.find(({ metadata }) => metadata.name === parked?.deployment);
  const marked = snapshot.machines.find(
    (one) => one.pool === name && (isHooked(one) || (isChosen(one) && !one.deleting)),
  );
  const paused = snapshot.sets.find(
    (set) => isPausedByUs(set) && set.metadata.labels?.[DEPLOYMENT_LABEL] === deployment?.metadata.name,
  );
  // The image hold goes first, so that the guard does not blame another writer for the missing brakes.
  const lifted = [holdId('image', name)];
  // A value that someone else has set since stays.
  if (pool?.spec.rollingUpdate && surge && surgesByOne(pool.spec.rollingUpdate))
    return { ...setLimits(swap, pool, surge.was), lifted };
  if (marked) return { ...unhook(swap, marked), lifted };
  if (paused) return { ...unpauseSet(swap, paused), lifted };
  if (deployment && annotationOf(deployment, PAUSED) !== undefined)
    return { ...unpark(swap, name, deployment.metadata.name, '', 'harmless'), lifted };
  const resuming = resumeAutoscaler(swap, name);
  if (resuming) return { ...resuming, lifted: [...lifted, ...(resuming.lifted ?? [])] };
  return {
    ...wait(`Drover has removed its holds from pool ${name}, so Rancher manages it as usual.`),
    lifted: holdIds(name),
  };
}

/** No machine was touched, so the old image goes back before the brake comes off. */
function takeBack(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  const { notes, now } = swap.inputs;
  const from = swap.holdsOn(pool).parked?.from;
  if (!from || !pool.config) return undefined;
  const image = configuredImage(pool);
  if (image === swap.wanted(pool).image && image !== from.image) {
    const name = `take back ${pool.name}`;
    const moved = from.config !== undefined && from.config !== pool.config.metadata.name;
    const move = moved ? repoint(swap, name, [pool], from.config ?? '') : editConfig(swap, name, pool.config, from);
    return { ...move, notes: { landed: true } };
  }
  const since = notes.since ?? now;
  if (!notes.landed && now < since + LATE_WRITE_MS)
    return { ...wait('Waiting in case an earlier request to Rancher still arrives.'), notes: { since } };
  return templateImage(pool, swap.snapshot) === image
    ? undefined
    : wait(`Waiting for Rancher to pass the old image on to pool ${pool.name}.`);
}

export function restore(swap: ActiveSwap, reason: Restore['reason']): ImageMove {
  const names = [...swap.inputs.held.keys()];
  const pools = reason === 'untouched' ? swap.snapshot.pools.filter(({ name }) => names.includes(name)) : [];
  return (
    firstMove(pools, (pool) => takeBack(swap, pool)) ??
    firstMove(names, (name) => lift(swap, name)) ?? { do: 'done', proved: [] }
  );
}

/** Drover's brakes would keep a removed pool from being deleted. */
export const liftRemoved = (swap: ActiveSwap): ImageMove | undefined =>
  firstMove([...swap.inputs.held.keys()], (name) => (swap.pool(name) ? undefined : lift(swap, name)));
