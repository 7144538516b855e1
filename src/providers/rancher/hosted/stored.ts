// What the hosted strategies store with an upgrade, and the types that follow from it.
import { z } from 'zod';
import type { Change } from '../../../contract/changes.js';
import { listNote, numberNote, textNote } from '../../kit/notes.js';
import type { MoveOf, PlanInputs, StepInputs } from '../../kit/strategy.js';
import type { Hold } from '../../port/index.js';
import { type Edit, editSchema } from './edit.js';
import type { HostedSnapshot } from './snapshot.js';
import type { HostedWrite } from './writes.js';

export const LIST_HOLD = 'node-group-list';
export const VERSION_HOLD = 'kubernetes-version';

const listHoldSchema = z.object({
  edit: editSchema,
  /** The group is on Rancher's template, whose old version Rancher deletes once the list stops asking for the roll. */
  fragile: z.boolean(),
});
export type ListHoldData = z.infer<typeof listHoldSchema>;

export type HostedHold = { id: typeof LIST_HOLD; data: ListHoldData } | { id: typeof VERSION_HOLD; data?: undefined };

export const hostedHolds = (holds: Hold[]): HostedHold[] =>
  holds.flatMap(({ id, data }): HostedHold[] => {
    if (id === LIST_HOLD) return [{ id, data: listHoldSchema.parse(data) }];
    return id === VERSION_HOLD ? [{ id }] : [];
  });

const REFUSED = 'refused ';

/** A note names a write by the time at which it was recorded, so a retry starts with a clean slate. */
export const notesSchema = z.codec(
  z.record(z.string(), z.string().optional()),
  z.object({
    /** The write that reached Rancher's config. */
    landed: numberNote,
    /** The write on which Rancher's operator was seen to work. */
    reacted: numberNote,
    /** The write on which the cloud was seen to work. */
    begun: numberNote,
    /** The operator's error for each write that is being taken back. Each is stored as a note of its own. */
    refusals: z.record(z.string(), z.string().optional()).optional(),
    /** The key of a refresh that proves nothing, because the operator has worked since. */
    outdated: textNote,
    failingSince: numberNote,
    /** The Nodes at the time of the write that the roll must replace, and those that had the target already. */
    nodesToGo: listNote(' '),
    nodesToStay: listNote(' '),
  }),
  {
    decode(notes) {
      const refused = Object.entries(notes).filter(([name]) => name.startsWith(REFUSED));
      return {
        ...notes,
        refusals: Object.fromEntries(refused.map(([name, cause]) => [name.slice(REFUSED.length), cause])),
      };
    },
    encode: ({ refusals = {}, ...notes }) => ({
      ...notes,
      ...Object.fromEntries(Object.entries(refusals).map(([at, cause]) => [REFUSED + at, cause])),
    }),
  },
);
export type HostedNotes = z.infer<typeof notesSchema>;

export interface HostedTypes<OfChange extends Change = Change, Pinned = unknown> {
  change: OfChange;
  snapshot: HostedSnapshot;
  write: HostedWrite;
  /** A control-plane step has no data. */
  data: Edit | undefined;
  notes: HostedNotes;
  held: HostedHold[];
  pinned: Pinned;
}

export type HostedPlanInputs = PlanInputs<HostedTypes>;
export type HostedInputs = StepInputs<HostedTypes>;
export type HostedMove = MoveOf<HostedTypes>;
