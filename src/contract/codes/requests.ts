import type { Entry } from './entry.js';

export const REQUESTS = {
  AMBIGUOUS_CLUSTER: {
    kinds: ['blocker', 'error'],
    meaning: 'Several clusters have that name.',
    action: 'Write one of the longer names that the message offers.',
  },
  AMBIGUOUS_ID: {
    kinds: ['error'],
    meaning: 'Several upgrades have ids that begin that way.',
    action: 'Give more of the id.',
  },
  BODY_TOO_LARGE: {
    kinds: ['error'],
    meaning: "The request's body is larger than 256 KiB.",
    action: 'Send less, such as patterns in place of long lists of clusters.',
    see: 'reference/limits.md',
  },
  BUSY: {
    kinds: ['error'],
    meaning: 'Too many writers were changing the same thing at once.',
    action: 'Send the request again.',
  },
  FAILED: {
    kinds: ['error'],
    meaning:
      'The command failed for a cause that has no code of its own, such as a server that cannot be reached. Only `--json` shows this code.',
    action: 'Read `detail`, which names the cause.',
  },
  FILE_TOO_LARGE: {
    kinds: ['error'],
    meaning:
      'A file is past the limit that the message names, such as 1 MiB for a file of documents, or 500 MiB for a Terraform plan.',
    action: 'Split the file.',
    see: 'reference/limits.md',
  },
  FORBIDDEN: {
    kinds: ['error'],
    meaning: 'Your role does not allow this, or your token is limited to other clusters.',
    action: 'Ask an admin for the role or the clusters that the message names.',
    see: 'reference/access.md',
  },
  IDEMPOTENCY_KEY_REUSED: {
    kinds: ['error'],
    meaning: 'This `Idempotency-Key` was used before, for another intent.',
    action: 'Use a new key.',
  },
  INVALID_INPUT: {
    kinds: ['error'],
    meaning: 'A field, a flag or an argument is missing or wrong.',
    action: 'Correct what the message names. In the API, `errors` has a JSON pointer to each faulty field.',
    see: 'reference/documents.md',
  },
  NODE_REQUIRED: {
    kinds: ['error'],
    meaning: 'Drover cannot tell which node you mean to skip.',
    action: 'Name one of those that the message offers.',
  },
  NOT_ALLOWED_NOW: {
    kinds: ['error'],
    meaning: 'The command does not apply to an upgrade or a campaign in its present status.',
    action: 'Use one of the commands that the message offers.',
  },
  NOT_A_TERRAFORM_PLAN: {
    kinds: ['error'],
    meaning: 'The file is not a Terraform plan in JSON.',
    action: 'Make one with `terraform show -json` from a saved plan.',
    see: 'guides/terraform.md',
  },
  NOT_IN_SET: {
    kinds: ['warning'],
    meaning:
      'A window or a freeze in the files was saved without a set, the name that groups what one directory applies. Only an admin can add it to the set.',
    action: 'Have an admin apply the files once.',
    see: 'guides/standing-policy.md#sets',
  },
  NO_HOLDS: {
    kinds: ['error'],
    meaning:
      'Drover has no holds on this cluster, such as pauses, hooks or spare workers, so there is nothing to hand back.',
    action: 'Nothing.',
  },
  NO_ROLE: {
    kinds: ['error'],
    meaning: 'You are signed in, but none of your groups has a role in Drover.',
    action: 'Ask an admin to add one of them to `oidc.roles`.',
    see: 'reference/access.md',
  },
  NO_SUCH_ROUTE: {
    kinds: ['error'],
    meaning: 'The API has no such method and path.',
    action: 'The server lists its routes at `/docs`.',
  },
  OTHER_CLUSTER: {
    kinds: ['error'],
    meaning: '`supersedes` names an upgrade of another cluster.',
    action: 'Name an upgrade of the same cluster.',
  },
  OTHER_SET: {
    kinds: ['error'],
    meaning: 'The window, freeze or schedule belongs to another set, the name that groups what one directory applies.',
    action: 'Give yours another name. To move it, first change it without a set, or delete it.',
    see: 'guides/standing-policy.md#sets',
  },
  OWN_APPROVAL: {
    kinds: ['error'],
    meaning: 'The approval has to come from somebody other than the submitter.',
    action: 'Have another operator or admin approve.',
    see: 'reference/access.md#policies',
  },
  PLAN_BLOCKED: {
    kinds: ['error'],
    meaning: 'The plan has blockers, so nothing was stored or sent. They are in `findings`.',
    action: "Follow each blocker's hint, and submit again.",
    see: 'concepts/upgrades.md#the-plan',
  },
  RESERVED_NAME: {
    kinds: ['error'],
    meaning: 'That name belongs to the first admin token.',
    action: 'Choose another. To replace that token, change `DROVER_ADMIN_TOKEN` and restart.',
  },
  SCHEDULE_EXISTS: {
    kinds: ['error'],
    meaning: "The schedule's name is taken.",
    action: 'Choose another.',
  },
  SIGN_IN_FAILED: {
    kinds: ['error'],
    meaning: 'The OIDC issuer refused the sign-in, or it was not completed.',
    action: 'Fix what the message names, and sign in again.',
    see: 'reference/access.md',
  },
  TOKEN_EXISTS: {
    kinds: ['error'],
    meaning: 'A token of that name exists.',
    action: 'Revoke it, or choose another name.',
  },
  TOO_MANY_FAILED_LOGINS: {
    kinds: ['error'],
    meaning: 'Too many requests with a bad token came from one address within a minute. A valid token still works.',
    action: 'Correct the token. `Retry-After` says how long the limit lasts.',
  },
  TOO_MANY_REQUESTS: {
    kinds: ['error'],
    meaning: 'The caller has passed its limit of requests a minute.',
    action: 'Wait as long as `Retry-After` says, or raise `DROVER_RATE_LIMIT`.',
    see: 'reference/limits.md',
  },
  TOO_MANY_STREAMS: {
    kinds: ['error'],
    meaning: 'This process already serves its limit of 1,000 event streams.',
    action: 'Close some, or list the events instead.',
    see: 'reference/limits.md',
  },
  UNAUTHENTICATED: {
    kinds: ['error'],
    meaning: 'The request has no token, or one that is unknown, revoked or expired.',
    action: 'Run `drover login`, or send a valid token as `Authorization: Bearer TOKEN`.',
    see: 'reference/access.md',
  },
  UNKNOWN_CAMPAIGN: {
    kinds: ['error'],
    meaning: 'There is no campaign of that name that you may see.',
    action: '`drover campaigns` lists them.',
  },
  UNKNOWN_CLUSTER: {
    kinds: ['blocker', 'error'],
    meaning: 'No cluster that you may see has that name, or a pattern was given where one cluster is needed.',
    action: 'Check the name against `drover clusters`.',
  },
  UNKNOWN_CODE: {
    kinds: ['error'],
    meaning: 'This version of Drover has no such code.',
    action: 'Check the spelling. If a newer Drover gave you the code, ask that one.',
  },
  UNKNOWN_POOL: {
    kinds: ['error'],
    meaning: 'The cluster has no pool of that name.',
    action: 'Use a name that the message offers.',
  },
  UNKNOWN_SCHEDULE: {
    kinds: ['error'],
    meaning: 'There is no schedule of that name that you may see.',
    action: '`drover schedules` lists them.',
  },
  UNKNOWN_TOKEN: {
    kinds: ['error'],
    meaning: 'There is no token of that name.',
    action: '`drover tokens list` shows the names.',
  },
  UNKNOWN_UPGRADE: {
    kinds: ['error'],
    meaning: 'There is no upgrade with that id that you may see.',
    action: '`drover list` shows the ids.',
  },
  UNKNOWN_WAVE: {
    kinds: ['error'],
    meaning: 'The campaign has no wave of that name.',
    action: 'Use a name that the message offers.',
  },
  UNREADABLE_BODY: {
    kinds: ['error'],
    meaning: "The request's body is not JSON, or gives a field twice.",
    action: 'Correct what the message names.',
  },
  UNREADABLE_FILE: {
    kinds: ['error'],
    meaning: 'The file cannot be read as YAML or JSON, or is not UTF-8 or UTF-16 text.',
    action: 'Correct the line that the message names, or save the file as UTF-8.',
    see: 'reference/documents.md',
  },
  UNREADABLE_REQUEST: {
    kinds: ['error'],
    meaning: 'The request itself is malformed, as with a URL that cannot be decoded.',
    action: 'Correct what the message names.',
  },
} satisfies Record<string, Entry>;
