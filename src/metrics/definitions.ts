interface Definition {
  type: 'counter' | 'gauge' | 'histogram';
  help: string;
  /** What each label holds. None holds free text or an id, so the number of series is bounded. */
  labels?: Record<string, string>;
}

export const METRICS = {
  drover_upgrades: {
    type: 'gauge',
    help: 'The upgrades on record.',
    labels: { status: 'Their status, such as `halted`.' },
  },
  drover_campaigns: {
    type: 'gauge',
    help: 'The campaigns on record.',
    labels: { status: 'Their status, such as `halted`.' },
  },
  drover_schedule_clusters: {
    type: 'gauge',
    help: 'The clusters of each schedule, by whether they match it. Only API processes report it, and scraping it keeps their readings of the clusters fresh.',
    labels: { schedule: 'The name of the schedule.', state: '`matching`, `drifted` or `unknown`.' },
  },
  drover_pass_delay_seconds: {
    type: 'gauge',
    help: 'How long the most overdue work has waited for a worker.',
  },
  drover_archive_pending_events: {
    type: 'gauge',
    help: 'The events that have not reached the archive. It is absent without an archive.',
  },
  drover_archive_delay_seconds: {
    type: 'gauge',
    help: 'The age of the oldest event that has not reached the archive. It is absent without an archive.',
  },
  drover_notifications_failing: {
    type: 'gauge',
    help: 'The notifications that have failed and are being sent again.',
    labels: { target: 'The name of the target in the config file.' },
  },
  drover_database_up: {
    type: 'gauge',
    help: '1 if the database answered this scrape, and 0 if not. A named token cannot be checked without the database, so a scrape with one fails with 503 instead.',
  },
  drover_events_total: {
    type: 'counter',
    help: 'The events that this process recorded.',
    labels: { type: 'The type of event.' },
  },
  drover_http_request_duration_seconds: {
    type: 'histogram',
    help: 'The requests that this process answered.',
    labels: {
      method: 'The HTTP method.',
      route: 'The route, such as `/v1/upgrades/:id`, or `other`.',
      status: 'The HTTP status.',
    },
  },
  drover_outbound_request_duration_seconds: {
    type: 'histogram',
    help: 'The requests that this process sent to providers, clusters, hooks, monitoring, notification targets and the archive.',
    labels: { outcome: '`2xx` to `5xx`, `throttled` for a 429, or `no_answer`.' },
  },
} satisfies Record<string, Definition>;

export type MetricName<Type extends Definition['type']> = {
  [Name in keyof typeof METRICS]: (typeof METRICS)[Name]['type'] extends Type ? Name : never;
}[keyof typeof METRICS];

/** Gives what prom-client needs to make a metric. Its type is named, so that it cannot differ from the table's. */
export function defined<Type extends Definition['type']>(
  name: MetricName<Type>,
): { name: string; help: string; labelNames: string[] } {
  const { help, labels = {} }: Definition = METRICS[name];
  return { name, help, labelNames: Object.keys(labels) };
}
