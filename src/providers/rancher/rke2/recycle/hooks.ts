// Whoever lowers a pool's quantity has Cluster API delete a Machine, undrained unless a hook holds it.
// So while Drover resizes a pool, each of its Machines bears one.
import { OURS, PRE_DRAIN_HOOK } from '../../client/wire.js';
import { annotate } from '../../client/writes.js';
import { resumeAutoscaler } from '../autoscaler.js';
import { release, send, wait } from '../machine-moves.js';
import { DELETE_NEXT, isChosen, isHeld, isHooked, living, ordered, sizeOf } from '../image/pool-state.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { quantityOf } from '../view.js';
import { holdId, hooksHold, type RecycleMove, type Recycling } from './stored.js';

/** With one write for each Machine, recycling a whole pool would take the square of its size. */
const MACHINES_PER_WRITE = 20;

function annotateAll(
  work: Recycling,
  verb: string,
  machines: Machine[],
  annotationsFor: (machine: Machine) => Record<string, string | null>,
): RecycleMove | undefined {
  const some = machines.slice(0, MACHINES_PER_WRITE);
  if (!some[0]) return undefined;
  const each = some.map((machine) => annotate(machine.path, annotationsFor(machine)));
  return send(work, `${verb} ${some[0].id}`, `${verb} ${some.map(({ name }) => name).join(', ')}`, { each });
}

export function hookAll(work: Recycling, pool: MachinePool): RecycleMove | undefined {
  const bare = living(pool).filter((machine) => !isHooked(machine));
  const move = annotateAll(work, 'put a pre-drain hook on', bare, () => ({ [PRE_DRAIN_HOOK]: OURS }));
  return move && { ...move, places: [hooksHold(pool)] };
}

/** A mark for deletion cannot be taken back, so a marked Machine is drained and let go, whoever had it marked. */
export function retireMarked(work: Recycling, machines: Machine[]): RecycleMove | undefined {
  const held = machines.find(isHeld);
  if (held) return release(work, held);
  const leaving = machines.find(({ deleting }) => deleting);
  return leaving && wait(`Waiting for ${leaving.name} to be deleted.`, false);
}

/** Whether the pool has just the machines that its quantity asks for. Rancher passes that on with a delay. */
export const isAtSize = (pool: MachinePool): boolean =>
  [sizeOf(pool), ordered(pool).all, living(pool).length].every((count) => count === quantityOf(pool));

export const awaitSize = (pool: MachinePool): RecycleMove | undefined =>
  isAtSize(pool) ? undefined : wait(`Waiting for Rancher to bring pool ${pool.name} to ${quantityOf(pool)} machines.`);

/** Gives undefined once the pool has no hold. It also works for a pool that is gone from the Cluster. */
export function letGo(work: Recycling, name: string): RecycleMove | undefined {
  const { held, snapshot } = work.inputs;
  if (!held.has(name)) return undefined;
  const marked = snapshot.machines.filter((one) => one.pool === name && (isHooked(one) || isChosen(one)));
  return (
    annotateAll(work, 'take the pre-drain hook off', marked, (machine) => ({
      [PRE_DRAIN_HOOK]: null,
      ...(isChosen(machine) && { [DELETE_NEXT]: null }),
    })) ??
    resumeAutoscaler(work, name) ?? {
      ...wait(`Drover has removed its holds from pool ${name}, so Rancher manages it as usual.`),
      lifted: [holdId('hooks', name), holdId('spare', name)],
    }
  );
}

/** The hooks stay until the pool has shrunk, since only then is it known which Machine goes. */
export const tidy = (work: Recycling, pool: MachinePool): RecycleMove | undefined =>
  work.inputs.held.has(pool.name)
    ? (retireMarked(work, pool.machines) ?? awaitSize(pool) ?? letGo(work, pool.name))
    : undefined;
