import type { HttpAnswer } from '../../platform/transport.js';
import { hex, json, type SimRequest, type World } from '../world.js';

export const API_KEY = 'simulated-ibm-api-key';
export type IbmRole = 'Viewer' | 'Operator' | 'Administrator';

export class SimIam {
  readonly keys = new Map<string, IbmRole>([[API_KEY, 'Administrator']]);
  tokenLifeSeconds = 3600;
  private readonly tokens = new Map<string, { role: IbmRole; expiresAt: number }>();

  constructor(private readonly world: World) {}

  issue({ body }: SimRequest): HttpAnswer {
    const form = new URLSearchParams(body);
    const role =
      form.get('grant_type') === 'urn:ibm:params:oauth:grant-type:apikey'
        ? this.keys.get(form.get('apikey') ?? '')
        : undefined;
    if (!role)
      return json(400, {
        errorCode: 'BXNIM0415E',
        errorMessage: 'Provided API key could not be found.',
        context: { requestId: hex(this.world, 8) },
      });
    const token = `iam-${hex(this.world, 32)}`;
    const expiresAt = this.world.timeline.now + this.tokenLifeSeconds * 1000;
    this.tokens.set(token, { role, expiresAt });
    const life = { expires_in: this.tokenLifeSeconds, expiration: Math.floor(expiresAt / 1000) };
    return json(200, { access_token: token, refresh_token: 'not_supported', token_type: 'Bearer', ...life });
  }

  roleOf({ headers }: SimRequest): IbmRole | undefined {
    const token = this.tokens.get(headers.authorization?.replace('Bearer ', '') ?? '');
    return token && token.expiresAt > this.world.timeline.now ? token.role : undefined;
  }

  expireTokens(): void {
    this.tokens.clear();
  }
}
