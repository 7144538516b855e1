import type { Hold, Restore } from '../../port/index.js';
import { carries } from './edit.js';
import { awaitRefresh, followCloud, harmless, lastRefresh, refresh } from './moves.js';
import { cloudList, entryNamed, isApplied, type HostedSnapshot, unlistedGroups, wantedList } from './snapshot.js';
import {
  type HostedHold,
  type HostedInputs,
  type HostedMove,
  type HostedPlanInputs,
  LIST_HOLD,
  type ListHoldData,
  VERSION_HOLD,
} from './stored.js';
import { CLOUDS } from './wire.js';

export function listHold({ cloud }: HostedSnapshot, data: ListHoldData): Hold {
  const until = data.fragile
    ? `Drover sets it back to null once group ${data.edit.group} has rolled; doing so sooner can delete the launch template version in use.`
    : 'Drover sets it back to null as soon as the roll has begun.';
  return {
    id: LIST_HOLD,
    description: `${cloud}Config.${CLOUDS[cloud].list} was null and now lists every node group, so Rancher deletes any group that is missing from it. ${until}`,
    brake: false,
    data,
  };
}

export const versionHold = ({ cloud }: HostedSnapshot): Hold => ({
  id: VERSION_HOLD,
  description: `${cloud}Config.kubernetesVersion was null and is now set. Drover sets it back to null after the control plane's update.`,
  brake: false,
});

export const isHeld = ({ held }: HostedPlanInputs, id: string): boolean => held.some((hold) => hold.id === id);

/** The holds whose field is null again. */
export const liftedHolds = (snapshot: HostedSnapshot): string[] => [
  ...(wantedList(snapshot) === null ? [LIST_HOLD] : []),
  ...(snapshot.config.kubernetesVersion == null ? [VERSION_HOLD] : []),
];

export function putNullBack(id: string, inputs: HostedInputs): HostedMove {
  const { cloud, resourceVersion } = inputs.snapshot;
  return id === LIST_HOLD
    ? harmless('release', `Put ${CLOUDS[cloud].list} back to null`, { call: 'release-list', resourceVersion }, inputs)
    : harmless(
        'unset',
        'Put kubernetesVersion back to null',
        { call: 'set-version', version: null, resourceVersion },
        inputs,
      );
}

function mayLift({ id, data }: HostedHold, snapshot: HostedSnapshot): boolean {
  if (id !== LIST_HOLD) return true;
  const { edit, fragile } = data;
  const { cloud, operator } = snapshot;
  const actual = entryNamed(cloud, cloudList(snapshot), edit.group);
  const isOver =
    carries(cloud, actual, edit) || !carries(cloud, entryNamed(cloud, wantedList(snapshot), edit.group), edit);
  return !fragile || !actual || (operator === 'idle' && isApplied(snapshot) && isOver);
}

function keepComplete(rolling: string, inputs: HostedInputs): HostedMove | undefined {
  const { snapshot } = inputs;
  if (!snapshot.stamped && lastRefresh(inputs)) return awaitRefresh(snapshot);
  if (unlistedGroups(snapshot).length > 0 && !lastRefresh(inputs)) return refresh('during', inputs);
  return followCloud({ rolling, temporary: true }, inputs);
}

/** Puts null back wherever that is safe or a hand-back demands it, and keeps a list that has to stay complete. */
export function nextForHolds(inputs: HostedInputs, reason?: Restore['reason']): HostedMove {
  const { snapshot, held } = inputs;
  const lifted = liftedHolds(snapshot);
  const standing = held.filter(({ id }) => !lifted.includes(id));
  const next = standing.find((hold) => reason === 'hand-back' || mayLift(hold, snapshot));
  if (next) return { ...putNullBack(next.id, inputs), lifted };
  const rolling = standing[0]?.data?.edit.group;
  const follow = rolling === undefined ? undefined : keepComplete(rolling, inputs);
  return { ...(follow ?? { do: 'done', proved: [] }), lifted };
}
