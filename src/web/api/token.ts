import { useSyncExternalStore } from 'react';
import type { Session } from '../../contract/login.js';

const KEY = 'drover.login';
/** An earlier release kept the bare token here. */
const BARE_KEY = 'drover.token';
/**
 * Local storage holds a random mark until somebody signs out, and each tab holds a copy. A tab whose copy differs
 * forgets all that it kept, so signing out also reaches a tab that was asleep or on another site at the time.
 */
const MARK = 'drover.mark';
const STORAGES = [sessionStorage, localStorage];

export type Credential = { token: string } | Session;

interface Login {
  /** Stays the same when the credential is renewed. */
  id: string;
  credential: Credential;
}

interface State {
  login?: Login;
  /** Says why a sign-in failed or has ended. */
  notice?: string;
}

let state: State = {};
const listeners = new Set<() => void>();

const randomId = (): string => String(Math.random());
const loginIn = (storage: Storage): Login | undefined =>
  (JSON.parse(storage.getItem(KEY) ?? 'null') as Login | null) ?? undefined;

/** Reads the storage each time, since another tab may have changed it. */
export function currentLogin(): Login | undefined {
  const [copy, mark] = [sessionStorage.getItem(MARK), localStorage.getItem(MARK)];
  if (copy && copy !== mark) sessionStorage.clear();
  const login = loginIn(sessionStorage) ?? loginIn(localStorage);
  if (login && mark) sessionStorage.setItem(MARK, mark);
  return login;
}

export function heldSession(): Session | undefined {
  const held = currentLogin()?.credential;
  return held && 'sso' in held ? held : undefined;
}

/** Draws the page anew, with this notice or with none. */
export function announce(notice?: string): void {
  state = { login: currentLogin(), notice };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useLogin = (): State => useSyncExternalStore(subscribe, () => state);

export function signIn(credential: Credential, remember = false): void {
  if (currentLogin()) sessionStorage.removeItem(KEY);
  if (!localStorage.getItem(MARK)) localStorage.setItem(MARK, randomId());
  (remember ? localStorage : sessionStorage).setItem(KEY, JSON.stringify({ id: randomId(), credential }));
  announce();
}

/** Signs out every tab. A form's draft goes too, since it is not for the next person at this browser. */
export function signOut(): void {
  for (const storage of STORAGES) storage.clear();
  announce();
}

/** Does nothing if that token is no longer in use, as after signing out. */
export function replaceToken(token: string, credential: Credential): void {
  for (const storage of STORAGES) {
    const login = loginIn(storage);
    if (login?.credential.token === token) storage.setItem(KEY, JSON.stringify({ ...login, credential }));
  }
}

/** Drops a token that no longer works. A form's draft stays, for when its author has signed in again. */
export function dropToken(token: string, notice: string): void {
  const holders = STORAGES.filter((storage) => loginIn(storage)?.credential.token === token);
  for (const storage of holders) storage.removeItem(KEY);
  if (holders.length > 0) announce(notice);
}

/** Takes up the stored sign-in, and follows what other tabs do to it. */
export function restoreLogin(): void {
  for (const storage of STORAGES) {
    const token = storage.getItem(BARE_KEY);
    storage.removeItem(BARE_KEY);
    if (token) signIn({ token }, storage === localStorage);
  }
  const follow = (): void => {
    if (currentLogin()?.id !== state.login?.id) announce();
  };
  addEventListener('storage', follow);
  addEventListener('pageshow', follow);
  follow();
}
