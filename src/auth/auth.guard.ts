import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import type { Request } from 'express';
import { type Caller, hasRole } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import { ACCESS, type Access, type AuthenticatedRequest, EVERY_CLUSTER } from '../platform/http/route.js';
import { Authenticator } from './authenticator.js';
import { Limits } from './limits.js';

const forbidden = (message: string): DroverError => new DroverError('forbidden', 'FORBIDDEN', message);

/** Holds every request to what its route declares with `@Route`. */
@Injectable()
export class AuthGuard implements CanActivate {
  constructor(
    private readonly authenticator: Authenticator,
    private readonly limits: Limits,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = Reflect.getMetadata(ACCESS, context.getHandler()) as Access | undefined;
    if (access === 'public') return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const caller = await this.logIn(request);
    const { actor, role, clusters } = caller;
    await this.limits.countRequest(actor);
    if (!access) throw forbidden('This route declares no role, so nobody may use it.');
    if (!hasRole(caller, access))
      throw forbidden(`This needs the role ${access}, and ${actor.name} has the role ${role}.`);
    if (clusters && Reflect.getMetadata(EVERY_CLUSTER, context.getHandler())) {
      throw forbidden(`This concerns every cluster, and ${actor.name} is limited to ${clusters.join(', ')}.`);
    }
    request.caller = caller;
    request.stillAuthenticated = () =>
      this.authenticator.identify(request.headers.authorization).then(
        () => true,
        () => false,
      );
    return true;
  }

  private async logIn({ headers, socket }: Request): Promise<Caller> {
    try {
      return await this.authenticator.identify(headers.authorization);
    } catch (error) {
      if (headers.authorization && error instanceof DroverError && error.kind === 'unauthenticated') {
        await this.limits.countFailedLogin(socket.remoteAddress ?? 'an unknown address');
      }
      throw error;
    }
  }
}
