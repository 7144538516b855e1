import type { Entry } from './entry.js';

export const CALENDAR = {
  ADMIN_REQUIRED: {
    kinds: ['warning'],
    meaning: 'The intent overrides a window or a freeze. You can plan it, but only an admin can submit it.',
    action: 'Have an admin submit it, or take `OUTSIDE_WINDOW` and `FROZEN` out of `accept`.',
  },
  APPROVAL_REQUIRED: {
    kinds: ['warning'],
    meaning: "A policy requires a second person's approval, so the upgrade will wait for it.",
    action: 'After you submit it, have somebody else run `drover approve ID`.',
    see: 'reference/access.md#policies',
  },
  CRON_EITHER_DAY: {
    kinds: ['warning'],
    meaning:
      "A window's `cron` names both days of the month and days of the week. It opens on those dates, and also on each of those weekdays.",
    action: 'If you meant both at once, write it as the hint shows.',
    see: 'concepts/calendar.md',
  },
  FREEZE: {
    kinds: ['wait'],
    meaning: 'A freeze covers the cluster, so no step starts. One that has started is finished.',
    action:
      'Wait for its end, or have an admin lift it. For an urgent change, an admin can submit an intent that accepts `FROZEN`.',
    see: 'concepts/calendar.md',
  },
  FREEZE_OVER: {
    kinds: ['warning'],
    meaning: 'The freeze in the file has already ended.',
    action: 'Check its dates, or delete it.',
  },
  FROZEN: {
    kinds: ['warning'],
    meaning:
      'A freeze covers the cluster now, or will during the roll. The upgrade waits for its end, unless the intent overrides it.',
    action: 'Let it wait. For an urgent change, an admin can submit it with `--accept FROZEN`.',
    see: 'concepts/calendar.md',
  },
  HOLD_BETWEEN_WINDOWS: {
    kinds: ['warning'],
    meaning:
      'The roll of an RKE2 or K3s cluster will not end in one opening of its window. Between openings Drover keeps a hold on the cluster: a pause or hook that stops Rancher from going on. The message says what that prevents.',
    action:
      'Use a longer window, or upgrade fewer pools at a time. Until the roll ends, leave the cluster as it is in Rancher and Terraform.',
  },
  NOT_AFTER_PASSED: {
    kinds: ['halt', 'error'],
    meaning: "The intent's `notAfter` has passed, so no step may start.",
    action: 'Submit the intent with a later `notAfter`. If the upgrade has halted, add `--supersedes ID`, or abort it.',
  },
  NOT_AFTER_TOO_SOON: {
    kinds: ['warning'],
    meaning: "By the forecast, the last step would start after the intent's `notAfter`.",
    action: 'Move `notAfter`, or expect the upgrade to halt with work left.',
  },
  NO_MATCHING_CLUSTER: {
    kinds: ['warning'],
    meaning: 'A pattern of cluster names, as in a window, a freeze or a wave, matches no cluster.',
    action: 'Check it against `drover clusters`. A window or a freeze will apply to any cluster that matches later.',
  },
  OUTSIDE_WINDOW: {
    kinds: ['warning'],
    meaning: "The cluster's maintenance window is not open. The upgrade waits for it, unless the intent overrides it.",
    action: 'Let it wait. For an urgent change, an admin can submit it with `--accept OUTSIDE_WINDOW`.',
    see: 'concepts/calendar.md',
  },
  TICKET_REQUIRED: {
    kinds: ['blocker'],
    meaning: 'A policy requires a ticket for upgrades of this cluster.',
    action: 'Give `ticket` in the intent, or `--ticket`.',
    see: 'reference/access.md#policies',
  },
  TIMEOUT_TOO_SHORT: {
    kinds: ['warning'],
    meaning: "A step is expected to take longer than the intent's timeout allows it.",
    action: 'Raise the timeout that the message names, or expect a halt while the provider is still at work.',
  },
  UNKNOWN_FREEZE: {
    kinds: ['error'],
    meaning: 'There is no freeze of that name.',
    action: '`drover freezes` lists them.',
  },
  UNKNOWN_WINDOW: {
    kinds: ['halt', 'error'],
    meaning: 'There is no window of that name. An upgrade halts if its window no longer exists.',
    action: 'Check the name against `drover windows`. After a halt, apply the window again, and run `drover retry ID`.',
  },
  WINDOW: {
    kinds: ['wait'],
    meaning: "The cluster's maintenance window is closed, or too little of it is left for the next step.",
    action:
      'Nothing: the wait says when it goes on. For an urgent change, an admin can submit an intent that accepts `OUTSIDE_WINDOW`.',
    see: 'concepts/calendar.md',
  },
  WINDOWS_NEVER_OVERLAP: {
    kinds: ['blocker', 'halt'],
    meaning: "The intent's window is never open together with one that lists the cluster.",
    action: 'Change one of the windows, or leave `window` out of the intent. After a halt, run `drover retry ID`.',
    see: 'concepts/calendar.md#how-long-a-step-takes',
  },
  WINDOW_IN_USE: {
    kinds: ['blocker', 'error'],
    meaning: 'The window cannot be deleted, because an upgrade, a campaign or a schedule uses it.',
    action: 'End or change what uses it first. With `--prune`, keep the window in the files until then.',
  },
  WINDOW_REQUIRED: {
    kinds: ['blocker', 'wait'],
    meaning:
      'A policy requires a maintenance window, and the cluster has none. An upgrade waits if its window stops listing the cluster.',
    action: 'Give `window` in the intent, or `--window`, or list the cluster in a window.',
    see: 'reference/access.md#policies',
  },
  WINDOW_TOO_SHORT: {
    kinds: ['blocker', 'halt'],
    meaning: 'No opening of the window is long enough for the longest step.',
    action: 'Keep the window open for as long as the hint says. After a halt, run `drover retry ID`.',
    see: 'concepts/calendar.md#how-long-a-step-takes',
  },
} satisfies Record<string, Entry>;
