import { tokenKind } from '../auth/token-stream.js';
import { freezeKind, windowKind } from '../calendar/streams.js';
import { campaignKind } from '../campaigns/engine/evolve.js';
import { scheduleKind } from '../campaigns/engine/schedule.js';
import type { Fact, StreamKind } from '../platform/store/stream-repository.js';
import { upgradeKind } from '../upgrades/domain/evolve.js';

export const STREAM_KINDS: StreamKind<unknown, Fact>[] = [
  upgradeKind,
  windowKind,
  freezeKind,
  tokenKind,
  campaignKind,
  scheduleKind,
];
