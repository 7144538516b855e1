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
  query: template(4000, CLUSTER_PLACEHOLDERS, fillQuery).describe(
    "A PromQL query. Inside quotes, `${cluster}` stands for the cluster's name and `${clusterId}` for its id. Each is escaped so that it matches only itself, also after `=~`.",
  ),
  min: optional(z.number()).describe('The lowest value that passes. Give `min`, `max` or both.'),
  max: optional(z.number()).describe('The highest value that passes.'),
})
  .superRefine(checkEndpoint)
  .refine(({ min, max }) => (min ?? max) !== undefined, 'Give max, min or both.')
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, 'No value can pass, since min is above max.');

const checkSchema = fields({
  name: name.describe('The name that waits, halts and events show. It is unique.'),
  clusters: optional(clusterPatterns).describe('Patterns of the clusters that it covers. Default: every cluster.'),
  deadline: optional(timeout).describe(
    'How long it may go on failing before the upgrade or the campaign halts with `CHECK_FAILED`. A retry renews it. Default: `30m`.',
  ),
  prometheus: optional(prometheusSchema).describe(
    'Passes when the query gives data and every series is within the bounds.',
  ),
  alertmanager: optional(
    fields({
      ...endpointShape,
      matchers: matchers(CLUSTER_PLACEHOLDERS).describe(
        'Alertmanager matchers, such as `severity="critical"`. `${cluster}` stands for the cluster\'s name and `${clusterId}` for its id.',
      ),
    }).superRefine(checkEndpoint),
  ).describe(
    'Passes when no alert that matches all the `matchers` is firing. Silenced and inhibited alerts do not count.',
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
  })
  .describe(
    'A check asks Prometheus or Alertmanager, and holds an upgrade while the answer is bad. Give each either `prometheus` or `alertmanager`. No data, NaN, a partial answer, an error and 10 seconds without an answer all count as bad.',
  );

export const silencesSchema = z
  .array(
    fields({
      alertmanager: fields(endpointShape)
        .superRefine(checkEndpoint)
        .describe('The Alertmanager in which to make the silences.'),
      clusters: optional(clusterPatterns).describe('Patterns of the clusters that it covers. Default: every cluster.'),
      matchers: matchers([...CLUSTER_PLACEHOLDERS, 'node']).describe(
        'The alerts to silence, such as `node="${node}"`. `${node}` stands for the Node\'s name, `${cluster}` for the cluster\'s name and `${clusterId}` for its id.',
      ),
    }),
  )
  .max(500)
  .describe(
    "A silence keeps a node's alerts quiet while Drover has that node out of service. It lasts 15 minutes and is renewed every 10, so it runs out if Drover dies. One that cannot be made is a warning, and stops nothing.",
  );
