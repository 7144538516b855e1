// This file imports no schema, so that the CLI can use it and still start quickly.

export const STATUSES = ['waiting', 'running', 'paused', 'halted', 'succeeded', 'partial', 'aborted'] as const;
export type Status = (typeof STATUSES)[number];
export type Ending = Extract<Status, 'succeeded' | 'partial' | 'aborted'>;

export const hasEnded = (status: Status): status is Ending => ['succeeded', 'partial', 'aborted'].includes(status);

export const COMMANDS = ['pause', 'resume', 'retry', 'skip', 'abort', 'approve'] as const;
export type CommandName = (typeof COMMANDS)[number];
