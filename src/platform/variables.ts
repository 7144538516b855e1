/** Every environment variable that the service reads, under its heading in docs/reference/config.md. */
export const VARIABLES = {
  'The service': {
    DATABASE_URL:
      'A PostgreSQL URL, such as `postgresql://drover:PASSWORD@db/drover`. Use it in production, and for more than one process. Default: an embedded database in the data directory.',
    REDIS_URL:
      'A `redis://` or `rediss://` URL of Redis or Valkey, which then holds the work queue of a large fleet. It needs `maxmemory-policy noeviction`. Default: the queue is in the database.',
    DROVER_ADMIN_TOKEN:
      'The first token, named `admin`, which never expires. It is printable ASCII without spaces; make it with `openssl rand -hex 32`. Default: a random one, kept in the file `admin-token` in the data directory.',
    DROVER_DATA_DIR:
      'The data directory, which holds the embedded database and `admin-token`. `--data-dir` overrides it. Default: `$XDG_DATA_HOME/drover`.',
    XDG_DATA_HOME: 'Where the data directory lies if nothing names it. Default: `~/.local/share`.',
    DROVER_CONSOLE_URL:
      'Where people open the console, for the link in each notification. Without it, a separate worker sends no link. Default: the address that the process listens on.',
    DROVER_TLS_CERT:
      'The PEM file of a certificate, to serve HTTPS. It is read at start-up, so restart after renewing it. Default: plain HTTP.',
    DROVER_TLS_KEY: "The PEM file of that certificate's key. Set both or neither.",
    DROVER_LOG_LEVEL:
      "`error` logs faults of Drover or its database, and `warn` adds halts, failed steps and outages. `info` adds what people did and each upgrade's start, finished steps and end, and `debug` every event. `silent` logs nothing. Default: `info`.",
    DROVER_RATE_LIMIT:
      'How many requests one token or person may send to one process in a minute. More get 429. Default: `30000`.',
    DROVER_POLL_INTERVAL:
      "The longest gap between two looks at a step in flight or a wait for health, such as `10s`, as far as the provider's rate limit allows. Without it, the gap runs from 150 ms in a drain to 15 seconds in a long wait for the provider, and a minute for a standing hold.",
  },
  'IBM Cloud': {
    IBMCLOUD_API_KEY: 'An IBM Cloud API key. It makes the connection `ibm`.',
    IC_API_KEY: 'Read in place of `IBMCLOUD_API_KEY` if that is not set.',
    IBMCLOUD_IAM_PROFILE_ID:
      "The id of a trusted profile for the connection `ibm`. With an API key, the key assumes the profile. Without, the pod's service-account token is exchanged for it.",
    IC_IAM_PROFILE_ID: 'Read in place of `IBMCLOUD_IAM_PROFILE_ID` if that is not set.',
    IBMCLOUD_CS_API_ENDPOINT:
      'The API of IBM Cloud Kubernetes Service, for every IBM connection that has no `url`. Default: `https://containers.cloud.ibm.com/global`.',
    IBMCLOUD_IAM_API_ENDPOINT:
      'The API of IAM, for every IBM connection that has no `iamUrl`. Default: `https://iam.cloud.ibm.com`.',
  },
  Rancher: {
    RANCHER_URL:
      'The address of a Rancher server. With an API key, it makes the connection `rancher`. A path such as `/v3` is ignored.',
    RANCHER_TOKEN_KEY: 'A Rancher API key with no scope, in the form `token-abc12:secret`.',
    RANCHER_ACCESS_KEY: 'The part of that key before the colon, read if `RANCHER_TOKEN_KEY` is not set.',
    RANCHER_SECRET_KEY: 'The part after the colon. Set both parts or neither.',
    RANCHER_CA_CERTS:
      'A private CA, root or intermediate: the PEM text, or the path of a file. Drover always checks certificates, and does not read `RANCHER_INSECURE`. Default: the public CAs.',
  },
  'The archive': {
    DROVER_ARCHIVE_BUCKET:
      'An existing bucket in IBM Cloud Object Storage, to which every event is copied, past ones included. Give each installation its own. Default: no archive.',
    DROVER_ARCHIVE_ENDPOINT:
      "The bucket's endpoint, such as `s3.eu-de.cloud-object-storage.appdomain.cloud`. Set it together with the bucket.",
    COS_HMAC_ACCESS_KEY_ID:
      'The id of an HMAC key with the Writer role on the bucket. Default: the credentials of the connection `ibm`, through IAM.',
    COS_HMAC_SECRET_ACCESS_KEY: 'The secret of that HMAC key. Set both or neither.',
    DROVER_ARCHIVE_CA_FILE: 'The PEM file of a private CA, if the endpoint has one. Default: the public CAs.',
    DROVER_ARCHIVE_RETENTION:
      "How long a bucket with Object Lock keeps each object, from `1d` to `36500d`. It is set in compliance mode, which nobody can shorten. Default: the bucket's own default, or else `365d`.",
  },
  Proxies: {
    HTTPS_PROXY:
      'A proxy through which every https request is tunnelled: to providers, Kubernetes APIs, checks, silences, hooks, notification targets and the archive. The URL may hold a user and a password, and TLS is still checked end to end. `https_proxy` works too, and wins.',
    NO_PROXY:
      'What is reached without the proxy, separated by commas: `*`, a domain with its subdomains and an optional port, an address, or a CIDR range. Loopback never goes through the proxy. `no_proxy` works too, and wins.',
  },
};

type Group = keyof typeof VARIABLES;

/** `variable` takes this type, so reading a variable that has no entry does not compile. */
export type VariableName = { [Name in Group]: keyof (typeof VARIABLES)[Name] }[Group];
