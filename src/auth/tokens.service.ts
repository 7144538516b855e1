import { Injectable } from '@nestjs/common';
import { ScheduleReconciler } from '../campaigns/schedule.reconciler.js';
import type { Caller } from '../contract/caller.js';
import { durationMs } from '../contract/duration.js';
import { DroverError } from '../contract/errors.js';
import { shown } from '../contract/fields.js';
import { type Page, type PageQuery, toPage } from '../contract/page.js';
import type { NewToken, Token, TokenRequest } from '../contract/token.js';
import { type Clock, iso } from '../platform/clock.js';
import { canonicalJson, sha256 } from '../platform/json.js';
import { Runtime } from '../platform/runtime.js';
import { StreamRepository } from '../platform/store/stream-repository.js';
import type { Stream } from '../platform/store/store.js';
import { type TokenEvent, tokenKind, type TokenState, tokenStreamId } from './token-stream.js';
import { ADMIN_NAME, isTokenShaped, randomToken } from './token-text.js';

/** The named tokens. Only their hashes are stored. */
@Injectable()
export class TokensService {
  private readonly repository: StreamRepository<TokenState, TokenEvent>;
  private readonly clock: Clock;

  constructor(runtime: Runtime, schedules: ScheduleReconciler) {
    this.repository = new StreamRepository(tokenKind, runtime);
    this.clock = runtime.clock;
    schedules.callerChecks.push((caller) => this.requireUnchanged(caller));
  }

  async create({ name, role, clusters, expiresIn }: TokenRequest, { actor }: Caller): Promise<NewToken> {
    const token = randomToken();
    const expiresAt = expiresIn && iso(this.clock.now() + durationMs(expiresIn));
    const written = await this.repository.update(tokenStreamId(name), actor, (state) => {
      refuseAdminName(name);
      if (state && this.statusOf(state) === 'active') {
        throw new DroverError('conflict', 'TOKEN_EXISTS', `Token ${name} exists. Revoke it, or choose another name.`);
      }
      return [{ type: 'TokenCreated', data: { name, role, clusters, expiresAt, sha256: sha256(token) } }];
    });
    return { ...this.present(written as Stream<TokenState>), token };
  }

  async revoke(name: string, { actor }: Caller): Promise<Token> {
    refuseAdminName(name);
    const written = await this.repository.update(tokenStreamId(name), actor, (state) =>
      state && !state.revoked ? [{ type: 'TokenRevoked', data: { name } }] : [],
    );
    if (written) return this.present(written);
    const message = `There is no token ${shown(name)}. "drover tokens list" shows the names.`;
    throw new DroverError('not-found', 'UNKNOWN_TOKEN', message);
  }

  async list({ limit, cursor }: PageQuery): Promise<Page<Token>> {
    const streams = await this.repository.findReadable({ cursor: Number(cursor ?? 0), limit: limit + 1 });
    return toPage(
      streams,
      limit,
      ({ position }) => position,
      (stream) => this.present(stream),
    );
  }

  /** Asks the store each time, so that a revocation holds at once in every process. */
  async identify(token: string): Promise<Caller | undefined> {
    const [found] = isTokenShaped(token)
      ? await this.repository.find({ fingerprint: sha256(token), ended: false })
      : [];
    if (!found) return undefined;
    const { name, role, clusters, expiresAt } = found.state;
    if (this.statusOf(found.state) === 'expired') {
      const message = `Token ${name} expired at ${expiresAt}. Ask an admin for a new one.`;
      throw new DroverError('unauthenticated', 'UNAUTHENTICATED', message);
    }
    return { actor: { type: 'token', name }, role, clusters };
  }

  /** A schedule acts for the token that saved it, so it must not outlive that token's rights. */
  private async requireUnchanged({ actor, role, clusters }: Caller): Promise<void> {
    const token = actor.type === 'token' ? (await this.repository.load(tokenStreamId(actor.name)))?.state : undefined;
    if (!token) return;
    const sameRights = canonicalJson([token.role, token.clusters]) === canonicalJson([role, clusters]);
    if (sameRights && this.statusOf(token) === 'active') return;
    const message = `Token ${actor.name}, which saved this schedule, was revoked or has expired. Apply the schedule again with a valid token.`;
    throw new DroverError('forbidden', 'TOKEN_ENDED', message);
  }

  private statusOf({ revoked, expiresAt }: TokenState): Token['status'] {
    if (revoked) return 'revoked';
    return expiresAt && Date.parse(expiresAt) <= this.clock.now() ? 'expired' : 'active';
  }

  private present({ state }: Stream<TokenState>): Token {
    const { name, role, clusters = null, createdBy, createdAt, expiresAt = null } = state;
    return { name, role, clusters, status: this.statusOf(state), createdBy, createdAt: iso(createdAt), expiresAt };
  }
}

function refuseAdminName(name: string): void {
  if (name.toLowerCase() !== ADMIN_NAME) return;
  const message = `The name ${ADMIN_NAME} belongs to the first admin token. To replace that one, change DROVER_ADMIN_TOKEN and restart.`;
  throw new DroverError('conflict', 'RESERVED_NAME', message);
}
