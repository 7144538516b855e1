CREATE TABLE public.streams (
  id              text PRIMARY KEY,
  position        bigserial NOT NULL UNIQUE,
  kind            text NOT NULL,
  version         integer NOT NULL,
  hash            text NOT NULL,
  schema_version  integer NOT NULL,
  -- json, not jsonb: it keeps key order and every character exactly as written.
  state           json NOT NULL,
  status          text NOT NULL,
  ended           boolean NOT NULL,
  cluster         text,
  tenure          integer,
  ticket          text,
  parent          text,
  awaits          text,
  fingerprint     text,
  idempotency_key text UNIQUE,
  wake_at         timestamptz(3),
  nudges          integer NOT NULL DEFAULT 0,
  UNIQUE (cluster, tenure)
);

-- The cluster's lock: of the upgrades that took a cluster, at most one has not ended.
CREATE UNIQUE INDEX streams_cluster_lock ON public.streams (cluster) WHERE tenure IS NOT NULL AND NOT ended;
CREATE UNIQUE INDEX streams_open_fingerprint ON public.streams (fingerprint) WHERE NOT ended;
CREATE INDEX streams_due ON public.streams (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX streams_open ON public.streams (kind, cluster) WHERE NOT ended;
CREATE INDEX streams_by_kind ON public.streams (kind, position);
CREATE INDEX streams_by_status ON public.streams (kind, status, position);
CREATE INDEX streams_by_cluster ON public.streams (cluster, position);
CREATE INDEX streams_by_ticket ON public.streams (ticket, position) WHERE ticket IS NOT NULL;
CREATE INDEX streams_by_parent ON public.streams (parent) WHERE parent IS NOT NULL;
CREATE INDEX streams_by_awaits ON public.streams (awaits) WHERE awaits IS NOT NULL;
CREATE INDEX streams_by_prefix ON public.streams (id text_pattern_ops);

CREATE TABLE public.events (
  position       bigserial NOT NULL UNIQUE,
  stream_id      text NOT NULL REFERENCES public.streams (id),
  sequence       integer NOT NULL,
  type           text NOT NULL,
  schema_version integer NOT NULL,
  at             timestamptz(3) NOT NULL,
  actor_type     text NOT NULL,
  actor_name     text NOT NULL,
  data           json NOT NULL,
  previous_hash  text NOT NULL,
  hash           text NOT NULL,
  PRIMARY KEY (stream_id, sequence)
);

-- How far ahead a provider's rate limit is booked, in epoch milliseconds. Nothing is lost with it, so it is not logged.
CREATE UNLOGGED TABLE public.turns (
  key          text PRIMARY KEY,
  booked_until double precision NOT NULL
);
