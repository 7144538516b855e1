// Free of schemas, so that the CLI can use it without loading them.

export const STATUSES = ['waiting', 'running', 'paused', 'halted', 'succeeded', 'partial', 'aborted'] as const;
export type Status = (typeof STATUSES)[number];
export type Ending = Extract<Status, 'succeeded' | 'partial' | 'aborted'>;

export const hasEnded = (status: Status): status is Ending => ['succeeded', 'partial', 'aborted'].includes(status);

export const COMMANDS = ['pause', 'resume', 'retry', 'skip', 'abort', 'approve'] as const;
export type CommandName = (typeof COMMANDS)[number];
