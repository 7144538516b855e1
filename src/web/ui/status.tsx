import type { ReactNode } from 'react';
import type { Campaign } from '../../contract/campaign.js';
import type { Upgrade } from '../../contract/upgrade.js';
import { Icon, type IconName } from './icon.js';
import { sentence } from './words.js';

export type Tone = 'plain' | 'busy' | 'good' | 'warn' | 'bad' | 'soak';

const LOOKS: Record<string, [Tone, IconName]> = {
  waiting: ['plain', 'clock'],
  running: ['busy', 'spin'],
  paused: ['warn', 'pause'],
  halted: ['bad', 'alert'],
  succeeded: ['good', 'check'],
  partial: ['warn', 'minus'],
  aborted: ['plain', 'cross'],
  draining: ['warn', 'drain'],
  updating: ['busy', 'spin'],
  soaking: ['soak', 'clock'],
  done: ['good', 'check'],
  failed: ['bad', 'alert'],
  skipped: ['plain', 'minus'],
  open: ['good', 'check'],
  closed: ['plain', 'clock'],
  active: ['bad', 'freeze'],
  matches: ['good', 'check'],
  differs: ['warn', 'alert'],
  'not Ready': ['warn', 'clock'],
  passes: ['good', 'check'],
  fails: ['bad', 'cross'],
  upcoming: ['plain', 'clock'],
};

export const lookOf = (status: string): [Tone, IconName] => LOOKS[status] ?? ['plain', 'ring'];

/** Shows a word and a shape, so that colour is never the only sign. */
export function Status({ status }: { status: string }): ReactNode {
  const [tone, icon] = lookOf(status);
  return (
    <span className={`status ${tone}`}>
      <Icon name={icon} />
      {sentence(status)}
    </span>
  );
}

interface ProgressProps {
  done: number;
  total: number;
  unit: string;
  status: string;
  /** Says what has become of those that are counted, where they are not yet done. */
  stage?: string;
}

export function Progress({ done, total, unit, status, stage }: ProgressProps): ReactNode {
  return (
    <span className={`progress ${lookOf(status)[0]}`}>
      <progress value={done} max={total || 1} aria-label={`${unit}s ${stage ?? 'done'}`} />
      <span>
        {done} of {total} {total === 1 ? unit : `${unit}s`}
        {stage && ` ${stage}`}
      </span>
    </span>
  );
}

/** While a campaign's clusters are being planned, its bar shows how far that is. */
export function WorkProgress({ work, unit }: { work: Upgrade | Campaign; unit: string }): ReactNode {
  return 'planning' in work && work.planning && work.waitingOn?.reason === 'PLANNING' ? (
    <Progress {...work.planning} unit={unit} status="running" stage="planned" />
  ) : (
    <Progress {...work.progress} unit={unit} status={work.status} />
  );
}
