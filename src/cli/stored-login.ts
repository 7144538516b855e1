import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { DroverError } from '../contract/errors.js';
import type { Session } from '../contract/login.js';

/** Longer than a renewal can take, so a lock of this age was left by a command that was killed. */
const STALE_LOCK_MS = 30_000;

const ended = (why: string): DroverError =>
  new DroverError('unauthenticated', 'UNAUTHENTICATED', `${why} Run "drover login".`);

/** What `drover login` keeps for one server, in a file that only the user can read. */
export class StoredLogin {
  private readonly file: string;

  constructor(private readonly url: string) {
    const { origin, pathname } = new URL(url);
    const name = encodeURIComponent(origin + pathname.replace(/\/+$/, ''));
    this.file = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'drover', 'logins', `${name}.json`);
  }

  exists(): boolean {
    return existsSync(this.file);
  }

  save(session: Session): Promise<void> {
    return this.locked(() => this.write(session));
  }

  /** Returns what was kept, if it could be read. */
  forget(): Promise<Session | undefined> {
    return this.locked(() => {
      const session = this.read();
      rmSync(this.file, { force: true });
      return session;
    });
  }

  /** The token to send, renewed if it is about to expire. */
  async token(): Promise<string> {
    const session = this.require();
    return Date.now() < session.renewAt ? session.token : this.locked(() => this.renewed());
  }

  private async renewed(): Promise<string> {
    const session = this.require();
    if (Date.now() < session.renewAt) return session.token;
    const { renew } = await import('../contract/issuer.js');
    const next = await renew(session).catch((error: unknown) => {
      if (Date.now() >= session.expiresAt) throw error;
      // The old token serves to its end, so that an issuer that hangs does not slow every request.
      return { ...session, renewAt: session.expiresAt };
    });
    if (!next) throw ended(`Your sign-in to ${this.url} has ended.`);
    this.write(next);
    return next.token;
  }

  private require(): Session {
    const session = this.read();
    if (!session?.token) throw ended(`Cannot read your sign-in from ${this.file}.`);
    return session;
  }

  private read(): Session | undefined {
    try {
      return JSON.parse(readFileSync(this.file, 'utf8')) as Session;
    } catch {
      return undefined;
    }
  }

  /** Another command may be reading, so the file is replaced whole. */
  private write(session: Session): void {
    writeFileSync(`${this.file}.new`, JSON.stringify(session), { mode: 0o600 });
    renameSync(`${this.file}.new`, this.file);
  }

  /** Commands take turns, since an issuer may end a sign-in whose refresh token is used twice. */
  private async locked<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const lock = `${this.file}.lock`;
    mkdirSync(dirname(lock), { recursive: true, mode: 0o700 });
    while (!take(lock)) await new Promise((resolve) => setTimeout(resolve, 50));
    try {
      return await work();
    } finally {
      rmSync(lock, { force: true });
    }
  }
}

function take(lock: string): boolean {
  try {
    writeFileSync(lock, '', { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    if (takenAt && Date.now() - takenAt > STALE_LOCK_MS) rmSync(lock, { force: true });
    return false;
  }
}
