import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { CalendarModule } from '../calendar/calendar.module.js';
import { CampaignsModule } from '../campaigns/campaigns.module.js';
import { Runtime } from '../platform/runtime.js';
import { UpgradesModule } from '../upgrades/upgrades.module.js';
import { adminToken } from './admin-token.js';
import { AuthGuard } from './auth.guard.js';
import { ADMIN_TOKEN, Authenticator } from './authenticator.js';
import { Limits } from './limits.js';
import { LoginController } from './login.controller.js';
import { PoliciesService } from './policies.service.js';
import { TokensController } from './tokens.controller.js';
import { TokensService } from './tokens.service.js';

@Module({
  imports: [CalendarModule, UpgradesModule, CampaignsModule],
  providers: [
    TokensService,
    PoliciesService,
    Authenticator,
    Limits,
    { provide: ADMIN_TOKEN, inject: [Runtime], useFactory: ({ settings }: Runtime) => adminToken(settings) },
    { provide: APP_GUARD, useClass: AuthGuard },
  ],
  exports: [TokensService],
})
export class AuthModule {}

@Module({ imports: [AuthModule], controllers: [LoginController, TokensController] })
export class AuthApiModule {}
