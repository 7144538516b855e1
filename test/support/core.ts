import { createProviders } from '../../src/app/connections.js';
import { PoliciesService } from '../../src/auth/policies.service.js';
import { TokensService } from '../../src/auth/tokens.service.js';
import { CalendarReconciler } from '../../src/calendar/calendar.reconciler.js';
import { CalendarService } from '../../src/calendar/calendar.service.js';
import { CampaignPlannerService } from '../../src/campaigns/campaign-planner.service.js';
import { CampaignReconciler } from '../../src/campaigns/campaign.reconciler.js';
import { CampaignRepository } from '../../src/campaigns/campaign.repository.js';
import { CampaignsService } from '../../src/campaigns/campaigns.service.js';
import { ScheduleReconciler } from '../../src/campaigns/schedule.reconciler.js';
import { ScheduleRepository } from '../../src/campaigns/schedule.repository.js';
import { SchedulesService } from '../../src/campaigns/schedules.service.js';
import { ClustersService } from '../../src/clusters/clusters.service.js';
import { ChecksService } from '../../src/monitoring/checks.service.js';
import { SilencesService } from '../../src/monitoring/silences.service.js';
import { Diagnostics } from '../../src/platform/diagnostics.js';
import { Dispatcher } from '../../src/platform/queue/dispatcher.js';
import { GateList } from '../../src/upgrades/gates/gate-list.js';
import { HooksService } from '../../src/upgrades/hooks.service.js';
import { ForecastService } from '../../src/upgrades/planning/forecast/forecast.service.js';
import { PlannerService } from '../../src/upgrades/planning/planner.service.js';
import { PlanRules } from '../../src/upgrades/planning/rules.js';
import { SubmissionsService } from '../../src/upgrades/submissions.service.js';
import { UpgradeReconciler } from '../../src/upgrades/upgrade.reconciler.js';
import { UpgradeRepository } from '../../src/upgrades/upgrade.repository.js';
import { UpgradesService } from '../../src/upgrades/upgrades.service.js';

/** Builds the services that a simulation needs, without Nest's container. Each registers its own gates, reviews and reconciler. */
export function createCore(runtime) {
  const { store, clock, config } = runtime;
  const dispatcher = new Dispatcher(store, clock);
  const diagnostics = new Diagnostics();
  const gates = new GateList();
  const rules = new PlanRules();
  const clusters = new ClustersService(createProviders(runtime), clock);

  const calendar = new CalendarService(runtime, clusters);
  new CalendarReconciler(calendar, runtime, dispatcher);

  const repository = new UpgradeRepository(runtime);
  const hooks = new HooksService(runtime, calendar, clusters, gates, diagnostics);
  const forecasts = new ForecastService(calendar, repository, store, clock, gates, rules);
  const planner = new PlannerService(clusters, repository, rules, forecasts, hooks, clock);
  const submissions = new SubmissionsService(planner, repository, clusters, runtime);
  const upgrades = new UpgradesService(repository, store, clusters, forecasts, clock);
  const reconciler = new UpgradeReconciler(clusters, repository, gates, runtime, dispatcher);

  new ChecksService(runtime, clusters, gates, diagnostics);
  new SilencesService(runtime, repository, reconciler, clusters, diagnostics);

  const campaignRepository = new CampaignRepository(runtime, repository);
  const scheduleRepository = new ScheduleRepository(runtime);
  const campaignPlanner = new CampaignPlannerService(clusters, planner, repository, calendar, clock);
  const campaigns = new CampaignsService(campaignRepository, campaignPlanner, forecasts, calendar, clock);
  const schedules = new SchedulesService(
    scheduleRepository,
    campaignRepository,
    campaigns,
    campaignPlanner,
    calendar,
    clock,
  );
  new CampaignReconciler(
    campaignRepository,
    repository,
    clusters,
    planner,
    campaignPlanner,
    submissions,
    runtime,
    reconciler,
    gates,
    dispatcher,
  );
  const scheduleReconciler = new ScheduleReconciler(
    scheduleRepository,
    campaignRepository,
    campaigns,
    calendar,
    runtime,
    dispatcher,
  );

  const tokens = new TokensService(runtime, scheduleReconciler);
  new PoliciesService(config, calendar, gates, rules);

  return {
    dispatcher,
    diagnostics,
    gates,
    rules,
    clusters,
    calendar,
    repository,
    hooks,
    planner,
    submissions,
    upgrades,
    reconciler,
    campaigns,
    schedules,
    scheduleReconciler,
    tokens,
  };
}
