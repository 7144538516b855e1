import { fail } from '../../../kit/moves.js';
import { mayHaveLanded } from '../../../port/index.js';
import type { WirePool } from '../../client/wire.js';
import type { IbmMove, IbmStepInputs } from '../stored.js';
import { grownPool, holdIdOf, type Spares } from './hold.js';
import { removal } from './remove-step.js';
import { expendableIn, leastMissedFirst, surplusIn, zonesOf } from './surplus.js';

interface Grown {
  spares: Spares;
  pool: WirePool;
}

/** Removes the workers that the pools have too many, one at a time. Undefined once there is none that may go. */
function removeSurplus(grown: Grown[], inputs: IbmStepInputs): IbmMove | undefined {
  const { snapshot, sent } = inputs;
  const asked = sent.filter(mayHaveLanded).flatMap(({ write }) => (write.call === 'remove-worker' ? write.worker : []));
  const going = snapshot.workers.find(
    ({ id, poolId, phase }) =>
      (asked.includes(id) || phase === 'leaving') && grown.some(({ pool }) => pool.id === poolId),
  );
  if (going?.phase === 'leaving') return { do: 'wait', message: `IBM is removing worker ${going.id}.` };
  const surplus = grown.flatMap(({ spares, pool }) =>
    zonesOf(pool).flatMap((zone) => expendableIn(zone, spares, inputs).slice(0, surplusIn(zone, spares, snapshot))),
  );
  const next = going ?? leastMissedFirst(surplus, snapshot)[0];
  return next && removal(next);
}

/** With no worker too many the resize deletes nothing. It turns auto-rebalance back on, which a removal turned off. */
function resizeBack({ spares, pool }: Grown, { snapshot }: IbmStepInputs): IbmMove {
  const crowded = zonesOf(pool).find((zone) => surplusIn(zone, spares, snapshot) > 0);
  if (crowded) {
    const message = `Pool "${pool.poolName}" has a worker too many in ${crowded}, and none that Drover may remove.`;
    return fail('SPARE_LEFT', message, 'Drain and remove a worker of that zone, then retry.');
  }
  return {
    do: 'write',
    key: `shrink ${pool.id}`,
    summary: `Resize pool ${pool.poolName} back to ${spares.size} per zone`,
    write: { call: 'resize-pool', pool: pool.id, size: spares.size, peers: [] },
    effect: 'harmless',
    repeatable: true,
  };
}

/** Gives these pools their own size back. */
export function nextForShrink(held: Spares[], inputs: IbmStepInputs): IbmMove {
  const grown = held.flatMap((spares) => {
    const pool = grownPool(spares, inputs.snapshot);
    return pool ? { spares, pool } : [];
  });
  const lifted = held.filter((spares) => !grownPool(spares, inputs.snapshot)).map(holdIdOf);
  if (!grown[0]) return { do: 'done', proved: [], lifted };
  return { ...(removeSurplus(grown, inputs) ?? resizeBack(grown[0], inputs)), lifted };
}
