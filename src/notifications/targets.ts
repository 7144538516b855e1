import { z } from 'zod';
import type { ClusterRef } from '../contract/cluster.js';
import { fields, name, optional, text } from '../contract/fields.js';
import { clusterPatterns } from '../contract/token.js';
import { type Config, secretRefSchema } from '../platform/config.js';
import { matchesCluster } from '../platform/patterns.js';
import { privateCa } from '../platform/private-ca.js';
import { keepSecret } from '../platform/secrets.js';
import { endpointSetting } from '../platform/settings.js';
import type { HttpRequest } from '../platform/transport.js';
import { WebhookSigner } from '../platform/webhook.js';
import { type Notice, NOTICE_TYPES } from './notice.js';
import { slackRequest } from './slack.js';

const common = {
  name: name.describe('The name of the target. It is unique, and undelivered messages wait under it.'),
  events: optional(z.array(z.enum(NOTICE_TYPES)).min(1)).describe('The events to send. Default: all.'),
  clusters: optional(clusterPatterns).describe(
    'Patterns of the clusters to report on. A campaign is reported if it has any of them. Default: every cluster.',
  ),
  caCerts: optional(secretRefSchema).describe(
    'The PEM certificate of a private CA, root or intermediate. Default: the public CAs.',
  ),
};
const targetSchema = z.discriminatedUnion(
  'type',
  [
    fields({
      ...common,
      type: z.literal('webhook'),
      url: text(2000).describe('Where Drover sends its POST: https, or http on loopback.'),
      secret: secretRefSchema.describe(
        'The key that signs each request, after the Standard Webhooks specification. One that begins with `whsec_` is base64; any other is used as it stands.',
      ),
    }).describe('A signed POST of JSON to an endpoint of your own.'),
    fields({
      ...common,
      type: z.literal('slack'),
      url: secretRefSchema.describe(
        'The URL of the incoming webhook. It is a secret, since whoever knows it can post.',
      ),
    }).describe('A message to an incoming webhook of Slack.'),
  ],
  { error: 'Give the type webhook or slack.' },
);
export const targetsSchema = z
  .array(targetSchema)
  .max(20)
  .refine((all) => new Set(all.map((one) => one.name)).size === all.length, 'Two have the same name. Rename one.')
  .describe(
    'Each entry is a target that Drover tells when work starts, halts, ends or needs approval. A message that gets no 2xx answer within 10 seconds is sent again for up to 30 days, after pauses that grow from 1 second to 5 minutes and heed `Retry-After`.',
  );

export interface Target {
  name: string;
  hears(type: Notice['type'], about: ClusterRef[]): boolean;
  request(id: string, notice: Notice, now: number): HttpRequest;
}

function requester(target: z.output<typeof targetSchema>, field: string, config: Config): Target['request'] {
  const url = target.type === 'slack' ? config.secret(`${field}.url`, target.url) : target.url;
  endpointSetting(`${field}.url`, url);
  const tls = privateCa(config, `${field}.caCerts`, target.caCerts);
  if (target.type === 'slack') {
    // Whoever knows the path can post, and an error may quote it without the host.
    if (new URL(url).pathname.startsWith('/services/')) keepSecret(new URL(url).pathname);
    return (_id, notice) => ({ ...slackRequest(url, notice), tls });
  }
  const signer = WebhookSigner.fromConfig(config, `${field}.secret`, target.secret);
  return (id, notice, now) => ({ ...signer.request(url, id, notice, now), tls });
}

export function readTargets(config: Config): Target[] {
  return (config.section('notifications', targetsSchema) ?? []).map((target, index) => {
    const { name, events = NOTICE_TYPES, clusters } = target;
    return {
      name,
      hears: (type, about) =>
        events.includes(type) && (!clusters || about.some((one) => matchesCluster(clusters, one))),
      request: requester(target, `notifications.${index}`, config),
    };
  });
}
