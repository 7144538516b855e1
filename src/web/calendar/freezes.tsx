import type { ReactNode } from 'react';
import type { FreezeAnswer } from '../../contract/calendar.js';
import { listSome } from '../../contract/nearest.js';
import { itemPath, send } from '../api/client.js';
import { useMay, useMe } from '../api/me.js';
import { type Command, Commands } from '../ui/confirm.js';
import { Notice } from '../ui/notice.js';
import { When } from '../ui/time.js';

export const scopeOf = (patterns: string[]): string => {
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const leftOut = patterns.filter((pattern) => pattern.startsWith('!')).map((pattern) => pattern.slice(1));
  const scope = leftOut.length === patterns.length || wanted.includes('*') ? 'every cluster' : listSome(wanted, 20);
  return leftOut.length > 0 ? `${scope} but ${listSome(leftOut, 20)}` : scope;
};

export function LiftFreeze({
  freeze: { name, clusters, deleteRefusal },
  onChange,
}: {
  freeze: FreezeAnswer;
  onChange: () => void;
}): ReactNode {
  const lift: Command = {
    label: 'Lift',
    question: `Lift the freeze ${name}?`,
    consequence: `Deletes it. Upgrades of ${scopeOf(clusters)} that waited for it go on at once, within their windows.`,
    refusal: deleteRefusal,
    run: () => send('DELETE', itemPath('freezes', name)).finally(onChange),
  };
  return <Commands commands={[lift]} />;
}

export function EmergencyStop({ onChange }: { onChange: () => void }): ReactNode {
  const clusters = useMe().clusters ?? undefined;
  const stop: Command = {
    label: 'Emergency stop',
    question: `Freeze ${scopeOf(clusters ?? ['*'])} now?`,
    consequence:
      'No further disruption starts until an admin lifts the freeze. Nodes in flight are finished, including one that is being drained; to stop a drain, abort its upgrade.',
    look: 'danger',
    reason: 'required',
    run: ({ reason }) => {
      // With its milliseconds, two people who press at once each get a freeze of their own.
      const name = `stop-${new Date().toISOString().replace(/[-:]/g, '')}`;
      return send('PUT', itemPath('freezes', name), { reason, clusters }).finally(onChange);
    },
  };
  return <Commands commands={useMay('operator') ? [stop] : []} />;
}

export const FreezeNotices = ({ freezes }: { freezes: FreezeAnswer[] }): ReactNode =>
  freezes
    .filter(({ status }) => status === 'active')
    .map(({ name, reason, clusters, to, updatedBy }) => (
      <Notice key={name} tone="warn" icon="freeze" title={`Frozen: ${reason}`} name={name}>
        It covers {scopeOf(clusters)}. No disruption starts there until{' '}
        {to ? <When at={to} /> : 'an admin lifts the freeze'}. Set by {updatedBy.name}.
      </Notice>
    ));
