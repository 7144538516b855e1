import { z } from 'zod';
import { durationMs, parseDuration } from '../../../contract/duration.js';
import { fields, name, optional, text, timeout } from '../../../contract/fields.js';
import { type Config, secretRefSchema } from '../../../platform/config.js';
import { privateCa } from '../../../platform/private-ca.js';
import { type Tls, unsafeUrl } from '../../../platform/transport.js';
import { WebhookSigner } from '../../../platform/webhook.js';

const MOMENTS = ['before-drain', 'after-proof'] as const;
/** A reconcile waits for the answer, and what it has read of the cluster must not grow old meanwhile. */
const LONGEST_CALL_MS = 20_000;

const hookSchema = fields({
  name: name.describe('The name that waits and halts show. It is unique.'),
  url: text(2000)
    .superRefine((url, context) => {
      const fault = unsafeUrl(url);
      if (fault) context.addIssue(`The value ${fault}.`);
    })
    .describe('Where Drover sends its POST: https, or http on loopback. Redirects are not followed.'),
  secret: secretRefSchema.describe(
    'The key that signs each request, after the Standard Webhooks specification. One that begins with `whsec_` is base64; any other is used as it stands.',
  ),
  caCerts: optional(secretRefSchema).describe(
    'The PEM certificate of a private CA, root or intermediate. Default: the public CAs.',
  ),
  clusters: optional(z.array(name).min(1).max(500)).describe(
    'Patterns of the clusters that it covers. `drover doctor` warns of one that matches nothing. Default: every cluster.',
  ),
  when: optional(z.array(z.enum(MOMENTS)).min(1)).describe(
    '`before-drain` asks before a node is drained. `after-proof` asks once the node shows the change and `rollout.soak` is over. Default: both.',
  ),
  timeout: optional(
    timeout.refine(
      (value) => (parseDuration(value) ?? 0) <= LONGEST_CALL_MS,
      'Is longer than the limit of 20s. A slow check answers "wait", and is asked again until its deadline.',
    ),
  ).describe(
    'How long one call may take, at most `20s`. A hook that needs longer should answer `wait`. Default: `10s`.',
  ),
  deadline: optional(timeout).describe(
    'How long one node may wait at one of those moments before the upgrade halts with `HOOK_TIMEOUT`. A retry renews it. Default: `30m`.',
  ),
});

export const hooksSchema = z
  .array(hookSchema)
  .max(100)
  .superRefine((hooks, context) => {
    for (const [index, { name }] of hooks.entries())
      if (hooks.findIndex((hook) => hook.name === name) < index)
        context.addIssue({ code: 'custom', path: [index, 'name'], message: `Another hook is named "${name}".` });
  })
  .describe(
    'A hook is your own HTTP endpoint, which Drover asks before and after each node, in the order of this list. It answers 2xx with a `verdict` of `go`, `wait` or `fail`, and optionally a `message`. Any other answer, or none, counts as `wait`.',
  );

/** One of the user's own HTTP checks. */
export interface Hook {
  name: string;
  url: string;
  signer: WebhookSigner;
  tls: Tls | undefined;
  clusters: string[];
  when: readonly (typeof MOMENTS)[number][];
  timeoutMs: number;
  deadlineMs: number;
}

export function readHooks(config: Config): Hook[] {
  return (config.section('hooks', hooksSchema) ?? []).map((hook, index) => ({
    name: hook.name,
    url: hook.url,
    signer: WebhookSigner.fromConfig(config, `hooks.${index}.secret`, hook.secret),
    tls: privateCa(config, `hooks.${index}.caCerts`, hook.caCerts),
    clusters: hook.clusters ?? ['*'],
    when: hook.when ?? MOMENTS,
    timeoutMs: durationMs(hook.timeout ?? '10s'),
    deadlineMs: durationMs(hook.deadline ?? '30m'),
  }));
}
