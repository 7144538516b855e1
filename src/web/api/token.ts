import { useSyncExternalStore } from 'react';

const KEY = 'drover.token';

interface Login {
  token: string | null;
  /** Says why the last token was dropped. */
  notice?: string;
}

let login: Login = { token: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) };
const listeners = new Set<() => void>();

function change(next: Login, storage = sessionStorage): void {
  login = next;
  for (const one of [sessionStorage, localStorage]) one.removeItem(KEY);
  if (next.token) storage.setItem(KEY, next.token);
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const currentToken = (): string | null => login.token;
export const useLogin = (): Login => useSyncExternalStore(subscribe, () => login);
export const signIn = (token: string, remember = false): void =>
  change({ token }, remember ? localStorage : sessionStorage);

export function signOut(notice?: string): void {
  // A form's draft is not for the next person at this tab.
  sessionStorage.clear();
  change({ token: null, notice });
}

/** A signed-in link carries its token in the fragment, which no server sees. It leaves the address bar at once. */
export function takeTokenFromLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  signIn(token);
}
