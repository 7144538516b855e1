import { z } from 'zod';
import { fields, name, optional, text, timeout } from '../contract/fields.js';
import { clusterPatterns } from '../contract/token.js';
import { checkEndpoint, endpointShape } from './endpoint.js';
import { fillMatcher } from './matchers.js';
import { CLUSTER_PLACEHOLDERS, TemplateError, type Values } from './placeholders.js';
import { fillQuery } from './promql.js';

/** Text that `fill` can read, with these placeholders and no others. */
function template(longest: number, names: string[], fill: (given: string, values: Values) => unknown): z.ZodString {
  return text(longest).superRefine((given, context) => {
    try {
      fill(given, Object.fromEntries(names.map((one) => [one, one])));
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      context.addIssue(error.message);
    }
  });
}

const matchers = (names: string[]): z.ZodArray<z.ZodString> =>
  z
    .array(template(1000, names, fillMatcher))
    .min(1)
    .max(20);

const prometheusSchema = fields({
  ...endpointShape,
  query: template(4000, CLUSTER_PLACEHOLDERS, fillQuery),
  min: optional(z.number()),
  max: optional(z.number()),
})
  .superRefine(checkEndpoint)
  .refine(({ min, max }) => (min ?? max) !== undefined, 'Give max, min or both.')
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, 'No value can pass, since min is above max.');

const checkSchema = fields({
  name,
  clusters: optional(clusterPatterns),
  deadline: optional(timeout),
  prometheus: optional(prometheusSchema),
  alertmanager: optional(
    fields({ ...endpointShape, matchers: matchers(CLUSTER_PLACEHOLDERS) }).superRefine(checkEndpoint),
  ),
}).refine(({ prometheus, alertmanager }) => !prometheus !== !alertmanager, 'Give either prometheus or alertmanager.');
export type CheckEntry = z.output<typeof checkSchema>;

export const checksSchema = z
  .array(checkSchema)
  .max(500)
  .superRefine((checks, context) => {
    for (const [index, { name }] of checks.entries())
      if (checks.findIndex((check) => check.name === name) < index)
        context.addIssue({ code: 'custom', path: [index, 'name'], message: `Another check is named "${name}".` });
  });

export const silencesSchema = z
  .array(
    fields({
      alertmanager: fields(endpointShape).superRefine(checkEndpoint),
      clusters: optional(clusterPatterns),
      matchers: matchers([...CLUSTER_PLACEHOLDERS, 'node']),
    }),
  )
  .max(500);
