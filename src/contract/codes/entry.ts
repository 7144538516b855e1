/** The ways in which a code reaches a person. */
export const KINDS = {
  blocker:
    'A finding that refuses a submission or fails `drover check`. An upgrade halts with one if its cluster has changed so that the rest is blocked: follow the hint, and retry.',
  risk: 'A blocker that you can take responsibility for, with `--accept CODE` or `accept` in the intent.',
  warning: 'A finding to know about. It refuses nothing.',
  wait: 'What an upgrade or a campaign waits for, as `waitingOn.reason`. It goes on by itself once that is over.',
  halt: 'Why an upgrade or a campaign has stopped, as `problem.code`. It starts nothing until a person acts.',
  error: 'Why a request or a command failed.',
  note: 'A remark in the fleet view, in the result of a campaign or a schedule, or from `drover audit verify`.',
};

/** Its texts are plain sentences, with commands and fields between backticks. */
export interface Entry {
  kinds: (keyof typeof KINDS)[];
  meaning: string;
  action: string;
  /** A page that says more, as a path from docs/. */
  see?: string;
}
