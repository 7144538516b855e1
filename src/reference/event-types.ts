import type { TokenEvent } from '../auth/token-stream.js';
import type { EntryEvent } from '../calendar/streams.js';
import type { CampaignEvent } from '../campaigns/engine/events.js';
import type { ScheduleEvent } from '../campaigns/engine/schedule.js';
import type { UpgradeEvent } from '../upgrades/domain/events.js';

/** A new type of event does not compile until it has a line here. */
type Lines<Event extends { type: string }, Prefix extends string = ''> = Record<
  Extract<Event['type'], `${Prefix}${string}`>,
  string
>;

const upgrade: Lines<UpgradeEvent> = {
  UpgradeSubmitted: 'The `intent`, the `cluster`, and the plan with its `steps` and `findings`.',
  UpgradeApproved: 'A second person approved it.',
  PlanChanged: 'Steps were `added` or `removed`, because the cluster changed.',
  ClusterTaken:
    'It is now the one upgrade that may change the cluster. It inherits what the last one left: `holds`, nodes that are still out of service (`slots`), `cordons`, taints (`tainted`) and second replicas (`surges`).',
  WaitChanged:
    'It waits for something else, with a `reason` and a `message`. `timers` names the waits whose deadlines are running.',
  StepStarted: 'A step began, for the control plane, a node or a node group.',
  NodeDeferred: 'The node goes last, because the `pods` on it ask not to be disrupted.',
  GatePassed: "Everything that is asked before a disruption said yes, such as windows, the cluster's health and hooks.",
  DrainStarted: 'The node is being cordoned and emptied.',
  NodeDrained: 'The node was seen cordoned and empty, but for the pods in `left`, which came in spite of the cordon.',
  DrainWaived: 'The node is not drained, for this `reason`.',
  DrainBlocked: 'The drain ran out of time. `detail` names the pods, and `hints` says what would help.',
  WorkloadsRecorded: 'How many Ready pods the `workloads` had before the step moved them.',
  WorkloadsAccepted: 'A person took the workloads as they are, although they had not recovered.',
  WarningRaised: "A warning was added to the upgrade's `findings` after its submission.",
  WriteRecorded: 'This `request` is about to be sent to the provider.',
  WriteSettled: 'The `outcome` of that request.',
  ReplacementSeen: "The node that takes this one's place has appeared.",
  StepNoted: 'Values that the step must remember across a restart, as `notes`.',
  StepProved: 'The node, node group or control plane itself was seen to have the change.',
  CheckFailed: 'A `check` began to fail, with the `value` that was seen and a `message`.',
  CheckPassed: 'That check passes again.',
  SilenceRequested: 'A silence for the `nodes` is about to be made in Alertmanager.',
  SilenceMade: 'The silence was made or renewed.',
  SilenceEnded: 'The silence is over.',
  SilenceFailed: 'A call to make or end the silence failed.',
  SoakBroken: 'Something was unhealthy during the soak, the healthy time that must follow a node.',
  SoakResumed: 'All is healthy again, and the soak starts over.',
  StepCompleted: 'The step is done.',
  StepFailed: 'The step failed with this `problem`, and needs a person.',
  StepHeldBack:
    'A step that cannot be given up has to wait, for this `reason`. Its timeout starts anew when it goes on.',
  StepResumed: 'A step that was held back now waits for the provider. Its timeout starts anew.',
  StepAbandoned: 'The step was given up, for this `reason`.',
  HoldPlaced:
    'Drover is about to put something in place at the provider that it must remove later, such as a pause on a pool.',
  HoldLifted: 'That hold was seen to be gone.',
  CordonCleared: "Drover's cordon on the node is gone.",
  SlotFreed: 'A node that an earlier step left out of service is back.',
  TaintsPlaced: 'The nodes that are still to be rolled are about to get the taint `drover.io/outdated`.',
  TaintsLifted: 'No node has that taint any more.',
  ReplicaAdded: 'A Deployment of one replica is about to get a second.',
  ReplicaRemoved: 'The Deployment was seen without that second replica.',
  PauseRequested: 'A person paused the upgrade.',
  UpgradePaused: 'The step in flight is over, so the pause has taken effect.',
  UpgradeResumed: 'A person resumed it.',
  UpgradeHalted: 'It stopped with this `problem`, and waits for a person.',
  RetryRequested: 'A person told it to try again.',
  NodeSkipped: 'A person told it to leave the `node` as it is.',
  AbortRequested: 'A person aborted it, or the upgrade in `supersededBy` did.',
  UpgradeEnded: 'It ended, with this `status`.',
  ChangeUndone: 'After the end, somebody put back the `values` that it had changed.',
};

const campaign: Lines<CampaignEvent> = {
  CampaignSubmitted: 'The `document`, who submitted it, and its `waves` with their clusters.',
  ClustersPlanned: "Some of a wave's clusters were planned after the submission, and are now `members` or `leftOut`.",
  CampaignPlanned: 'Every cluster has been planned, with these `findings`.',
  WaveUntested: 'The wave before this one changed no cluster, so this one needs an approval.',
  WaveApproved: 'A person approved the `wave`, perhaps `ahead` of its turn.',
  WaveStarted: 'The `wave` began.',
  PatchMoved:
    'IBM would now install another fix pack than those that earlier waves `tested`, so the campaign needs an approval.',
  ClusterDeferred:
    'The `cluster` could not be started at its turn, and will be tried again. A second one says that its deadline has passed.',
  ClusterRefused: "The cluster's upgrade was refused at its turn, with this `problem`.",
  ClusterStarted: "The cluster's `upgrade` was submitted.",
  ClusterAdvanced: "The cluster's upgrade succeeded short of `latest` or `latest-N`, so another follows.",
  ClusterEnded: "The cluster's upgrade ended, with this `status`.",
  ClusterTolerated: "The cluster failed with this `problem`, within the wave's `tolerate`, so the wave goes on.",
  ClusterResumed: 'A person retried an upgrade whose halt had been tolerated.',
  ClustersSkipped: 'A person told the campaign to go on without these `clusters`.',
  WaveHealthy: "The wave's clusters were seen healthy during its soak.",
  WaveUnwell:
    'These `clusters` are unhealthy or cannot be read, so the soak cannot end. With `breaksSoak` it starts over.',
  CheckFailed: 'A `check` began to fail for a `cluster` during the soak, with the `value` that was seen.',
  CheckPassed: 'That check passes again.',
  WaveCompleted: 'The `wave` and its soak are over.',
  CampaignWaitChanged: 'The campaign waits for something else, with a `reason` and a `message`.',
  CampaignHalted: 'It stopped with this `problem`, and starts no other cluster.',
  CampaignRecovered: 'What halted it is over, so it goes on.',
  CampaignRetried: 'A person told it to look again at the clusters that halted it.',
  CampaignPaused: 'A person paused it. `alreadyPaused` lists the upgrades that were paused before, and will stay so.',
  CampaignResumed: 'A person resumed it.',
  CampaignUpgradesResumed: 'The upgrades that it had paused were resumed.',
  CampaignAbortRequested: 'A person aborted it.',
  CampaignEnded: 'It ended, with this `status`. `shortfall` lists the clusters that lack the change, by cause.',
};

const schedule: Lines<ScheduleEvent> = {
  ScheduleSaved: 'It was created or changed. The event holds the whole document, and the `caller` as whom it runs.',
  ScheduleDeleted: 'It was deleted.',
  RunStarted: 'An `opening` of its window started this `campaign`.',
  RunDelayed: 'A `problem` kept it from starting a campaign. It tries again while the window is open.',
  ScheduleRecovered: 'That problem is over.',
  RunSkipped: 'An `opening` started no campaign, because of this `problem`.',
};

const window: Lines<EntryEvent<object>, 'Window'> = {
  WindowSaved: 'It was created or changed. The event holds the whole document.',
  WindowDeleted: 'It was deleted. The event holds the document as it was.',
};

const freeze: Lines<EntryEvent<object>, 'Freeze'> = {
  FreezeSaved: 'It was created or changed. The event holds the whole document.',
  FreezeDeleted: 'It was deleted. The event holds the document as it was.',
};

const token: Lines<TokenEvent> = {
  TokenCreated:
    'It was made, with its `role`, `clusters` and `expiresAt`. The event holds only the SHA-256 of the token.',
  TokenRevoked: 'It was revoked.',
};

/** What each type of event records, by the name of its kind of stream. */
export const EVENT_TYPES: Record<string, Record<string, string>> = {
  upgrade,
  campaign,
  schedule,
  window,
  freeze,
  token,
};
