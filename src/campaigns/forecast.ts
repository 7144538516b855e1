import { occurrencesOf } from '../calendar/occurrences.js';
import type { CalendarSnapshot } from '../calendar/snapshot.js';
import type { CampaignPlan } from '../contract/campaign.js';
import { durationMs } from '../contract/duration.js';
import type { Estimate, Plan } from '../contract/plan.js';
import { iso } from '../platform/clock.js';
import { presentSteps } from '../upgrades/http/present.js';
import type { Outlook } from '../upgrades/planning/rules.js';
import type { PlannedCampaign } from './campaign-planner.service.js';
import { CLUSTERS_AT_ONCE } from './engine/checks.js';
import { intentOf } from './engine/state.js';
import { presentWaveTerms } from './http/present.js';
import type { ForecastService } from '../upgrades/planning/forecast/forecast.service.js';

const instant = (ms: number): string | null => (ms === Infinity ? null : iso(ms));
const timeOf = (text: string | null): number => (text === null ? Infinity : Date.parse(text));

/** Lists the starts of the openings in which this work falls. */
function openingsOf(
  { cluster, intent }: Outlook,
  { start, end, windows }: Estimate,
  calendar: CalendarSnapshot,
): number[] {
  if (!start || !end || !windows) return [];
  const all = calendar.timetable(cluster, intent).windows;
  return (intent.window ? all.filter(({ name }) => name === intent.window) : all)
    .flatMap((window) => occurrencesOf(window, Date.parse(start), windows))
    .flatMap((opening) => (opening.start < Date.parse(end) ? opening.start : []));
}

function total(parts: Estimate[], end: number, openings: number[]): Estimate {
  return {
    seconds: parts.reduce((sum, { seconds }) => sum + seconds, 0),
    start: instant(Math.min(end, ...parts.map(({ start }) => timeOf(start)))),
    end: instant(end),
    windows: end !== Infinity && openings.length > 0 ? new Set(openings).size : null,
  };
}

async function withChecks(plans: Plan[], forecasts: ForecastService): Promise<Plan[]> {
  const checked: Plan[] = [];
  for (let start = 0; start < plans.length; start += CLUSTERS_AT_ONCE) {
    const some = plans.slice(start, start + CLUSTERS_AT_ONCE);
    checked.push(...(await Promise.all(some.map((plan) => forecasts.withChecks(plan)))));
  }
  return checked;
}

/** Lays the clusters out in time: each takes the first free place of its wave, and each wave follows the last one's soak. */
export async function forecastCampaign(
  { waves, findings, plans }: PlannedCampaign,
  forecasts: ForecastService,
  calendar: CalendarSnapshot,
  now: number,
): Promise<CampaignPlan> {
  const answers: CampaignPlan['waves'] = [];
  const everyOpening: number[] = [];
  let from = now;
  for (const wave of waves) {
    const freeAt = Array.from({ length: wave.concurrency }, () => from);
    const clusters: Plan[] = [];
    const openings: number[] = [];
    for (const member of wave.members) {
      const { cluster } = member;
      const { steps = [], findings = [], sourceChanges = [], poolSizes } = plans.get(member.key) ?? {};
      const outlook = { intent: intentOf('plan', wave, member), cluster, steps, poolSizes };
      const start = Math.min(...freeAt);
      const forecast = await forecasts.forecast(outlook, start === Infinity ? now : start);
      const estimate = start === Infinity ? { ...forecast, start: null, end: null, windows: null } : forecast;
      if (steps.length > 0) freeAt[freeAt.indexOf(start)] = timeOf(estimate.end);
      openings.push(...openingsOf(outlook, estimate, calendar));
      clusters.push({ cluster, steps: presentSteps(steps), findings, estimate, sourceChanges });
    }
    from = Math.max(...freeAt) + (clusters.length > 0 ? durationMs(wave.soak) : 0);
    const estimate = total(
      clusters.map((plan) => plan.estimate),
      from,
      openings,
    );
    answers.push({ ...presentWaveTerms(wave), clusters: await withChecks(clusters, forecasts), estimate });
    everyOpening.push(...openings);
  }
  return {
    waves: answers,
    findings,
    estimate: total(
      answers.map(({ estimate }) => estimate),
      from,
      everyOpening,
    ),
  };
}
