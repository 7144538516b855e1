// What IBM's strategies store with an upgrade. These schemas must go on accepting whatever any release has written.
import { z } from 'zod';
import type { Change } from '../../../contract/changes.js';
import type { MoveOf, PlanInputs, StepInputs, Strategy } from '../../kit/strategy.js';
import type { Step, StrategyPlan } from '../../port/index.js';
import type { IbmWrite } from '../client/writes.js';
import type { IbmSnapshot } from '../snapshot/snapshot.js';
import { heldSpares, type Spares } from './spares/hold.js';

/** It says what the worker must show in the end, and how it gets there. */
const workerStepData = z.object({
  minor: z.string(),
  /** The worker must leave this fix pack behind. It is set where IBM is known to have a newer one. */
  newerThan: z.string().optional(),
  atLeast: z.string().optional(),
  operatingSystem: z.string().optional(),
  poolId: z.string(),
  /** A bare-metal worker on VPC is reloaded instead of being replaced, and a classic one instead of being updated. */
  reload: z.literal(true).optional(),
});
export type WorkerStepData = z.infer<typeof workerStepData>;

/** Each note lists requests by the time at which they were recorded, so that a retry does not inherit what was seen. */
const notesSchema = z.object({
  /** IBM was seen to begin work after these requests. */
  beganAfter: z.array(z.number()).optional(),
  /** The worker's Node was seen to be down after these requests. */
  wentDownAfter: z.array(z.number()).optional(),
});

const [BEGAN, WENT_DOWN] = ['began after ', 'went down after '];

const timesIn = (notes: object, prefix: string): number[] =>
  Object.keys(notes).flatMap((key) => (key.startsWith(prefix) ? Number(key.slice(prefix.length)) : []));

/** A note is stored as one key for each request, such as `began after 1700000000000`. */
const notes = z.codec(z.record(z.string(), z.string().optional()), notesSchema, {
  decode: (stored) => ({ beganAfter: timesIn(stored, BEGAN), wentDownAfter: timesIn(stored, WENT_DOWN) }),
  encode: ({ beganAfter = [], wentDownAfter = [] }) =>
    Object.fromEntries(
      [...beganAfter.map((at) => BEGAN + at), ...wentDownAfter.map((at) => WENT_DOWN + at)].map((key) => [key, 'yes']),
    ),
});

export interface IbmTypes<OfChange extends Change = Change> {
  change: OfChange;
  snapshot: IbmSnapshot;
  write: IbmWrite;
  /** The steps for the master and for a pool's operating system carry none. */
  data: WorkerStepData | undefined;
  notes: z.infer<typeof notesSchema>;
  /** IBM moves no worker by itself, so spare workers are all there is to hold. */
  held: Spares[];
  /** No call to IBM names a patch, so there is nothing to pin. */
  pinned: unknown;
}

export const stored: Strategy<IbmTypes>['stored'] = {
  data: workerStepData.optional(),
  notes,
  pinned: z.unknown(),
  held: heldSpares,
};

export type IbmStep = Step<IbmTypes['data']>;
export type WorkerStep = IbmStep & { data: WorkerStepData };
export type IbmPlan = StrategyPlan<IbmTypes['data']>;
export type IbmMove = MoveOf<IbmTypes>;
export type IbmPlanInputs<OfChange extends Change = Change> = PlanInputs<IbmTypes<OfChange>>;
export type IbmStepInputs = StepInputs<IbmTypes>;

export const isWorkerStep = (step: IbmStep): step is WorkerStep => step.data !== undefined;
