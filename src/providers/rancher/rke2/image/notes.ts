import { z } from 'zod';
import { problemSchema } from '../../../../contract/problem.js';
import { flagNote, numberNote, textNote } from '../../../kit/notes.js';

const alarmSchema = z.object({
  problem: problemSchema,
  /** The pools to park again. A retry prepares them from the start. */
  pools: z.array(z.string()),
});
export type Alarm = z.infer<typeof alarmSchema>;

export const notesSchema = z.object({
  /** What another writer did, kept until the brakes are back on and the step can halt. */
  alarm: z
    .codec(z.string(), alarmSchema.nullable(), {
      decode: (text) => (text === '' ? null : alarmSchema.parse(JSON.parse(text))),
      encode: (alarm) => (alarm ? JSON.stringify(alarm) : ''),
    })
    .optional(),
  /** The name of the machine config's copy. */
  clone: textNote,
  /** A `prepare` step has put everything in place. */
  prepared: flagNote,
  /** How many new machines failed before they joined. */
  failures: numberNote,
  /** The Machine that Cluster API marked for deletion. */
  leaving: textNote,
  /** The marked Machine, if Drover's hook was seen to hold it. */
  held: textNote,
  /** The `restore` step saw the new image in the machine config. */
  landed: flagNote,
  /** When the `restore` step began to wait for a late write. */
  since: numberNote,
});
