import type { ClusterRef } from '../contract/cluster.js';
import { durationMs } from '../contract/duration.js';
import { matchesCluster } from '../platform/patterns.js';
import type { Runtime } from '../platform/runtime.js';
import type { Reading } from '../upgrades/domain/checks.js';
import { askAlertmanager } from './alertmanager.js';
import { type CheckEntry, checksSchema } from './config.js';
import { Endpoint, EndpointError } from './endpoint.js';
import { fillMatcher } from './matchers.js';
import { type Values, valuesOf } from './placeholders.js';
import { askPrometheus } from './prometheus.js';
import { fillQuery } from './promql.js';
import type { Verdict } from './verdict.js';

/** A reconcile waits for the answer, and what it has read of the cluster must not grow old meanwhile. */
const TIMEOUT_MS = 10_000;

type Outside = Pick<Runtime, 'config' | 'transport'>;

/** One question to the user's monitoring. */
export class Check {
  readonly name: string;
  readonly clusters: string[];
  private readonly deadlineMs: number;
  private readonly server: string;
  private readonly question: (values: Values) => Promise<Verdict>;

  constructor({ name, clusters, deadline, prometheus, alertmanager }: CheckEntry, field: string, outside: Outside) {
    this.name = name;
    this.clusters = clusters ?? ['*'];
    this.deadlineMs = durationMs(deadline ?? '30m');
    this.server = prometheus ? 'Prometheus' : 'Alertmanager';
    if (prometheus) {
      const endpoint = new Endpoint(prometheus, `${field}.prometheus`, TIMEOUT_MS, outside);
      this.question = (values) => askPrometheus(endpoint, fillQuery(prometheus.query, values), prometheus);
    } else if (alertmanager) {
      const endpoint = new Endpoint(alertmanager, `${field}.alertmanager`, TIMEOUT_MS, outside);
      this.question = (values) =>
        askAlertmanager(
          endpoint,
          alertmanager.matchers.map((matcher) => fillMatcher(matcher, values)),
        );
    } else {
      throw new Error(`The schema let ${field} through without a server.`);
    }
  }

  covers(cluster: ClusterRef): boolean {
    return matchesCluster(this.clusters, cluster);
  }

  async ask(cluster: ClusterRef): Promise<Reading & Pick<Verdict, 'is'>> {
    const verdict = await this.question(valuesOf(cluster)).catch((error: unknown): Verdict => {
      if (!(error instanceof EndpointError)) throw error;
      return { is: 'unknown', value: null, lead: `${this.server} gave no usable answer:`, detail: error.message };
    });
    const { is, value, detail } = verdict;
    const passes = is === 'pass';
    const lead = `Check ${this.name} ${passes ? 'passes' : 'fails'}: ${verdict.lead}`;
    const message = detail ? `${lead} ${detail}.` : `${lead}.`;
    return { check: this.name, is, passes, value, lead, message, deadlineMs: this.deadlineMs };
  }
}

export const readChecks = (outside: Outside): Check[] =>
  (outside.config.section('checks', checksSchema) ?? []).map(
    (entry, index) => new Check(entry, `checks.${index}`, outside),
  );
