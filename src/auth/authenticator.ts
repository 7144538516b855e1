import { timingSafeEqual } from 'node:crypto';
import { Inject, Injectable } from '@nestjs/common';
import type { Caller } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import { sha256 } from '../platform/json.js';
import { Runtime } from '../platform/runtime.js';
import { Oidc } from './oidc.js';
import { ADMIN_NAME } from './token-text.js';
import { TokensService } from './tokens.service.js';

export const ADMIN_TOKEN = Symbol('ADMIN_TOKEN');

const digest = (token: string): Buffer => Buffer.from(sha256(token));

/** Finds out who sent a token. */
@Injectable()
export class Authenticator {
  private readonly adminDigest: Buffer;
  private readonly oidc: Oidc | undefined;

  constructor(
    @Inject(ADMIN_TOKEN) adminToken: string,
    private readonly tokens: TokensService,
    runtime: Runtime,
  ) {
    this.adminDigest = digest(adminToken);
    this.oidc = Oidc.configured(runtime);
  }

  async identify(authorization = ''): Promise<Caller> {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? '';
    if (timingSafeEqual(digest(token), this.adminDigest)) {
      return { actor: { type: 'token', name: ADMIN_NAME }, role: 'admin' };
    }
    const caller = (await this.tokens.identify(token)) ?? (await this.oidc?.identify(token));
    if (caller) return caller;
    const message = token
      ? 'The token is unknown or was revoked. Check that it is whole, or ask an admin for a new one.'
      : 'Send a token as "Authorization: Bearer <token>".';
    throw new DroverError('unauthenticated', 'UNAUTHENTICATED', message);
  }
}
