import { Clusters } from '../clusters/clusters.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Dispatcher } from '../platform/queue/dispatcher.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/engine/evolve.js';
import { UpgradePass } from '../upgrades/pass.js';
import { Planner } from '../upgrades/planner.js';
import { preflight } from '../upgrades/preflight/preflight.js';
import { Rules } from '../upgrades/rules.js';
import { Submissions } from '../upgrades/submissions.js';
import { UpgradeJournal } from '../upgrades/upgrade-journal.js';
import { Upgrades } from '../upgrades/upgrades.js';
import { createProviders } from './connections.js';
import { type CalendarParts, wireCalendar } from './wire-calendar.js';
import { type CampaignParts, wireCampaigns } from './wire-campaigns.js';
import { wirePolicies } from './wire-policies.js';

export interface Engine {
  clusters: Clusters;
  rules: Rules;
  journal: UpgradeJournal;
  planner: Planner;
  submissions: Submissions;
  upgrades: Upgrades;
  dispatcher: Dispatcher;
  diagnostics: Diagnostics;
}

export type Core = Engine & CalendarParts & CampaignParts;

/** The service without NestJS, so that a simulation runs the very same objects. */
export function createCore(runtime: Runtime): Core {
  const { store, clock, random, log, settings } = runtime;
  const clusters = new Clusters(createProviders(runtime), clock);
  const rules = new Rules();
  rules.reviews.push(preflight);
  const journal = new UpgradeJournal(runtime);
  const planner = new Planner(clusters, journal, rules, clock);
  const submissions = new Submissions(planner, journal, clusters, clock, random);
  const upgrades = new Upgrades(journal, store, clusters, rules, clock);
  const pass = new UpgradePass({ clusters, journal, rules, clock, pollIntervalMs: settings.pollIntervalMs }, log);
  const dispatcher = new Dispatcher(store, clock);
  dispatcher.register(upgradeKind.name, async (stream) => pass.run(await journal.open(stream)));
  const engine = {
    clusters,
    rules,
    journal,
    planner,
    submissions,
    upgrades,
    dispatcher,
    diagnostics: new Diagnostics(),
  };
  const calendar = wireCalendar(runtime, engine);
  wirePolicies(runtime, engine, calendar);
  return { ...engine, ...calendar, ...wireCampaigns(runtime, engine, calendar) };
}
