import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Runtime } from '../platform/runtime.js';
import { adminToken } from './admin-token.js';
import { AuthGuard } from './auth.guard.js';
import { Authenticator } from './authenticator.js';
import { Limits } from './limits.js';
import { Oidc } from './oidc.js';
import { TokensController } from './tokens.controller.js';
import { TokensService } from './tokens.service.js';

async function createGuard(runtime: Runtime, tokens: TokensService): Promise<AuthGuard> {
  const { settings, log } = runtime;
  const authenticator = new Authenticator(await adminToken(settings), tokens, Oidc.configured(runtime));
  return new AuthGuard(authenticator, new Limits(settings.env, log));
}

@Module({
  providers: [
    { provide: TokensService, inject: [Runtime], useFactory: (runtime: Runtime) => new TokensService(runtime) },
    { provide: APP_GUARD, inject: [Runtime, TokensService], useFactory: createGuard },
  ],
  exports: [TokensService],
})
export class AuthModule {}

@Module({ imports: [AuthModule], controllers: [TokensController] })
export class TokensModule {}
