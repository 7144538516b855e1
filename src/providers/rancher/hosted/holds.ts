import type { History, Hold, Restore, Step } from '../../port/index.js';
import { carries, type Edit } from './edit.js';
import { awaitRefresh, type Context, followCloud, harmless, type HostedMove, lastRefresh, refresh } from './moves.js';
import { cloudList, entryNamed, isApplied, type HostedSnapshot, unlistedGroups, wantedList } from './snapshot.js';
import { CLOUDS } from './wire.js';

export const LIST_HOLD = 'node-group-list';
export const VERSION_HOLD = 'kubernetes-version';

interface ListHoldData {
  edit: Edit;
  /** The group is on Rancher's template, whose old version Rancher deletes once the list no longer asks for the roll. */
  fragile: boolean;
}

export function listHold({ cloud }: HostedSnapshot, data: ListHoldData): Hold {
  const until = data.fragile
    ? `It is put back once group ${data.edit.group} has rolled; doing so sooner can delete the launch template version in use.`
    : 'It is put back as soon as the roll has begun.';
  return {
    id: LIST_HOLD,
    description: `${cloud}Config.${CLOUDS[cloud].list} was null and now lists every node group, so Rancher deletes any group that is missing from it. ${until}`,
    brake: false,
    data,
  };
}

export const versionHold = ({ cloud }: HostedSnapshot): Hold => ({
  id: VERSION_HOLD,
  description: `${cloud}Config.kubernetesVersion was null and is now set. It is put back after the control plane's update.`,
  brake: false,
});

export const isHeld = ({ holds }: History, id: string): boolean => holds.some((hold) => hold.id === id);

/** The holds whose field is null again. */
export const liftedHolds = (snapshot: HostedSnapshot): string[] => [
  ...(wantedList(snapshot) === null ? [LIST_HOLD] : []),
  ...(snapshot.config.kubernetesVersion == null ? [VERSION_HOLD] : []),
];

export function putNullBack(id: string, context: Context, { cloud, resourceVersion }: HostedSnapshot): HostedMove {
  return id === LIST_HOLD
    ? harmless('release', `Put ${CLOUDS[cloud].list} back to null`, { call: 'release-list', resourceVersion }, context)
    : harmless(
        'unset',
        'Put kubernetesVersion back to null',
        { call: 'set-version', version: null, resourceVersion },
        context,
      );
}

function mayLift({ id, data }: Hold, snapshot: HostedSnapshot): boolean {
  if (id !== LIST_HOLD) return true;
  const { edit, fragile } = data as ListHoldData;
  const { cloud, operator } = snapshot;
  const actual = entryNamed(cloud, cloudList(snapshot), edit.group);
  const isOver =
    carries(cloud, actual, edit) || !carries(cloud, entryNamed(cloud, wantedList(snapshot), edit.group), edit);
  return !fragile || !actual || (operator === 'idle' && isApplied(snapshot) && isOver);
}

function keepComplete(rolling: string, context: Context, snapshot: HostedSnapshot): HostedMove | undefined {
  if (!snapshot.stamped && lastRefresh(context)) return awaitRefresh(snapshot);
  if (unlistedGroups(snapshot).length > 0 && !lastRefresh(context)) return refresh('during', context, snapshot);
  return followCloud({ rolling, borrowed: true }, context, snapshot);
}

/** With no change in flight: puts null back wherever that is safe, and keeps a list that has to stay complete. */
export function nextForHolds(step: Step, context: Context, snapshot: HostedSnapshot): HostedMove {
  const lifted = liftedHolds(snapshot);
  const standing = context.holds.filter(({ id }) => [LIST_HOLD, VERSION_HOLD].includes(id) && !lifted.includes(id));
  const forced = step.kind === 'restore' && (step.data as Restore).reason === 'hand-back';
  const next = standing.find((hold) => forced || mayLift(hold, snapshot));
  if (next) return { ...putNullBack(next.id, context, snapshot), lifted };
  const rolling = (standing[0]?.data as ListHoldData | undefined)?.edit.group;
  const follow = rolling === undefined ? undefined : keepComplete(rolling, context, snapshot);
  return { ...(follow ?? { do: 'done', proved: [] }), lifted };
}

export const UPKEEP: Step = {
  key: 'upkeep',
  kind: 'idle',
  stage: 'upkeep',
  name: 'Putting null back',
  action: 'restore',
  from: '',
  to: '',
};
