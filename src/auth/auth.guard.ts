import { timingSafeEqual } from 'node:crypto';
import type { CanActivate, ExecutionContext } from '@nestjs/common';
import { DroverError } from '../contract/errors.js';
import { ACCESS, type Access, type AuthenticatedRequest } from '../platform/http/route.js';
import { sha256 } from '../platform/json.js';

export class AuthGuard implements CanActivate {
  constructor(private readonly adminToken: string) {}

  canActivate(context: ExecutionContext): boolean {
    const access = Reflect.getMetadata(ACCESS, context.getHandler()) as Access | undefined;
    if (access === 'public') return true;
    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1] ?? '';
    if (!access || !timingSafeEqual(Buffer.from(sha256(token)), Buffer.from(sha256(this.adminToken)))) {
      throw new DroverError(
        'unauthenticated',
        'UNAUTHENTICATED',
        'Send a valid token as "Authorization: Bearer <token>". The CLI reads DROVER_TOKEN.',
      );
    }
    request.caller = { actor: { type: 'token', name: 'admin' }, role: 'admin' };
    request.stillAuthenticated = () => Promise.resolve(true);
    return true;
  }
}
