import { type Caller, hasRole } from '../../contract/caller.js';
import { DroverError } from '../../contract/errors.js';
import { type Intent, isOverride } from '../../contract/intent.js';
import { type Finding, warning } from '../../contract/problem.js';

type Accepting = Pick<Intent, 'accept'>;

function lackingRole({ accept }: Accepting, caller: Caller): string | undefined {
  const override = accept?.find(isOverride);
  return override && !hasRole(caller, 'admin') ? `Accepting ${override} needs the role admin.` : undefined;
}

/** Anybody may plan an override of the calendar, so as to show an admin what it would do. */
export function warnOfOverride(intent: Accepting, caller: Caller): Finding[] {
  const message = lackingRole(intent, caller);
  return message ? [warning('ADMIN_REQUIRED', message, 'You can plan this, and an admin has to submit it.')] : [];
}

export function refuseOverride(intent: Accepting, caller: Caller): void {
  const message = lackingRole(intent, caller);
  if (message) throw new DroverError('forbidden', 'FORBIDDEN', message);
}
