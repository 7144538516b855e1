// Raises a pool's quantity by one, and lowers it again so that a chosen Machine goes.
import { blocker, type Finding } from '../../../../contract/problem.js';
import { fail } from '../../../kit/moves.js';
import { mayHaveLanded, type Request, type Sent } from '../../../port/index.js';
import { annotationOf } from '../../client/wire.js';
import { pointer } from '../../client/writes.js';
import { choose, LATE_WRITE_MS, nameOf, send, wait } from '../machine-moves.js';
import { DELETE_NEXT, isChosen, living } from '../image/pool-state.js';
import { patchSpec } from '../in-place/nodes.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { quantityOf } from '../view.js';
import { holdId, type RecycleMove, type Recycling, type Spare, spareHold } from './stored.js';

type Direction = 'raise' | 'lower';

function resize(
  work: Recycling,
  pool: MachinePool,
  direction: Direction,
  aim: string,
  effect: Request['effect'],
): RecycleMove {
  const value = quantityOf(pool) + (direction === 'raise' ? 1 : -1);
  const path = pointer('spec', 'rkeConfig', 'machinePools', pool.index, 'quantity');
  const write = patchSpec(work.inputs.snapshot, [{ op: 'add', path, value }]);
  const summary = `${direction} the quantity of pool ${pool.name} to ${value}, ${aim}`;
  return send(work, `${direction} ${pool.name}`, summary, write, effect);
}

export const raise = (work: Recycling, pool: MachinePool, old: Machine): RecycleMove => ({
  ...resize(work, pool, 'raise', `to build the replacement for ${old.name}`, 'commits'),
  places: [spareHold(pool)],
});

export const isRaised = (pool: MachinePool, { quantity }: Spare): boolean => quantityOf(pool) === quantity + 1;

export const newcomersIn = (pool: MachinePool, { peers }: Spare): Machine[] =>
  living(pool).filter(({ id }) => !peers.includes(id));

/** Of several Machines with the annotation, Cluster API takes whichever it likes. */
export function rivalOf(pool: MachinePool, id: string | undefined): Finding | undefined {
  const rival = living(pool).find(
    (one) => one.id !== id && annotationOf(one.object, DELETE_NEXT) !== undefined && !isChosen(one),
  );
  return (
    rival &&
    blocker(
      'OTHER_MACHINE_CHOSEN',
      `Someone has annotated Machine ${rival.id} with ${DELETE_NEXT}, so Rancher may delete it in place of the node that Drover has drained.`,
      `Remove the annotation, or recycle ${rival.name} first.`,
    )
  );
}

/** The engine drains `leaving` first. A Machine that never had a Node has nothing to drain. */
export function lower(work: Recycling, pool: MachinePool, leaving: Machine | undefined): RecycleMove {
  const rival = rivalOf(pool, leaving?.id);
  if (rival) return fail(rival.code, rival.message, rival.hint);
  const spared = living(pool).find((machine) => machine !== leaving && isChosen(machine));
  if (spared) return choose(work, spared, false);
  if (leaving && annotationOf(leaving.object, DELETE_NEXT) === undefined) return choose(work, leaving, true);
  const effect = leaving?.object.status?.nodeRef ? { disrupts: leaving.id } : 'harmless';
  return resize(work, pool, 'lower', `to delete ${leaving?.name ?? 'the new machine'}`, effect);
}

const lastResize = ({ inputs }: Recycling, { name }: MachinePool): Sent | undefined =>
  inputs.sent.findLast((sent) => [`raise ${name}`, `lower ${name}`].includes(nameOf(sent)) && mayHaveLanded(sent));

/** For a pool that is not raised: gives undefined unless this step has lowered it, or someone has undone the raise. */
export function afterResize(work: Recycling, pool: MachinePool, { quantity }: Spare): RecycleMove | undefined {
  const last = lastResize(work, pool);
  const lifted = [holdId('spare', pool.name)];
  if (last && nameOf(last) === `lower ${pool.name}`)
    return { ...wait(`Pool ${pool.name} has its quantity back.`), lifted, notes: { lowered: true } };
  if (last?.outcome !== 'accepted' || last.retried) return undefined;
  const message = `Drover raised the quantity of pool ${pool.name} from ${quantity} to ${quantity + 1}, and someone else has set it to ${quantityOf(pool)}. If that marked a Machine for deletion, Drover's pre-drain hook keeps it running.`;
  const hint = `Find what set it, such as a Terraform apply or a GitOps tool, and stop it. A retry drains any such Machine, and goes on from ${quantityOf(pool)} machines.`;
  return { ...fail('POOL_RESIZED', message, hint), lifted };
}

/** Drops the hold of a pool that is not raised, once no raise can still be on its way. */
export function forgetSpare(work: Recycling, pool: MachinePool): RecycleMove {
  const move = wait(`Pool ${pool.name} has no spare machine.`);
  const isOver = work.inputs.now >= (lastResize(work, pool)?.at ?? 0) + LATE_WRITE_MS;
  return isOver ? { ...move, lifted: [holdId('spare', pool.name)] } : move;
}
