import { randomBytes } from 'node:crypto';

/** The actor's name for the first admin token. */
export const ADMIN_NAME = 'admin';

/** The prefix lets secret scanners find a leaked one. */
export const randomToken = (): string => `drv_${randomBytes(32).toString('base64url')}`;

export const isTokenShaped = (text: string): boolean => /^drv_[\w-]{43}$/.test(text);
