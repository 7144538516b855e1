import type { ReactNode } from 'react';
import type { Health } from '../../contract/health.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { get, itemPath } from '../api/client.js';
import { useLive } from '../api/use-live.js';
import { Card } from '../ui/layout.js';
import { Notice } from '../ui/notice.js';
import { Status } from '../ui/status.js';
import { formatSecond } from '../ui/time.js';

/** Each read asks the user's monitoring, and may ask the provider. */
const EVERY_MS = 15_000;

/** Shows the workloads that an open upgrade waits for, and the present values of its checks. */
export function HealthCards({ upgrade: { id, waitingOn, problem } }: { upgrade: Upgrade }): ReactNode {
  const path = `${itemPath('upgrades', id)}/health`;
  const cause = problem?.code ?? waitingOn?.reason ?? '';
  const awaitsWorkloads = cause.startsWith('WORKLOADS');
  // It is read again at once when the upgrade begins or ceases to wait for either.
  const key = `${path} ${awaitsWorkloads} ${cause.startsWith('CHECK')}`;
  const { data, readAt } = useLive(key, () => get<Health>(path), EVERY_MS);
  if (!data) return null;
  const { workloads, workloadsProblem, checks } = data;
  const asOf = readAt && <span className="muted">As of {formatSecond(readAt)}</span>;
  return (
    <>
      {workloadsProblem && (
        <Notice tone="warn" title="The workloads cannot be read.">
          {workloadsProblem}
        </Notice>
      )}
      {workloads.length > 0 && (
        <Card title="Workloads" aside={asOf}>
          <ul className="verdicts">
            {workloads.map(({ name, message }) => (
              <li key={name}>
                <Status status="not Ready" />
                {message}
              </li>
            ))}
          </ul>
        </Card>
      )}
      {checks.length > 0 && (
        <Card title="Checks" aside={asOf}>
          <ul className="verdicts">
            {checks.map(({ name, passes, message }) => (
              <li key={name}>
                <Status status={passes ? 'passes' : 'fails'} />
                {message}
              </li>
            ))}
          </ul>
        </Card>
      )}
    </>
  );
}
