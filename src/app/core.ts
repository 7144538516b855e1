import { ClustersService } from '../clusters/clusters.service.js';
import { Diagnostics } from '../platform/diagnostics.js';
import { Dispatcher } from '../platform/queue/dispatcher.js';
import type { Runtime } from '../platform/runtime.js';
import { upgradeKind } from '../upgrades/domain/evolve.js';
import { UpgradeReconciler } from '../upgrades/upgrade.reconciler.js';
import { PlannerService } from '../upgrades/planning/planner.service.js';
import { preflight } from '../upgrades/planning/preflight/preflight.js';
import { PlanRules } from '../upgrades/planning/rules.js';
import { SubmissionsService } from '../upgrades/submissions.service.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { UpgradesService } from '../upgrades/upgrades.service.js';
import { createProviders } from './connections.js';
import { wireCalendar } from './wire-calendar.js';
import { type CampaignParts, wireCampaigns } from './wire-campaigns.js';
import { wirePolicies } from './wire-policies.js';
import { CalendarService } from '../calendar/calendar.service.js';
import { GateList } from '../upgrades/gates/gate-list.js';
import { readHooks } from '../upgrades/gates/hooks/hook.js';
import { HooksGate } from '../upgrades/gates/hooks/hooks.gate.js';
import { readOnlyGate } from '../upgrades/gates/read-only.gate.js';
import { ForecastService } from '../upgrades/planning/forecast/forecast.service.js';

export interface Engine {
  clusters: ClustersService;
  rules: PlanRules;
  gates: GateList;
  hooks: HooksGate;
  calendar: CalendarService;
  forecasts: ForecastService;
  reconciler: UpgradeReconciler;
  repository: UpgradeRepository;
  planner: PlannerService;
  submissions: SubmissionsService;
  upgrades: UpgradesService;
  dispatcher: Dispatcher;
  diagnostics: Diagnostics;
}

export type Core = Engine & CampaignParts;

/** The service without NestJS, so that a simulation runs the very same objects. */
export function createCore(runtime: Runtime): Core {
  const { store, clock, random, log, settings } = runtime;
  const clusters = new ClustersService(createProviders(runtime), clock);
  const rules = new PlanRules();
  const gates = new GateList();
  gates.add(readOnlyGate(clusters));
  const hooks = new HooksGate(readHooks(runtime.config), runtime.transport);
  const calendar = new CalendarService(runtime, clusters);
  rules.reviews.push(preflight);
  const repository = new UpgradeRepository(runtime);
  const forecasts = new ForecastService(calendar, repository, store, clock);
  const planner = new PlannerService(clusters, repository, rules, forecasts, hooks, clock);
  const submissions = new SubmissionsService(planner, repository, clusters, clock, random);
  const upgrades = new UpgradesService(repository, store, clusters, forecasts, clock);
  const reconciler = new UpgradeReconciler(
    { clusters, repository, gates, clock, pollIntervalMs: settings.pollIntervalMs },
    log,
  );
  const dispatcher = new Dispatcher(store, clock);
  dispatcher.register(upgradeKind.name, async (stream) => reconciler.run(await repository.open(stream)));
  const engine = {
    clusters,
    rules,
    gates,
    hooks,
    calendar,
    forecasts,
    reconciler,
    repository,
    planner,
    submissions,
    upgrades,
    dispatcher,
    diagnostics: new Diagnostics(),
  };
  wireCalendar(runtime, engine);
  wirePolicies(runtime, engine);
  return { ...engine, ...wireCampaigns(runtime, engine) };
}
