// A hand-back is the way out when a drain is blocked, so it drains nothing. Only a spare without a Node can go.
import { SPARE_LEFT } from '../../../../contract/left-to-do.js';
import { listSome } from '../../../../contract/nearest.js';
import { type Finding, warning } from '../../../../contract/problem.js';
import { mayHaveLanded } from '../../../port/index.js';
import { DELETE_NEXT, isHeld, isRolling, living } from '../image/pool-state.js';
import { sentAs } from '../machine-moves.js';
import type { MachinePool } from '../snapshot.js';
import { awaitSize, letGo } from './hooks.js';
import { isRaised, lower, newcomersIn, rivalOf } from './spare.js';
import { holdId, type RecycleMove, type Recycling, type Spare } from './stored.js';

/** Says why lowering the quantity could take a machine that runs pods, or would not work. */
function whySpareStays(work: Recycling, pool: MachinePool, spare: Spare): string | undefined {
  const newcomers = newcomersIn(pool, spare);
  if (newcomers.some(({ object }) => object.status?.nodeRef)) return 'it may run pods, and a hand-back drains nothing';
  if (sentAs(work, `lower ${pool.name}`).some(({ outcome }) => outcome === 'refused'))
    return 'Rancher refused to lower it';
  if (pool.parked || pool.spec.paused) return 'the pool is paused';
  const isUnsure =
    isRolling(pool) ||
    pool.machines.some(isHeld) ||
    rivalOf(pool, newcomers.at(-1)?.id) !== undefined ||
    living(pool).length - newcomers.length > spare.quantity;
  return isUnsure ? 'Rancher might delete another machine in its place' : undefined;
}

function spareLeft(pool: MachinePool, spare: Spare, why: string): Finding {
  const { quantity } = spare;
  const newcomers = newcomersIn(pool, spare);
  const which = newcomers.length > 0 ? ` The extra machine is ${listSome(newcomers.map(({ name }) => name))}.` : '';
  return warning(
    SPARE_LEFT,
    `Pool ${pool.name} keeps a quantity of ${quantity + 1} in place of ${quantity}.${which} It stays, since ${why}.`,
    `Drain the node that is to go, annotate its Machine with ${DELETE_NEXT}, and only then set the quantity to ${quantity}. If Terraform sets it first, Rancher chooses the machine.`,
  );
}

export function handBack(work: Recycling, pool: MachinePool): RecycleMove | undefined {
  const spare = work.inputs.held.get(pool.name)?.spare;
  if (!spare || !isRaised(pool, spare)) {
    // The annotation that chooses the spare has to stay until the pool has shrunk.
    const hasLowered = sentAs(work, `lower ${pool.name}`).some(mayHaveLanded);
    return (spare && hasLowered ? awaitSize(pool) : undefined) ?? letGo(work, pool.name);
  }
  const why = whySpareStays(work, pool, spare);
  if (!why) return lower(work, pool, newcomersIn(pool, spare).at(-1));
  const move = letGo(work, pool.name);
  return move?.lifted?.includes(holdId('spare', pool.name)) ? { ...move, warns: spareLeft(pool, spare, why) } : move;
}
