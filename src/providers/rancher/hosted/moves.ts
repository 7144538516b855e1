import { mayHaveLanded, type Sent } from '../../port/index.js';
import { driftOf, type DriftOptions } from './drift.js';
import { harmOfList } from './guard.js';
import { isApplied, type HostedSnapshot, unlistedGroups, wantedList } from './snapshot.js';
import { driftedSetting } from './settings.js';
import type { HostedInputs, HostedMove } from './stored.js';
import { CLOUDS } from './wire.js';
import { followed, type HostedWrite } from './writes.js';

type Purpose = Extract<HostedWrite, { call: 'refresh' }>['purpose'];
type WriteMove = Extract<HostedMove, { do: 'write' }>;

/** How long a refresh counts as fresh. */
const FRESH_MS = 60_000;
/** The least gap between two refreshes for a group that only its Nodes show. */
const HASTE_MS = 10_000;
/** The gap after a refresh that failed, since the cloud may be throttling Rancher. */
const BACK_OFF_MS = 30_000;

/** Builds a write that starts no roll. Its key counts the accepted ones, so a step can send it more than once. */
export function harmless(name: string, summary: string, write: HostedWrite, { sent }: HostedInputs): WriteMove {
  const accepted = sent.filter(({ key, outcome }) => key.startsWith(`${name} `) && outcome === 'accepted').length;
  return { do: 'write', key: `${name} ${accepted + 1}`, summary, write, effect: 'harmless', repeatable: true };
}

export function refresh(purpose: Purpose, inputs: HostedInputs): WriteMove {
  const { cloud, operatorSince, resourceVersion } = inputs.snapshot;
  const write: HostedWrite = { call: 'refresh', purpose, operatorSince, resourceVersion };
  return harmless('refresh', `Read the cluster from ${CLOUDS[cloud].title} again`, write, inputs);
}

/**
 * Rancher's stamp is on another clock and counts whole seconds. So Drover knows that a refresh is done when its
 * removal of the stamp was accepted and a stamp is there again.
 */
export function lastRefresh({ sent }: HostedInputs, purpose?: Purpose): Sent<HostedWrite> | undefined {
  const last = sent.findLast(({ write, outcome }) => write.call === 'refresh' && outcome === 'accepted');
  if (last?.write.call !== 'refresh' || last.retried) return undefined;
  return purpose === undefined || last.write.purpose === purpose ? last : undefined;
}

export function freshRefresh(inputs: HostedInputs, purpose?: Purpose): Sent<HostedWrite> | undefined {
  const last = lastRefresh(inputs, purpose);
  return last && inputs.now - last.at < FRESH_MS ? last : undefined;
}

export const awaitRefresh = ({ cloud }: HostedSnapshot): HostedMove => ({
  do: 'wait',
  message: `Rancher is reading the cluster from ${CLOUDS[cloud].title}.`,
  soon: true,
});

/**
 * On AKS and GKE Rancher stamps a failed refresh, and at once writes over its error. All that is left of it is a new time
 * on the `Updated` condition. So a refresh that was asked of an idle operator counts only if that time has stood still.
 */
export function mayHaveFailed({ write }: Sent<HostedWrite>, { cloud, operatorSince }: HostedSnapshot): boolean {
  if (cloud === 'eks' || write.call !== 'refresh') return false;
  return write.operatorSince !== undefined && write.operatorSince !== operatorSince;
}

export function backOff(failed: Sent<HostedWrite>, { now, snapshot }: HostedInputs): HostedMove | undefined {
  if (now - failed.at >= BACK_OFF_MS) return undefined;
  const message = `Rancher seems to have failed to read the cluster from ${CLOUDS[snapshot.cloud].title}, so Drover will ask again.`;
  return { do: 'wait', message };
}

/** Copies a setting that was changed in the cloud into the config, before the operator can undo it. */
export function followSetting(inputs: HostedInputs): HostedMove | undefined {
  const { snapshot, sent } = inputs;
  const copied = sent.flatMap((one) =>
    one.write.call === 'follow-setting' && mayHaveLanded(one) ? [one.write.setting] : [],
  );
  const setting = driftedSetting(snapshot, copied);
  if (!setting) return undefined;
  const write: HostedWrite = { call: 'follow-setting', setting, resourceVersion: snapshot.resourceVersion };
  return harmless('copy', `Keep ${setting.key} in sync with ${CLOUDS[snapshot.cloud].title}`, write, inputs);
}

/** Brings a list that is in force in line with the cloud, if it has fallen behind. */
export function followCloud(options: Omit<DriftOptions, 'followed'>, inputs: HostedInputs): HostedMove | undefined {
  const { snapshot, sent } = inputs;
  const copied = sent.flatMap((one) =>
    one.write.call === 'follow-cloud' && mayHaveLanded(one) ? [one.write.drift] : [],
  );
  const drift = driftOf(snapshot, { ...options, followed: copied });
  if (!drift || harmOfList(followed(snapshot, wantedList(snapshot) ?? [], drift), snapshot)) return undefined;
  const write: HostedWrite = { call: 'follow-cloud', drift, resourceVersion: snapshot.resourceVersion };
  return harmless('follow', `Keep the list of node groups in sync with ${CLOUDS[snapshot.cloud].title}`, write, inputs);
}

/** Rancher deletes a group that is missing from the list, and only a refresh reveals a new group that has no Nodes. */
export function refreshIfDue(since: number, inputs: HostedInputs): HostedMove | undefined {
  const { snapshot } = inputs;
  if (!wantedList(snapshot) || !snapshot.stamped) return undefined;
  const age = inputs.now - Math.max(since, freshRefresh(inputs)?.at ?? 0);
  // Once Rancher counts the config as applied, a refresh would overwrite the change.
  const frozen = snapshot.operator !== 'idle' && !isApplied(snapshot);
  const due = unlistedGroups(snapshot).length > 0 ? age >= HASTE_MS : frozen && age >= FRESH_MS;
  return due ? refresh('during', inputs) : undefined;
}
