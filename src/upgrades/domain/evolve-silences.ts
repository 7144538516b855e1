import { warning } from '../../contract/problem.js';
import { backoffMs } from '../../platform/clock.js';
import type { Stamped } from '../../platform/store/stream-repository.js';
import type { UpgradeEvent } from './events.js';
import type { StandingSilence, UpgradeState } from './state.js';

/** A silence that is not renewed runs out after this time, so a dead Drover hides no alert for long. */
export const SILENCE_LIFE_MS = 15 * 60_000;
const RENEW_AFTER_MS = 10 * 60_000;

type SilenceEvent = Extract<UpgradeEvent, { type: `Silence${string}` }>;

export function evolveSilences(state: UpgradeState, event: Stamped<SilenceEvent>): UpgradeState {
  const { at } = event;
  const { id, step, nodes } = event.data;
  const known = state.silences?.find((silence) => silence.id === id);
  const others = state.silences?.filter((silence) => silence !== known) ?? [];
  const fresh = { id, step, nodes, failures: 0, expiresAt: at + SILENCE_LIFE_MS };
  switch (event.type) {
    case 'SilenceRequested':
      return { ...state, silences: [...others, { ...fresh, last: 'requested', dueAt: at }] };
    case 'SilenceMade':
      return { ...state, silences: [...others, { ...fresh, last: 'made', dueAt: at + RENEW_AFTER_MS }] };
    case 'SilenceEnded':
      return { ...state, silences: others };
    case 'SilenceFailed': {
      const { action, message } = event.data;
      const failures = (known?.failures ?? 0) + 1;
      const failed: StandingSilence = {
        ...fresh,
        // A call to make it may have arrived although no answer came.
        ...(action === 'end' && { expiresAt: known?.expiresAt ?? at }),
        last: action === 'end' ? 'not-ended' : 'not-made',
        failures,
        dueAt: at + backoffMs(failures, 15_000, 240_000),
      };
      const finding = warning('SILENCE_FAILED', message, 'The upgrade goes on. "drover doctor" tries Alertmanager.');
      const findings = [...state.findings.filter(({ code }) => code !== finding.code), finding];
      return { ...state, silences: [...others, failed], findings };
    }
  }
}
