import { z } from 'zod';
import { calendarName } from './calendar.js';
import { changeSchema } from './changes.js';
import { clusterRefSchema } from './cluster.js';
import { actorSchema } from './event.js';
import { duration, fields, name, optional, shown, text } from './fields.js';
import { intentFields } from './intent.js';
import { pageFields } from './page.js';
import { estimateSchema, planSchema, sourceChangeSchema } from './plan.js';
import { findingSchema, problemSchema } from './problem.js';
import { STATUSES } from './status.js';
import { termsSchema } from './terms.js';
import { actionFields, commandBodySchema, waitSchema } from './upgrade.js';

/** A name may hold no "@", which is kept for the campaigns that schedules start. */
export const campaignName = calendarName;

const { cluster: _cluster, supersedes: _supersedes, ...sharedFields } = intentFields;
const sharedIntentSchema = fields({ ...sharedFields, change: optional(changeSchema) });
export type SharedIntent = z.output<typeof sharedIntentSchema>;

const patterns = z
  .array(name)
  .min(1, 'An empty list names no cluster. Give a name or a pattern.')
  .max(1000)
  .describe(
    'Names or patterns of its clusters. A cluster belongs to the first wave that matches it at submission. Clusters start in the order of the patterns, and then by name.',
  );

const TOLERATE = 'Give a number of clusters from 0 to 1000, such as 2, or a percentage of the wave, such as 5%.';
const tolerance = z.union(
  [z.int(TOLERATE).min(0, TOLERATE).max(1000, TOLERATE), z.string().regex(/^(100|\d{1,2}(\.\d{1,2})?)%$/, TOLERATE)],
  TOLERATE,
);

const waveSchema = fields({
  name: text(100).describe('The name of the wave, which no other wave of the document may have.'),
  clusters: patterns,
  concurrency: optional(z.int().min(1).max(100)).describe(
    'How many of its clusters are upgraded at once. Default: `1`.',
  ),
  soak: optional(duration).describe(
    'How long its clusters must stay healthy, without a break, before the next wave starts or the campaign ends. Default: `0s`.',
  ),
  approval: optional(z.enum(['required', 'none'])).describe(
    'With `required`, the wave waits for `drover campaigns approve`, which can also be given ahead of its turn. Default: `none`.',
  ),
  tolerate: optional(tolerance).describe(
    'How many of its clusters may fail before the campaign halts: a count, or a percentage of the wave such as `5%`, rounded down. A tolerated failure makes the campaign end as `partial`. Default: `0`.',
  ),
  intent: optional(sharedIntentSchema).describe(
    'Overrides the shared `intent` for this wave, field by field, also within `rollout`. A `change` is replaced whole.',
  ),
});
export type WaveDocument = z.output<typeof waveSchema>;

const waves = z.array(waveSchema).min(1, 'An empty list holds no wave. Give at least one.').max(50);
const intent = optional(sharedIntentSchema).describe(
  'What each cluster gets: the fields of an Upgrade, without `kind`, `name`, `cluster` and `supersedes`. It needs a `change`, unless every wave has its own.',
);

function checkWaves(document: { intent?: SharedIntent; waves?: WaveDocument[] }, context: z.RefinementCtx): void {
  const refuse = (path: PropertyKey[], message: string): void => context.addIssue({ code: 'custom', path, message });
  const all = document.waves ?? [];
  if (!document.intent?.change && !all.some((wave) => wave.intent?.change))
    return refuse(['intent', 'change'], 'Is required. Say what the clusters should run.');
  for (const [index, wave] of all.entries()) {
    if (all.findIndex((other) => other.name === wave.name) < index)
      refuse(['waves', index, 'name'], `Another wave is called ${shown(wave.name)}. Give each its own name.`);
    if (!wave.intent?.change && !document.intent?.change)
      refuse(['waves', index, 'intent', 'change'], 'Is required, since the shared intent has no change.');
    const notBefore = wave.intent?.notBefore ?? document.intent?.notBefore;
    const notAfter = wave.intent?.notAfter ?? document.intent?.notAfter;
    if (notBefore && notAfter && Date.parse(notBefore) >= Date.parse(notAfter))
      refuse(['waves', index], 'Its notAfter is not later than its notBefore, so nothing could ever start.');
  }
}

export const campaignSchema = fields({
  kind: optional(z.literal('Campaign')).describe('The kind of document.'),
  name: optional(campaignName).describe(
    'The name of the campaign. A campaign never changes, so a different document needs a new name. Letters and digits, and after the first also `.`, `_` and `-`.',
  ),
  after: optional(name).describe(
    'The name of another campaign, which must exist. This one plans its clusters and starts only once that one has succeeded, and halts if that one ends in any other way.',
  ),
  intent,
  waves: waves.describe('The groups of clusters, in the order in which they are upgraded.'),
}).superRefine(checkWaves);
export type CampaignDocument = z.output<typeof campaignSchema>;

export const scheduleSchema = fields({
  kind: optional(z.literal('Schedule')).describe('The kind of document.'),
  name: optional(campaignName).describe(
    "The name of the schedule. Each of its campaigns adds the opening's start in UTC, as in `weekly-patch@2027-01-09T2100Z`. Letters and digits, and after the first also `.`, `_` and `-`.",
  ),
  window: name.describe(
    'The name of a Window. Each opening starts one campaign, unless the last has not ended. The upgrades obey this window too, unless `intent` names another.',
  ),
  intent: intent.describe(
    'What each cluster gets, as in a Campaign. It can neither have `notAfter` nor accept `FROZEN`.',
  ),
  waves: optional(waves).describe(
    'The waves of each campaign. Their patterns are matched anew at each opening. Give either `waves` or `clusters`.',
  ),
  clusters: optional(patterns).describe('Names or patterns of clusters, in place of `waves`. They make one wave.'),
}).superRefine((document, context) => {
  if (!document.waves === !document.clusters)
    context.addIssue({ code: 'custom', path: ['waves'], message: 'Give either waves or clusters.' });
  else checkWaves(document, context);
  const intents = [document.intent, ...(document.waves ?? []).map((wave) => wave.intent)];
  for (const [index, { accept, notAfter } = {}] of intents.entries()) {
    const refuse = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [...(index ? ['waves', index - 1] : []), 'intent', field], message });
    if (accept?.includes('FROZEN'))
      refuse('accept', 'A schedule cannot accept FROZEN, since every later run would then ignore every freeze.');
    if (notAfter) refuse('notAfter', 'A schedule has no end. Remove the field, and delete the schedule to stop it.');
  }
});
export type ScheduleDocument = z.output<typeof scheduleSchema>;

const leftOutSchema = z.object({
  cluster: clusterRefSchema,
  reason: problemSchema,
  cause: z
    .enum(['blocked', 'not-applicable'])
    .describe('A blocked cluster makes the campaign partial. One that has no such change to make does not.'),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const waveFields = {
  name: z.string(),
  summary: z.string().describe('What it does, in a few words.'),
  concurrency: z.number(),
  soak: z.string(),
  approval: z.enum(['required', 'none']),
  tolerate: z.number().describe('How many of its clusters may fail.'),
  leftOut: z.array(leftOutSchema).describe('The clusters that cannot take the change.'),
};

export const campaignPlanSchema = z.object({
  waves: z.array(z.object({ ...waveFields, clusters: z.array(planSchema), estimate: estimateSchema })),
  findings: z.array(findingSchema).describe('About the whole campaign. Each cluster has its own too.'),
  estimate: estimateSchema.describe('With soaks and windows, and as if each approval came at once.'),
});
export type CampaignPlan = z.infer<typeof campaignPlanSchema>;

const CAMPAIGN_COMMANDS = ['approve', 'pause', 'resume', 'retry', 'skip', 'abort'] as const;
export type CampaignCommandName = (typeof CAMPAIGN_COMMANDS)[number];

export const approveBodySchema = fields({
  ...commandBodySchema.shape,
  wave: optional(text(100)).describe(
    'The wave to approve, also ahead of its turn. Default: the wave whose turn it is.',
  ),
});

const progressSchema = z.object({ done: z.number(), total: z.number() });

const memberSchema = z.object({
  cluster: clusterRefSchema,
  status: z.enum(['pending', 'skipped', ...STATUSES]).describe("Its upgrade's, once it has one."),
  upgrade: z.string().nullable(),
  progress: progressSchema.nullable(),
  tolerated: problemSchema.nullable().describe('The failure that its wave went on in spite of.'),
});
export type CampaignMember = z.infer<typeof memberSchema>;

const waveAnswerSchema = z.object({
  ...waveFields,
  status: z.enum(['pending', 'running', 'soaking', 'done', 'aborted']),
  terms: termsSchema,
  approvedBy: actorSchema.nullable(),
  approvable: z.boolean().describe('It lacks an approval, which can be given now by naming the wave.'),
  approvalRefusal: z.string().optional().describe('Why the caller may not give that approval.'),
  clusters: z.array(memberSchema),
});
export type CampaignWave = z.infer<typeof waveAnswerSchema>;

const shortfallSchema = z
  .array(
    z.object({
      code: z.string(),
      message: z.string().describe('As it reads for the first of the clusters.'),
      clusters: z.array(z.string()),
    }),
  )
  .describe('The clusters that it goes without, by cause, the commonest first. Any of them makes it end as partial.');

export const campaignAnswerSchema = z.object({
  name: z.string(),
  schedule: z.string().nullable().describe('The schedule that started it.'),
  after: z.string().nullable().describe('The campaign that has to succeed first.'),
  intent: sharedIntentSchema,
  summary: z.string(),
  status: z.enum(STATUSES),
  waitingOn: waitSchema.nullable(),
  problem: problemSchema.nullable().describe('Why it has halted. On an aborted campaign, why planning refused it.'),
  planning: progressSchema.nullable().describe('The clusters that have been planned, until all have.'),
  progress: progressSchema.describe('Counted in clusters.'),
  shortfall: shortfallSchema,
  waves: z.array(waveAnswerSchema),
  findings: z.array(findingSchema),
  sourceChanges: z.array(sourceChangeSchema.extend({ cluster: z.string() })).describe('The edits for your Terraform.'),
  actions: z.array(z.object({ name: z.enum(CAMPAIGN_COMMANDS), ...actionFields })),
  submittedBy: actorSchema,
  submittedAt: z.string(),
  endedAt: z.string().nullable(),
});
export type Campaign = z.infer<typeof campaignAnswerSchema>;

const runSchema = z.object({
  opening: z.string(),
  campaign: z.string().nullable().describe('Null when this opening started none.'),
  problem: problemSchema.nullable().describe('Why it started none.'),
});
export type ScheduleRun = z.infer<typeof runSchema>;

export const scheduleAnswerSchema = z.object({
  name: z.string(),
  window: z.string(),
  intent: sharedIntentSchema,
  waves: z.array(waveSchema),
  set: z.string().optional().describe('The set of files that it belongs to.'),
  nextRun: z.string().nullable().describe('The next opening that it has not dealt with.'),
  problem: problemSchema.nullable().describe('What keeps it from starting a campaign now.'),
  runs: z.array(runSchema).describe('The last 20 openings, newest first.'),
  submittedBy: actorSchema,
  submittedAt: z.string(),
});
export type Schedule = z.infer<typeof scheduleAnswerSchema>;

export const campaignQuerySchema = fields({
  ...pageFields,
  status: optional(z.enum(STATUSES)).describe('Only campaigns with this status.'),
  schedule: optional(name).describe('Only the campaigns that this schedule started.'),
});
export type CampaignQuery = z.output<typeof campaignQuerySchema>;
