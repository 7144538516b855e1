// What a recycle stores with an upgrade. These schemas must go on accepting whatever any release has written.
import { z } from 'zod';
import type { ChangeOf } from '../../../../contract/changes.js';
import { flagNote, numberNote } from '../../../kit/notes.js';
import type { RecyclePin } from '../../../kit/recycle.js';
import type { MoveOf, StepInputs } from '../../../kit/strategy.js';
import type { Hold } from '../../../port/index.js';
import type { ApiWrite, ApiWrites } from '../../client/writes.js';
import { autoscalerHolds } from '../autoscaler.js';
import type { MachinePool, Rke2Snapshot } from '../snapshot.js';
import { quantityOf } from '../view.js';

const pool = z.string();
const poolHoldsSchema = z.object({
  hooks: z.object({ pool }).optional(),
  /** `quantity` and `peers` describe the pool before it was raised. */
  spare: z.object({ pool, quantity: z.number(), peers: z.array(z.string()) }).optional(),
  ...autoscalerHolds,
});
type PoolHolds = z.infer<typeof poolHoldsSchema>;
export type Spare = NonNullable<PoolHolds['spare']>;

const HOLD_ID = /^(?:recycle|pool)\/([^/]+)\/(hooks|spare|autoscalerLimits|autoscalerPause)$/;

export const holdId = (kind: 'hooks' | 'spare', name: string): string => `recycle/${name}/${kind}`;

/** The pool that a hold is on, if a recycle can have placed it. */
export const recycledPool = ({ id }: Hold): string | undefined => HOLD_ID.exec(id)?.[1];

export function heldPools(holds: Hold[]): Map<string, PoolHolds> {
  const held = new Map<string, PoolHolds>();
  for (const { id, data } of holds) {
    const [, name, kind] = HOLD_ID.exec(id) ?? [];
    if (name && kind) held.set(name, { ...held.get(name), ...poolHoldsSchema.parse({ [kind]: data }) });
  }
  return held;
}

// Neither hold is a brake, since Rancher rolls nothing once they are lifted.
export const hooksHold = ({ name }: MachinePool): Hold => ({
  id: holdId('hooks', name),
  description: `The Machines of pool ${name} have a pre-drain hook, so none is deleted before Drover has drained it.`,
  brake: false,
  data: { pool: name },
});

export function spareHold(of: MachinePool): Hold {
  const [name, quantity] = [of.name, quantityOf(of)];
  return {
    id: holdId('spare', name),
    description: `Pool ${name} has one extra machine: its quantity is ${quantity + 1} in place of ${quantity}.`,
    brake: false,
    data: { pool: name, quantity, peers: of.machines.map(({ id }) => id) },
  };
}

export const notesSchema = z.object({
  /** The pool was seen back at its quantity, so only the deletion and the tidying are left. */
  lowered: flagNote,
  /** How many new machines failed before they were proved. */
  failures: numberNote,
  /** When the `restore` step began to wait for a late write. */
  since: numberNote,
});

export interface RecycleTypes {
  change: ChangeOf<'recycle'>;
  snapshot: Rke2Snapshot;
  write: ApiWrite | ApiWrites;
  data: unknown;
  notes: z.infer<typeof notesSchema>;
  held: Map<string, PoolHolds>;
  pinned: RecyclePin;
}

export type RecycleMove = MoveOf<RecycleTypes>;

/** A step in flight, in the shape that the shared moves take. */
export interface Recycling {
  inputs: StepInputs<RecycleTypes>;
}
