// Takes Drover's holds off pools again.
import type { Move, Restore } from '../../../port/index.js';
import type { MachinePool } from '../snapshot.js';
import { configuredImage } from '../view.js';
import { annotationOf, DEPLOYMENT_LABEL, PAUSED } from '../../client/wire.js';
import { heldPools, holdId, holdIds, holdOn } from './holds.js';
import { editConfig, repoint, setLimits, type StepJob, unhook, unpark, unpauseSet, wait } from './moves.js';
import { isChosen, isHooked, isPausedByUs, surgesByOne, templateImage } from './pool-state.js';
import { firstMove } from './prepare.js';

/** By then a write that was recorded has arrived, or never will. */
const STRAGGLER_MS = 15_000;

/** Undefined once the pool has no hold. It also serves a pool that is gone from the Cluster. */
export function lift(job: StepJob, name: string): Move | undefined {
  const { context, snapshot } = job;
  if (!heldPools(context.holds).includes(name)) return undefined;
  const pool = job.pool(name);
  const surge = holdOn(context.holds, 'surge', name);
  const deployment = snapshot.deployments.find(
    ({ metadata }) => metadata.name === holdOn(context.holds, 'parked', name)?.deployment,
  );
  const marked = snapshot.machines.find(
    (one) => one.pool === name && (isHooked(one) || (isChosen(one) && !one.deleting)),
  );
  const paused = snapshot.sets.find(
    (set) => isPausedByUs(set) && set.metadata.labels?.[DEPLOYMENT_LABEL] === deployment?.metadata.name,
  );
  // From here on a missing brake is our own doing.
  const lifted = [holdId('image', name)];
  // A value that someone else has set since stays.
  if (pool?.spec.rollingUpdate && surge && surgesByOne(pool.spec.rollingUpdate))
    return { ...setLimits(job, pool, surge.was), lifted };
  if (marked) return { ...unhook(job, marked), lifted };
  if (paused) return { ...unpauseSet(job, paused), lifted };
  if (deployment && annotationOf(deployment, PAUSED) !== undefined)
    return { ...unpark(job, name, deployment.metadata.name, '', 'harmless'), lifted };
  return { ...wait(`Pool ${name} is Rancher's again.`), lifted: holdIds(name) };
}

/** No machine was touched, so the old image goes back before the brake comes off. */
function takeBack(job: StepJob, pool: MachinePool): Move | undefined {
  const { holds, notes, now } = job.context;
  const from = holdOn(holds, 'parked', pool.name)?.from;
  if (!from || !pool.config) return undefined;
  const image = configuredImage(pool);
  if (image === job.wanted(pool).image && image !== from.image) {
    const name = `take back ${pool.name}`;
    const moved = from.config !== undefined && from.config !== pool.config.metadata.name;
    const move = moved ? repoint(job, name, [pool], from.config ?? '') : editConfig(job, name, pool.config, from);
    return { ...move, notes: { landed: 'yes' } };
  }
  const since = notes.since ?? String(now);
  if (!notes.landed && now < Number(since) + STRAGGLER_MS)
    return { ...wait('Waiting until no write can still be on its way.'), notes: { since } };
  return templateImage(pool, job.snapshot) === image
    ? undefined
    : wait(`Waiting for Rancher to pass the old image on to pool ${pool.name}.`);
}

export function restore(job: StepJob, { reason }: Restore): Move {
  const names = heldPools(job.context.holds);
  const pools = reason === 'untouched' ? job.snapshot.pools.filter(({ name }) => names.includes(name)) : [];
  return (
    firstMove(pools, (pool) => takeBack(job, pool)) ??
    firstMove(names, (name) => lift(job, name)) ?? { do: 'done', proved: [] }
  );
}

/** Our brakes would keep a removed pool from being deleted. */
export const liftRemoved = (job: StepJob): Move | undefined =>
  firstMove(heldPools(job.context.holds), (name) => (job.pool(name) ? undefined : lift(job, name)));
