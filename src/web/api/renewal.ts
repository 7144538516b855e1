import { renew } from '../../contract/issuer.js';
import type { Session } from '../../contract/login.js';
import { currentLogin, heldSession, dropToken, replaceToken } from './token.js';

const NAME = 'drover.renewal';
/** Time for the other tabs to hear of a renewal, before one of them may start its own. */
const SPREAD_MS = 250;

// An issuer may end a sign-in whose refresh token is used twice, and a duplicated tab holds a copy of it.
const tabs = new BroadcastChannel(NAME);
tabs.onmessage = ({ data }: MessageEvent<{ spent: string; next: Session }>) => replaceToken(data.spent, data.next);

let underWay: Promise<void> | undefined;

async function renewInTurn(session: Session): Promise<void> {
  await navigator.locks.request(NAME, async () => {
    if (heldSession()?.renewAt !== session.renewAt) return;
    const next = await renew(session);
    if (!next) return dropToken(session.token, 'Your sign-in has ended. Sign in again.');
    replaceToken(session.token, next);
    tabs.postMessage({ spent: session.token, next });
    await new Promise((resolve) => setTimeout(resolve, SPREAD_MS));
  });
}

/** The token to send. While the old one still works, no request waits for the issuer. */
export async function freshToken(): Promise<string | undefined> {
  const held = heldSession();
  if (held && Date.now() >= held.renewAt) {
    underWay ??= renewInTurn(held).finally(() => (underWay = undefined));
    if (Date.now() >= held.expiresAt) await underWay;
    else underWay.catch(() => undefined);
  }
  return currentLogin()?.credential.token;
}
