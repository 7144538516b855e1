import { type ReactNode, useState } from 'react';
import { send } from './api/client.js';
import { signIn } from './api/token.js';
import { useTask } from './api/use-task.js';
import { Check, TextField } from './ui/fields.js';
import { Notice } from './ui/notice.js';

export function SignIn({ notice }: { notice?: string }): ReactNode {
  const [token, setToken] = useState('');
  const [remember, setRemember] = useState(false);
  const task = useTask();
  const trouble = task.error?.message ?? notice;
  return (
    <main className="sign-in">
      <title>Sign in · Drover</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          task.run(() => send('GET', '/me', undefined, token.trim()).then(() => signIn(token.trim(), remember)));
        }}
      >
        <h1 className="brand">Drover</h1>
        <p className="muted">Watch and steer the upgrades of your clusters.</p>
        {trouble && <Notice tone="bad" title={trouble} />}
        <TextField label="Token" type="password" value={token} onChange={setToken} required autoFocus />
        <Check label="Stay signed in on this device" checked={remember} onChange={setRemember} />
        <button className="primary" aria-busy={task.busy}>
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
