import type { Stream } from '../../platform/store/store.js';
import type { UpgradeState } from '../domain/state.js';
import { type Gate, PASS, waitFor } from './gate.js';

const rank = ({ state }: Stream<UpgradeState>): number => ((state.intent.supersedes ?? state.restores) ? 0 : 1);

/** An upgrade that waits for something else, such as its window, must not hold up those behind it. */
const couldStart = ({ state, status, wakeAt }: Stream<UpgradeState>, now: number): boolean =>
  status === 'waiting' &&
  (['CLUSTER_BUSY', 'PROVIDER_THROTTLED'].includes(state.waiting?.reason ?? '') || (wakeAt !== null && wakeAt <= now));

/** One upgrade has the cluster at a time. The others go in order of submission, but one that supersedes or brings a node back goes first. */
export const clusterLockGate: Gate = {
  name: 'CLUSTER_BUSY',
  at: ['before-plan'],
  async check({ state, read }) {
    if (state.tenure) return PASS;
    const now = read.now();
    const open = await read.openUpgrades();
    const holder = open.find((other) => other.state.tenure !== undefined || other.id === state.intent.supersedes);
    const [first] = open
      .filter((other) => other.id === state.id || couldStart(other, now))
      .sort((a, b) => rank(a) - rank(b));
    const ahead = holder ?? first;
    if (!ahead || ahead.id === state.id) return PASS;
    return {
      is: 'wait',
      wait: waitFor(
        'CLUSTER_BUSY',
        `Upgrade ${ahead.id} ${holder ? 'is in progress on this cluster' : 'is queued ahead of this one'}.`,
      ),
      pace: holder ? 'rarely' : 'soon',
    };
  },
};
