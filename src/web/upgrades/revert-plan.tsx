import { type ReactNode, useEffect, useState } from 'react';
import type { Plan } from '../../contract/plan.js';
import { type ApiError, asApiError, itemPath, send } from '../api/client.js';
import { toggled } from '../new-upgrade/form-values.js';
import { isBlocked, PlanView } from '../new-upgrade/plan-view.js';
import type { ReviewProps } from '../ui/confirm.js';
import { ErrorNotice } from '../ui/notice.js';

/** Shows what a revert would do. It can be confirmed only with a plan that no blocker stands against. */
export function RevertPlan({ id, onVerdict }: ReviewProps & { id: string }): ReactNode {
  const [body, setBody] = useState<{ accept?: string[] }>({});
  const [answer, setAnswer] = useState<{ plan?: Plan; error?: ApiError }>({});
  useEffect(() => {
    let wanted = true;
    send<Plan>('POST', `${itemPath('upgrades', id)}/revert/plan`, body).then(
      (plan) => {
        if (!wanted) return;
        setAnswer({ plan });
        onVerdict(isBlocked(plan) ? undefined : body);
      },
      (thrown: unknown) => wanted && setAnswer({ error: asApiError(thrown) }),
    );
    return () => {
      wanted = false;
    };
  }, [id, body, onVerdict]);

  const { accept = [] } = body;
  const { plan, error } = answer;
  function ask(accepted: string[]): void {
    onVerdict(undefined);
    setBody({ accept: accepted });
  }
  return (
    <div className="review stack" aria-live="polite">
      {plan && <PlanView plan={plan} accepted={accept} onAccept={(code, on) => ask(toggled(accept, code, on))} />}
      {plan && isBlocked(plan) && <p className="muted">A blocked plan cannot be submitted.</p>}
      {!plan && !error && <p className="muted">Reading the cluster…</p>}
      <ErrorNotice error={error} />
      {error && (
        <button type="button" onClick={() => ask(accept)}>
          Try again
        </button>
      )}
    </div>
  );
}
