import { Module } from '@nestjs/common';
import { APP_GUARD } from '@nestjs/core';
import { Runtime } from '../platform/runtime.js';
import { adminToken } from './admin-token.js';
import { AuthGuard } from './auth.guard.js';

@Module({
  providers: [
    {
      provide: APP_GUARD,
      inject: [Runtime],
      useFactory: async ({ settings }: Runtime) => new AuthGuard(await adminToken(settings)),
    },
  ],
})
export class AuthModule {}
