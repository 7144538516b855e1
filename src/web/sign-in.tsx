import { type ReactNode, useState } from 'react';
import type { LoginOptions } from '../contract/login.js';
import { sendWith } from './api/client.js';
import { goToIssuer, logIn } from './api/login.js';
import { useLive } from './api/use-live.js';
import { useTask } from './api/use-task.js';
import { Check, TextField } from './ui/fields.js';
import { Notice } from './ui/notice.js';
import { inViewerZone } from './ui/time.js';

export function SignIn({ notice }: { notice?: string }): ReactNode {
  const [token, setToken] = useState('');
  const [remember, setRemember] = useState(false);
  const sso = useLive('login', () => sendWith<LoginOptions>(undefined, 'GET', '/login'), 60_000).data?.sso;
  const task = useTask();
  const trouble = task.error?.message ?? notice;
  return (
    <main className="sign-in">
      <title>Sign in · Drover</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          task.run(() => logIn({ token: token.trim() }, remember));
        }}
      >
        <h1 className="brand">Drover</h1>
        <p className="muted">Watch and steer the upgrades of your clusters.</p>
        {trouble && <Notice tone="bad" title={inViewerZone(trouble)} />}
        {sso && (
          <>
            <button
              type="button"
              className="primary"
              aria-busy={task.busy}
              autoFocus={!token}
              onClick={() => task.run(() => goToIssuer(sso, remember))}
            >
              Use your company’s login
            </button>
            <p className="muted small">It takes you to {new URL(sso.issuer).host}. Or sign in with a token:</p>
          </>
        )}
        <TextField label="Token" type="password" value={token} onChange={setToken} required autoFocus />
        <Check label="Stay signed in on this device" checked={remember} onChange={setRemember} />
        <button className={sso ? undefined : 'primary'} aria-busy={task.busy}>
          Sign in
        </button>
        <p className="muted small">
          An admin makes a token with <code>drover tokens create</code>. The first one is in Drover’s data directory, or
          in <code>DROVER_ADMIN_TOKEN</code>.
        </p>
      </form>
    </main>
  );
}
