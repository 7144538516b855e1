import { ClustersService } from '../clusters/clusters.service.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Dispatcher } from '../platform/queue/dispatcher.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/domain/evolve.js';
import { UpgradeReconciler } from '../upgrades/upgrade.reconciler.js';
import { PlannerService } from '../upgrades/planning/planner.service.js';
import { preflight } from '../upgrades/planning/preflight/preflight.js';
import { Rules } from '../upgrades/planning/rules.js';
import { SubmissionsService } from '../upgrades/submissions.service.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { UpgradesService } from '../upgrades/upgrades.service.js';
import { createProviders } from './connections.js';
import { type CalendarParts, wireCalendar } from './wire-calendar.js';
import { type CampaignParts, wireCampaigns } from './wire-campaigns.js';
import { wirePolicies } from './wire-policies.js';

export interface Engine {
  clusters: ClustersService;
  rules: Rules;
  repository: UpgradeRepository;
  planner: PlannerService;
  submissions: SubmissionsService;
  upgrades: UpgradesService;
  dispatcher: Dispatcher;
  diagnostics: Diagnostics;
}

export type Core = Engine & CalendarParts & CampaignParts;

/** The service without NestJS, so that a simulation runs the very same objects. */
export function createCore(runtime: Runtime): Core {
  const { store, clock, random, log, settings } = runtime;
  const clusters = new ClustersService(createProviders(runtime), clock);
  const rules = new Rules();
  rules.reviews.push(preflight);
  const repository = new UpgradeRepository(runtime);
  const planner = new PlannerService(clusters, repository, rules, clock);
  const submissions = new SubmissionsService(planner, repository, clusters, clock, random);
  const upgrades = new UpgradesService(repository, store, clusters, rules, clock);
  const pass = new UpgradeReconciler(
    { clusters, repository, rules, clock, pollIntervalMs: settings.pollIntervalMs },
    log,
  );
  const dispatcher = new Dispatcher(store, clock);
  dispatcher.register(upgradeKind.name, async (stream) => pass.run(await repository.open(stream)));
  const engine = {
    clusters,
    rules,
    repository,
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
