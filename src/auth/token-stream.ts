import type { Role } from '../contract/caller.js';
import type { Actor } from '../contract/event.js';
import type { StreamKind } from '../platform/store/stream-repository.js';

interface Grant {
  name: string;
  role: Role;
  clusters?: string[];
  expiresAt?: string;
  /** The token is 256 random bits, so its SHA-256 helps nobody to find it. */
  sha256: string;
}

export type TokenEvent = { type: 'TokenCreated'; data: Grant } | { type: 'TokenRevoked'; data: { name: string } };

export interface TokenState extends Grant {
  createdBy: Actor;
  createdAt: number;
  revoked: boolean;
}

export const tokenStreamId = (name: string): string => `token:${name}`;

/** One stream per name. A name that is used again continues its stream. */
export const tokenKind: StreamKind<TokenState, TokenEvent> = {
  name: 'token',
  schemaVersion: 1,
  evolve: (state, event) =>
    event.type === 'TokenCreated'
      ? { ...event.data, createdBy: event.actor, createdAt: event.at, revoked: false }
      : { ...(state as TokenState), revoked: true },
  index: ({ revoked, sha256 }) => ({ status: revoked ? 'revoked' : 'active', ended: revoked, fingerprint: sha256 }),
};
