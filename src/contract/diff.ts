import { z } from 'zod';
import { calendarName, freezeSchema, windowSchema } from './calendar.js';
import { ROLES } from './caller.js';
import { MOST_DOCUMENTS } from './documents.js';
import { fields, optional } from './fields.js';
import { findingSchema } from './problem.js';

const fieldChangeSchema = z.object({ field: z.string(), from: z.unknown(), to: z.unknown() });
export type FieldChange = z.infer<typeof fieldChangeSchema>;

const diffSchema = z
  .object({
    action: z.enum(['new', 'changed', 'unchanged', 'delete']),
    fields: z.array(fieldChangeSchema).describe('Of a changed document. Null stands for a field that is left out.'),
    needs: z.enum(ROLES).describe('The least role that may apply it.'),
    refusal: z.string().optional().describe('Why this caller may not apply it.'),
    note: z.string().optional(),
  })
  .describe('How the document differs from what the server holds.');
export type Diff = z.infer<typeof diffSchema>;

/** This is the plan of a window or a freeze, and what the plan of any other document also has. */
export const documentPlanSchema = z.object({ diff: diffSchema, findings: z.array(findingSchema) });
export type DocumentPlan = z.infer<typeof documentPlanSchema>;

export const setQuerySchema = z.object({
  set: optional(calendarName).describe(
    "The set of files that the document belongs to. A `PUT` marks it as that set's. A `DELETE` is refused with 409 unless it is that set's.",
  ),
});
export type SetQuery = z.output<typeof setQuerySchema>;

const listOf = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).max(MOST_DOCUMENTS).default([]);

export const namedWindowSchema = windowSchema.safeExtend({ name: calendarName });
export const namedFreezeSchema = freezeSchema.safeExtend({ name: calendarName });

export const applySchema = fields({
  set: setQuerySchema.shape.set.describe('The set of files that the documents belong to.'),
  windows: listOf(namedWindowSchema).describe('The windows that are saved with it.'),
  freezes: listOf(namedFreezeSchema).describe('The freezes that are saved with it.'),
  deletedWindows: listOf(calendarName).describe('The names of the windows that are deleted with it.'),
  deletedFreezes: listOf(calendarName).describe('The names of the freezes that are deleted with it.'),
}).describe('What is applied together with the document. The plan takes it as done.');
export type Apply = z.output<typeof applySchema>;

export const setMemberSchema = z.object({
  kind: z.enum(['Schedule', 'Window', 'Freeze']),
  name: z.string(),
  usedBy: z.array(z.string()).describe('What keeps a window from being deleted, as in "schedule weekly".'),
  diff: diffSchema.describe('Its deletion.'),
});
export type SetMember = z.infer<typeof setMemberSchema>;
