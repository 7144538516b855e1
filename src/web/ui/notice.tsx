import type { ReactNode } from 'react';
import { pathOfCode } from '../../contract/codes/path.js';
import type { Finding, Problem } from '../../contract/problem.js';
import type { Wait } from '../../contract/upgrade.js';
import type { ApiError } from '../api/client.js';
import { Icon, type IconName } from './icon.js';
import type { Tone } from './status.js';
import { Countdown, inViewerZone } from './time.js';

interface NoticeProps {
  tone: Tone;
  icon?: IconName;
  title: ReactNode;
  /** It is shown as a link to its entry. */
  code?: string;
  /** It is shown in the place of a code, and links to nothing. */
  name?: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, icon = 'alert', title, code, name, action, children }: NoticeProps): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={icon} />
      <div>
        <strong>{title}</strong>
        {children && <div className="body">{children}</div>}
      </div>
      {code && (
        <code className="code">
          <a href={pathOfCode(code)} target="_blank" title="What this means, and what to do">
            {code}
          </a>
        </code>
      )}
      {name && <code className="code">{name}</code>}
      {action}
    </div>
  );
}

export function FindingNotice({ finding, children }: { finding: Finding; children?: ReactNode }): ReactNode {
  const blocks = finding.severity === 'blocker';
  const title = `${blocks ? 'Blocker' : 'Warning'}: ${inViewerZone(finding.message)}`;
  return (
    <Notice tone={blocks ? 'bad' : 'warn'} icon={blocks ? 'cross' : 'alert'} title={title} code={finding.code}>
      {finding.hint}
      {children}
    </Notice>
  );
}

export const Findings = ({ findings }: { findings: Finding[] }): ReactNode =>
  findings.map((finding, index) => <FindingNotice key={index} finding={finding} />);

export function ErrorNotice({ error }: { error?: ApiError }): ReactNode {
  if (!error) return null;
  const { code, errors = [], findings = [] } = error.problem ?? {};
  const others = errors.filter(({ message }) => !error.message.includes(message));
  return (
    <>
      <Notice tone="bad" title={error.message} code={code}>
        {others.length > 0 &&
          others.map(({ pointer, message }, index) => (
            <p key={index}>
              <code>{pointer}</code> {message}
            </p>
          ))}
      </Notice>
      <Findings findings={findings} />
    </>
  );
}

interface SituationProps {
  status: string;
  problem: Problem | null;
  waitingOn: Wait | null;
}

/** Says what an upgrade or a campaign is doing, or why it has stopped. */
export function Situation({ status, problem, waitingOn }: SituationProps): ReactNode {
  if (problem)
    return (
      <Notice tone="bad" title={inViewerZone(problem.message)} code={problem.code}>
        {problem.hint}
      </Notice>
    );
  if (status === 'paused')
    return (
      <Notice tone="warn" icon="pause" title="Paused by a person.">
        Nothing new starts until it is resumed.
      </Notice>
    );
  if (!waitingOn) return null;
  const { reason, message, until } = waitingOn;
  const running = status === 'running';
  const [tone, icon]: [Tone, IconName] =
    reason === 'APPROVAL' ? ['warn', 'person'] : running ? ['busy', 'spin'] : ['plain', 'clock'];
  return (
    <Notice tone={tone} icon={icon} title={inViewerZone(message)} code={reason}>
      {until ? (
        <>
          {running && reason !== 'SOAK' ? 'Its deadline is ' : 'Until '}
          <Countdown at={until} />.
        </>
      ) : reason === 'APPROVAL' ? (
        'It waits until somebody approves.'
      ) : (
        !running && reason !== 'PLANNING' && 'How long is not known.'
      )}
    </Notice>
  );
}
