import { z } from 'zod';
import type { ChangeOf } from '../../../../../contract/changes.js';
import { flagNote, numberNote } from '../../../../kit/notes.js';
import type { Hold } from '../../../../port/index.js';
import type { ApiWrite } from '../../../client/writes.js';
import type { Rke2Snapshot } from '../../snapshot.js';
import { takeBackSchema } from './edits.js';

export const STAGES_HOLD = 'kubelet-args';

/** The flags and the edits that take a change back. */
export const wayBackSchema = z.object({
  set: z.array(z.string()),
  remove: z.array(z.string()),
  takeBack: takeBackSchema,
});
export type WayBack = z.infer<typeof wayBackSchema>;

const holdSchema = z
  .object({
    /** What `machineSelectorConfig` was, if it had no entry and was not absent. */
    bare: z.tuple([]).nullish(),
    /** Set if the user's lists are written at the start, for new machines, and so no longer show what they were. */
    back: wayBackSchema.optional(),
  })
  .optional();

export const stored = {
  /** A step carries the names of the flags that its Node has to show. */
  data: z.array(z.string()),
  /** The three flags describe the node before its restart. */
  notes: z.object({
    cordonedByHand: flagNote,
    failedBefore: flagNote,
    showedBefore: flagNote,
    probeFailsSince: numberNote,
  }),
  /** A revert carries the edits that it takes back. */
  pinned: z.object({ takeBack: takeBackSchema.optional() }).optional(),
  held: (holds: Hold[]): z.infer<typeof holdSchema> =>
    holdSchema.parse(holds.find(({ id }) => id === STAGES_HOLD)?.data),
};

export interface KubeletTypes {
  change: ChangeOf<'kubelet-args'>;
  snapshot: Rke2Snapshot;
  write: ApiWrite;
  data: z.infer<typeof stored.data>;
  notes: z.infer<typeof stored.notes>;
  held: z.infer<typeof holdSchema>;
  pinned: z.infer<typeof stored.pinned>;
}
