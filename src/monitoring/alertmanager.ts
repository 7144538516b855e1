import { z } from 'zod';
import { listSome } from '../contract/nearest.js';
import { iso } from '../platform/clock.js';
import { outsideText } from '../platform/outside-text.js';
import type { Endpoint } from './endpoint.js';
import { formatMatcher, type Matcher } from './matchers.js';
import type { Verdict } from './verdict.js';

const AUTHOR = 'drover';
/** A silence starts this much earlier, so that it is in force at once if Alertmanager's clock is behind. */
const CLOCK_SKEW_MS = 60_000;

const alertsSchema = z.array(z.object({ labels: z.record(z.string(), z.string()) }));
const silencesSchema = z.array(
  z.object({
    id: z.string(),
    status: z.object({ state: z.string() }),
    startsAt: z.string(),
    createdBy: z.string(),
    comment: z.string(),
    matchers: z.array(
      z.object({ name: z.string(), value: z.string(), isRegex: z.boolean(), isEqual: z.boolean().default(true) }),
    ),
  }),
);

const filtersOf = (matchers: Matcher[]): [string, string][] =>
  matchers.map((matcher) => ['filter', formatMatcher(matcher)]);

/** Passes if no alert that matches is firing, apart from silenced and inhibited ones. Throws `EndpointError`. */
export async function askAlertmanager(endpoint: Endpoint, matchers: Matcher[]): Promise<Verdict> {
  const states = Object.entries({ active: 'true', silenced: 'false', inhibited: 'false' });
  const alerts = await endpoint.get('/api/v2/alerts', [...states, ...filtersOf(matchers)], alertsSchema);
  if (alerts.length === 0) return { is: 'pass', value: 0, lead: 'no matching alert is firing' };
  const names = [...new Set(alerts.map(({ labels }) => outsideText(labels.alertname ?? 'an alert with no name')))];
  const lead = `${listSome(names.sort())} ${names.length > 1 ? 'are' : 'is'} firing`;
  return { is: 'fail', value: alerts.length, lead };
}

/** Its comment and matchers tell a silence from all others, so it is found again although no id was stored. */
export interface SilenceTerms {
  comment: string;
  matchers: Matcher[];
}

export async function findSilences(
  endpoint: Endpoint,
  { comment, matchers }: SilenceTerms,
): Promise<z.output<typeof silencesSchema>> {
  // Alertmanager's versions differ in how they filter silences by any other kind of matcher.
  const plain = matchers.filter(({ isEqual, isRegex }) => isEqual && !isRegex);
  const keyOf = (all: Matcher[]): string => all.map(formatMatcher).sort().join();
  return (await endpoint.get('/api/v2/silences', filtersOf(plain), silencesSchema))
    .filter((one) => one.status.state !== 'expired' && one.createdBy === AUTHOR && one.comment === comment)
    .filter((one) => keyOf(one.matchers) === keyOf(matchers));
}

/** Makes the silence, or extends the one that stands. */
export async function makeSilence(endpoint: Endpoint, terms: SilenceTerms, now: number, until: number): Promise<void> {
  const [standing] = await findSilences(endpoint, terms);
  await endpoint.send('POST', '/api/v2/silences', {
    ...terms,
    id: standing?.id,
    startsAt: standing?.startsAt ?? iso(now - CLOCK_SKEW_MS),
    endsAt: iso(until),
    createdBy: AUTHOR,
  });
}

export async function endSilence(endpoint: Endpoint, terms: SilenceTerms): Promise<void> {
  for (const { id } of await findSilences(endpoint, terms))
    await endpoint.send('DELETE', `/api/v2/silence/${encodeURIComponent(id)}`);
}
