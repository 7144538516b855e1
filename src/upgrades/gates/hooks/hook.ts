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
  name,
  url: text(2000).superRefine((url, context) => {
    const fault = unsafeUrl(url);
    if (fault) context.addIssue(`The value ${fault}.`);
  }),
  secret: secretRefSchema,
  caCerts: optional(secretRefSchema),
  clusters: optional(z.array(name).min(1).max(500)),
  when: optional(z.array(z.enum(MOMENTS)).min(1)),
  timeout: optional(
    timeout.refine(
      (value) => (parseDuration(value) ?? 0) <= LONGEST_CALL_MS,
      'Is longer than the limit of 20s. A slow check answers "wait", and is asked again until its deadline.',
    ),
  ),
  deadline: optional(timeout),
});

const hooksSchema = z
  .array(hookSchema)
  .max(100)
  .superRefine((hooks, context) => {
    for (const [index, { name }] of hooks.entries())
      if (hooks.findIndex((hook) => hook.name === name) < index)
        context.addIssue({ code: 'custom', path: [index, 'name'], message: `Another hook is named "${name}".` });
  });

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
