import type { Change } from '../../contract/changes.js';
import { listSome } from '../../contract/nearest.js';
import { parseFlag } from '../../contract/node-changes.js';
import { isBetweenPhases, isCommitted, liveSteps, type UpgradeState } from './state.js';

export function pauseConsequence(state: UpgradeState): string {
  const rest = 'starts nothing until it is resumed.';
  if (state.failure)
    return `A step has failed, so the upgrade halts first. After a retry or a skip it pauses, and ${rest}`;
  return liveSteps(state).length > 0
    ? `Finishes the step in flight, and then ${rest}`
    : `No step is in flight, so it pauses now and ${rest}`;
}

export function abortConsequence(state: UpgradeState): string {
  const inFlight = liveSteps(state).some(isCommitted)
    ? 'Finishes the step in flight, and then ends.'
    : 'Ends the upgrade.';
  const staysHeld =
    !isBetweenPhases(state) &&
    state.holds.some(({ brake }) => brake) &&
    (state.touched || state.active.some(isCommitted));
  const holds = staysHeld
    ? ' Its holds, which keep the provider from rolling the other nodes, stay until a later upgrade takes them over or the cluster is handed back.'
    : '';
  return `${inFlight} Nothing new starts, and nodes stay as they are.${holds}`;
}

/** It names no value, since each pool or node goes back to its own. */
function whatComesBack(change: Change): string {
  switch (change.type) {
    case 'image':
      return change.image === undefined ? 'the launch template version' : 'the image';
    case 'kubelet-args': {
      const names = [...(change.set ?? []).map((flag) => parseFlag(flag).name), ...(change.remove ?? [])];
      return `the kubelet settings for ${listSome(names)}`;
    }
    case 'node-metadata':
      return 'the labels and taints';
    default:
      return 'the settings';
  }
}

export function revertConsequence({ intent, ended, touched, active }: UpgradeState): string {
  if (!ended && !touched && !active.some(isCommitted))
    return 'No node has changed yet, so this does no more than an abort, under a new upgrade.';
  const starts = ended ? 'Starts' : 'Ends this upgrade between two steps, and starts';
  return `${starts} a new upgrade that gives the changed nodes ${whatComesBack(intent.change)} that they had before. That disrupts them again, one step at a time. A node that it left down is brought back at once.`;
}
