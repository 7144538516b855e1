import type { HttpAnswer } from '../../platform/transport.js';
import { hex, json, type SimRequest, type World } from '../world.js';

export const API_KEY = 'simulated-ibm-api-key';
export type IbmRole = 'Viewer' | 'Operator' | 'Administrator';

export class SimIam {
  readonly keys = new Map<string, IbmRole>([[API_KEY, 'Administrator']]);
  /** Any key's token may assume a trusted profile, while a pod needs the profile's `podToken`. */
  readonly profiles = new Map<string, { role: IbmRole; podToken?: string }>();
  tokenLifeSeconds = 3600;
  private readonly tokens = new Map<string, { role: IbmRole; expiresAt: number }>();

  constructor(private readonly world: World) {}

  issue({ body }: SimRequest): HttpAnswer {
    const form = new URLSearchParams(body);
    const role = this.granted(form);
    if (!role)
      return json(400, {
        errorCode: 'BXNIM0415E',
        errorMessage: form.has('apikey')
          ? 'Provided API key could not be found.'
          : 'The profile does not trust the caller.',
        context: { requestId: hex(this.world, 8) },
      });
    const token = `iam-${hex(this.world, 32)}`;
    const expiresAt = this.world.timeline.now + this.tokenLifeSeconds * 1000;
    this.tokens.set(token, { role, expiresAt });
    const life = { expires_in: this.tokenLifeSeconds, expiration: Math.floor(expiresAt / 1000) };
    return json(200, { access_token: token, refresh_token: 'not_supported', token_type: 'Bearer', ...life });
  }

  roleOf({ headers }: SimRequest): IbmRole | undefined {
    return this.roleOfToken(headers.authorization?.replace('Bearer ', '') ?? '');
  }

  expireTokens(): void {
    this.tokens.clear();
  }

  private roleOfToken(text: string): IbmRole | undefined {
    const token = this.tokens.get(text);
    return token && token.expiresAt > this.world.timeline.now ? token.role : undefined;
  }

  private granted(form: URLSearchParams): IbmRole | undefined {
    const profile = this.profiles.get(form.get('profile_id') ?? '');
    switch (form.get('grant_type')) {
      case 'urn:ibm:params:oauth:grant-type:apikey':
        return this.keys.get(form.get('apikey') ?? '');
      case 'urn:ibm:params:oauth:grant-type:cr-token':
        return profile?.podToken === form.get('cr_token') ? profile.role : undefined;
      case 'urn:ibm:params:oauth:grant-type:assume':
        return this.roleOfToken(form.get('access_token') ?? '') && profile?.role;
      default:
        return undefined;
    }
  }
}
