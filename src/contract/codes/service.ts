import type { Entry } from './entry.js';

export const SERVICE = {
  ARCHIVE_ALTERED: {
    kinds: ['note'],
    meaning: 'Verification found an object in the archive that is not as Drover wrote it.',
    action: 'Find out who can write to the bucket, and compare the object with the events in the database.',
    see: 'reference/audit.md#verify',
  },
  ARCHIVE_UNAVAILABLE: {
    kinds: ['error'],
    meaning: "Drover could not use the archive's bucket.",
    action: "Check the bucket's name, endpoint and credentials. `drover doctor` tries them.",
    see: 'reference/audit.md',
  },
  BAD_SETTING: {
    kinds: ['error'],
    meaning: 'An environment variable, a flag or the config file has a wrong value, so Drover does not start.',
    action: 'Correct the setting that the message names.',
    see: 'reference/deployment.md',
  },
  CLUSTER_GONE: {
    kinds: ['error'],
    meaning: 'The provider no longer shows the cluster.',
    action: "Check that it still exists, and that the connection's credentials may read it.",
  },
  DATABASE_UNAVAILABLE: {
    kinds: ['error'],
    meaning: 'The database does not answer.',
    action: 'Try again. If it lasts, check PostgreSQL and `DATABASE_URL`.',
  },
  DATA_DIR_IN_USE: {
    kinds: ['error'],
    meaning: 'Another Drover is using the data directory.',
    action: 'Stop it, or choose another directory with `--data-dir`.',
  },
  DATA_DIR_UNWRITABLE: {
    kinds: ['error'],
    meaning: 'Drover cannot write in its data directory.',
    action: 'Check its owner, permissions and free space, or choose another with `--data-dir`.',
  },
  EVENT_ALTERED: {
    kinds: ['note'],
    meaning:
      'Verification found an event in the database that fails its hash, breaks the chain of hashes, or differs from its archived copy.',
    action: 'Find out who can write to the database, and restore the event from a backup or the archive.',
    see: 'reference/audit.md#verify',
  },
  EVENT_MISSING: {
    kinds: ['note'],
    meaning: 'The database lacks an event that the chain of hashes or the archive shows.',
    action: 'Expect this after restoring an older backup. Otherwise find out who deleted it, and restore it.',
    see: 'reference/audit.md#verify',
  },
  INTERNAL_ERROR: {
    kinds: ['halt', 'error'],
    meaning: 'Drover had an internal error.',
    action:
      "Report it with the server's log, which has the cause. After a halt, `drover retry ID` and `drover campaigns retry NAME` are safe, and `drover campaigns abort NAME` ends a campaign.",
  },
  ISSUER_UNAVAILABLE: {
    kinds: ['error'],
    meaning: 'The OIDC issuer gave no usable answer, so a sign-in could not be made or checked.',
    action: 'Check the issuer and the way to it. Named tokens still work.',
    see: 'reference/access.md',
  },
  NEWER_EVENT: {
    kinds: ['halt', 'error'],
    meaning:
      'A newer Drover wrote events that this version cannot read. Only that upgrade, its cluster and its campaign are held up, and no window can be deleted.',
    action:
      'Run that version or a later one, and `drover retry ID` if an upgrade stays halted. A campaign then goes on by itself; it can also `skip` an upgrade that has not ended.',
  },
  NEWER_SCHEMA: {
    kinds: ['error'],
    meaning: 'A newer Drover has migrated the database, so this version does not start. Nothing was changed.',
    action: 'Run that version or a later one. To go back to this one, restore a backup from before the update.',
  },
  NOT_IN_ARCHIVE: {
    kinds: ['note'],
    meaning: 'Verification found that the archive lacks an event that is no longer waiting to be sent there.',
    action: 'Check that the bucket is the one that Drover wrote to, and find out who can delete from it.',
    see: 'reference/audit.md#verify',
  },
  PROVIDER_DENIED: {
    kinds: ['error'],
    meaning: "IBM Cloud or Rancher refused the connection's credentials, or they lack a right.",
    action:
      "Renew the key or token, or grant what the message names. `drover doctor` tests it. A Rancher key must have no scope, and Cluster Owner is not enough. IBM also denies a caller whose network the account's context-based restrictions leave out.",
    see: 'reference/config.md#connections',
  },
  QUEUE_UNAVAILABLE: {
    kinds: ['error'],
    meaning: 'Drover could not use the server in `REDIS_URL`.',
    action: 'Check that server and the setting.',
    see: 'reference/deployment.md',
  },
  SHUTTING_DOWN: {
    kinds: ['error'],
    meaning: 'This Drover process is shutting down.',
    action: 'Send the request again, to another process or after the restart.',
  },
  STREAM_UNREADABLE: {
    kinds: ['halt', 'error'],
    meaning:
      'The stored events of an upgrade, or of something else on record, are damaged or missing. Only that upgrade, its cluster and its campaign are held up, and no window can be deleted.',
    action:
      'Restore the rows from a backup or the archive; `drover audit verify` names them. A campaign then goes on by itself; it can also `skip` an upgrade that has not ended.',
    see: 'reference/deployment.md#updating-drover',
  },
} satisfies Record<string, Entry>;
