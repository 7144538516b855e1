import { type ReactNode, useState } from 'react';
import type { StoredEvent } from '../../contract/event.js';
import { listSome } from '../../contract/nearest.js';
import { Card } from '../ui/layout.js';
import { formatDay, formatSecond, isToday } from '../ui/time.js';
import { sentence } from '../ui/words.js';
import type { Step } from './steps.js';

const FIRST_SHOWN = 8;
const TROUBLE = ['UpgradeHalted', 'StepFailed', 'DrainBlocked', 'SoakBroken', 'CheckFailed', 'SilenceFailed'];

interface Details {
  id?: string;
  step?: string | Step;
  node?: string | { name?: string };
  message?: string;
  detail?: string;
  reason?: string;
  status?: string;
  problem?: { message: string };
  request?: { summary: string };
  outcome?: { is: string; detail?: string };
  hold?: { description: string };
  intent?: { reason?: string };
  finding?: { message: string };
  workloads?: { namespace: string; name: string }[];
}

function detailOf({ data }: StoredEvent, steps: Map<string, Step>): string {
  const { id, step, node, message, detail, reason, status, problem, request, outcome, hold, intent } = data as Details;
  const { finding, workloads = [] } = data as Details;
  const moved = workloads.length > 0 ? listSome(workloads.map((one) => `${one.namespace}/${one.name}`)) : undefined;
  const subject = typeof node === 'object' ? node.name : (typeof step === 'string' ? steps.get(step) : step)?.name;
  const answer = outcome && [outcome.is, outcome.detail].filter(Boolean).join(': ');
  const text =
    message ??
    (problem ?? finding)?.message ??
    moved ??
    request?.summary ??
    hold?.description ??
    answer ??
    detail ??
    reason ??
    status ??
    intent?.reason ??
    id;
  return subject && text && !text.includes(subject) ? `${subject}: ${text}` : (text ?? subject ?? '');
}

export function EventLog({ events, steps }: { events: StoredEvent[]; steps: Map<string, Step> }): ReactNode {
  const [shown, setShown] = useState(FIRST_SHOWN);
  return (
    <Card title="Events" aside={<span className="muted">Newest first</span>}>
      <ol className="events">
        {events
          .slice(-shown)
          .reverse()
          .map((event) => (
            <li key={event.sequence}>
              <time dateTime={event.at}>
                {!isToday(event.at) && <small>{formatDay(event.at)}</small>}
                {formatSecond(event.at)}
              </time>
              <strong className={TROUBLE.includes(event.type) ? 'trouble' : undefined}>
                {sentence(event.type.replace(/(?!^)([A-Z])/g, ' $1').toLowerCase())}
              </strong>
              <span>
                {detailOf(event, steps)}{' '}
                {event.actor.type !== 'system' && <span className="tag">by {event.actor.name}</span>}
              </span>
            </li>
          ))}
      </ol>
      {events.length > shown && (
        <footer>
          <span className="muted">
            {shown} of {events.length} events
          </span>
          <button onClick={() => setShown(shown + 200)}>Show earlier ones</button>
        </footer>
      )}
    </Card>
  );
}
