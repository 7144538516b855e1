import { Webhook } from 'standardwebhooks';
import type { Config, SecretRef } from './config.js';
import { badSetting } from './settings.js';
import type { HttpRequest } from './transport.js';

/** Signs calls to the user's own endpoints, after the Standard Webhooks specification. */
export class WebhookSigner {
  private readonly webhook: Webhook;

  /** A secret that begins with `whsec_` holds its key in base64. Any other is the key as it stands. */
  constructor(secret: string) {
    this.webhook = secret.startsWith('whsec_')
      ? new Webhook(secret)
      : new Webhook(new TextEncoder().encode(secret), { format: 'raw' });
  }

  /** `field` says where in the config file the reference stands. */
  static fromConfig(config: Config, field: string, ref: SecretRef): WebhookSigner {
    const secret = config.secret(field, ref);
    try {
      return new WebhookSigner(secret);
    } catch {
      throw badSetting(field, 'names a secret that begins with whsec_, but does not go on in base64');
    }
  }

  /** A signed POST. Keep `id` the same when a message is sent again, so that its receiver can tell. */
  request(url: string, id: string, payload: unknown, now: number): HttpRequest {
    const body = JSON.stringify(payload);
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now / 1000)),
      'webhook-signature': this.webhook.sign(id, new Date(now), body),
    };
    return { method: 'POST', url, headers, body };
  }
}
