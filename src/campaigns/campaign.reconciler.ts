import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError } from '../contract/errors.js';
import type { Actor } from '../contract/event.js';
import { Dispatcher, type Reconciler } from '../platform/queue/dispatcher.js';
import { Runtime } from '../platform/runtime.js';
import { type Fact, SYSTEM } from '../platform/store/stream-repository.js';
import type { Stream } from '../platform/store/store.js';
import { type Observation, ProviderError } from '../providers/port/index.js';
import { actionsOf, decideCommand } from '../upgrades/domain/commands.js';
import { blockersIn } from '../upgrades/domain/findings.js';
import { GateList } from '../upgrades/gates/gate-list.js';
import { type Origin, PlannerService } from '../upgrades/planning/planner.service.js';
import { SubmissionsService } from '../upgrades/submissions.service.js';
import { UpgradeReconciler } from '../upgrades/upgrade.reconciler.js';
import { UpgradeRepository } from '../upgrades/upgrade.repository.js';
import { campaignGate } from './campaign.gate.js';
import { CampaignRepository } from './campaign.repository.js';
import { CampaignPlannerService, reasonOf } from './campaign-planner.service.js';
import { isCounted } from './engine/admission.js';
import { decide, stopFor } from './engine/decide.js';
import type { DecisionBuilder, Effect, Relayed } from './engine/decision-builder.js';
import { isNewlyOverdue } from './engine/deferral.js';
import type { CampaignEvent, MovedPatch } from './engine/events.js';
import { campaignKind } from './engine/evolve.js';
import type { ReconcileInputs } from './engine/reconcile-inputs.js';
import { newestFor, pinFor } from './engine/shared-versions.js';
import {
  approverOf,
  campaignId,
  type CampaignState,
  intentOf,
  type Member,
  isPassedOver,
  memberOf,
  membersOf,
  type Wave,
} from './engine/state.js';
import { cannotPin, movedPatch, releaseOf, testedOn } from './engine/tested.js';
import { problemOf } from './fault.js';

/** After these, an upgrade that its campaign held back may go on. */
const RELEASES = ['CampaignRecovered', 'CampaignUpgradesResumed'];

const originOf = (state: CampaignState, wave: Wave, { cluster }: Member): Origin => ({
  parent: campaignId(state.name),
  newest: newestFor(membersOf(state), cluster),
  pinned: pinFor(state.waves, wave, cluster),
});
/** These blockers say that something could not be read, which one failed request is enough for. */
const UNREAD = ['CANNOT_DRAIN', 'AGE_UNKNOWN', 'EXACT_VERSION_NEEDED'];

/** Reconciles one campaign: it reads, decides, appends the events, and only then acts. */
@Injectable()
export class CampaignReconciler implements Reconciler {
  constructor(
    private readonly campaigns: CampaignRepository,
    private readonly upgrades: UpgradeRepository,
    private readonly clusters: ClustersService,
    private readonly planner: PlannerService,
    private readonly campaignPlanner: CampaignPlannerService,
    private readonly submissions: SubmissionsService,
    private readonly runtime: Runtime,
    upgradeReconciler: UpgradeReconciler,
    private readonly gates: GateList,
    private readonly dispatcher: Dispatcher,
  ) {
    gates.add(campaignGate(campaigns));
    upgradeReconciler.onReport = (id, fact) => this.receive(id, fact);
    dispatcher.register(campaignKind.name, this);
  }

  async reconcile(stored: Stream): Promise<void> {
    const stream = await this.campaigns.open(stored);
    const { clock, settings } = this.runtime;
    const upgrades = await this.campaigns.upgradesOf(stream.state);
    for (const { error } of upgrades.unreadable) if (this.dispatcher.leavesToNewer(error)) throw error;
    const { state, events, effects, wakeAt } = await this.decide(stream.state, {
      ...upgrades,
      now: clock.now(),
      pollIntervalMs: settings.pollIntervalMs,
      upgrade: async (id) => (await this.upgrades.load(id))?.state,
      campaign: async (name) => (await this.campaigns.load(campaignId(name)))?.state,
      plan: (wave, members) => this.campaignPlanner.planSome(stream.state, wave, members),
      observe: (cluster) => this.observe(cluster),
      readings: (cluster) => this.gates.readings(cluster),
    });
    if (!(await this.campaigns.append(stream.id, stream, events, wakeAt))) return;
    for (const effect of effects) {
      if (effect.do === 'start') await this.start(state, effect);
      else await this.relay(state, effect.command, effect.upgrade, effect.actor);
    }
    // A command clears the wait.
    if (!stream.state.waiting || events.some(({ type }) => RELEASES.includes(type)))
      await this.upgrades.wake({ parent: stream.id, status: 'waiting' });
  }

  /** Records what the gate of one of its upgrades has found, unless the campaign knows of it by now. */
  private async receive(id: string, fact: Fact): Promise<void> {
    const isMoved = (one: Fact): one is CampaignEvent & { type: 'PatchMoved' } => one.type === 'PatchMoved';
    if (!isMoved(fact)) return;
    const { provider, version } = fact.data;
    const record = (state?: CampaignState): CampaignEvent[] =>
      state && !state.moved && movedPatch(state, provider, [version]) ? [fact] : [];
    await this.campaigns.update(id, SYSTEM, record, { wake: true });
  }

  private async decide(state: CampaignState, inputs: ReconcileInputs): Promise<DecisionBuilder> {
    try {
      return await decide(state, inputs);
    } catch (error) {
      if (this.dispatcher.leavesToNewer(error)) throw error;
      const problem = problemOf(error, `Once that is fixed, run "drover campaigns retry ${state.name}".`);
      if (!(error instanceof DroverError) && state.halt?.problem.message !== problem.message)
        this.runtime.log.error({ campaign: state.name, err: error }, 'A campaign met a fault');
      return stopFor(state, inputs, problem);
    }
  }

  private async observe(cluster: ClusterRef): Promise<Observation | string> {
    try {
      return await this.clusters.providerOf(cluster).observe(cluster, { purpose: 'inventory' });
    } catch (error) {
      if (error instanceof ProviderError) return error.message;
      throw error;
    }
  }

  private async relay({ name: campaign }: CampaignState, name: Relayed, id: string, actor: Actor): Promise<void> {
    const command = { name, actor, reason: `Through campaign ${campaign}.` };
    await this.upgrades.update(
      id,
      actor,
      (state) => (state && actionsOf(state).some((one) => one.name === name) ? decideCommand(state, command) : []),
      { wake: true },
    );
  }

  private async start(state: CampaignState, { wave, member, isLastTry }: Effect & { do: 'start' }): Promise<void> {
    const outcome = await this.submit(state, wave, member).catch((error: unknown) =>
      this.failure(member, error, isLastTry),
    );
    const isNews = (now: CampaignState): boolean => {
      const current = memberOf(now, member.key) ?? member;
      if (now.ended ?? current.upgrade) return false;
      if (outcome.type === 'ClusterStarted') return true;
      if (isPassedOver(current)) return false;
      if (outcome.type !== 'ClusterDeferred' || !current.deferred) return true;
      return isNewlyOverdue(wave, current, this.runtime.clock.now());
    };
    const record = (now = state): CampaignEvent[] => (isNews(now) ? [outcome] : []);
    const written = await this.campaigns.update(campaignId(state.name), SYSTEM, record, { wake: true });
    if (outcome.type !== 'ClusterStarted' || !written) return;
    // The campaign may have been aborted, or have ended without this cluster, while the upgrade was being planned.
    const { abortedBy, ended } = written.state;
    const isTooLate = ended !== undefined && !isCounted(written.state, member.key, outcome.data.upgrade);
    if (abortedBy ?? isTooLate) await this.relay(state, 'abort', outcome.data.upgrade, abortedBy ?? SYSTEM);
  }

  /** The key makes every repeat, after a crash or in another process, find the same upgrade. */
  private async submit(state: CampaignState, wave: Wave, member: Member): Promise<CampaignEvent> {
    const holder = wave.tolerate ? await this.upgrades.lockHolder(member.cluster) : undefined;
    // A halt that an earlier campaign tolerated would otherwise hold this one up for good.
    if (holder?.halt && !holder.ended && holder.parent !== campaignId(state.name)) {
      const message = `Upgrade ${holder.id} is ahead on this cluster, and has halted.`;
      const problem = { code: 'CLUSTER_BUSY', message, hint: `See "drover status ${holder.id}".` };
      return { type: 'ClusterRefused', data: { cluster: member.key, problem } };
    }
    const moved = await this.moved(state, wave, member);
    if (moved) return { type: 'PatchMoved', data: moved };
    const after = member.advanced ? `/${member.advanced.upgrade}` : '';
    const submitted = await this.submissions.submit(intentOf(state.name, wave, member), state.caller, {
      ...originOf(state, wave, member),
      idempotencyKey: `${campaignId(state.name)}/${member.key}${after}`,
      approvedBy: approverOf(state, member.key),
    });
    return { type: 'ClusterStarted', data: { cluster: member.key, upgrade: submitted.state.id } };
  }

  private async moved(state: CampaignState, wave: Wave, member: Member): Promise<MovedPatch | undefined> {
    const { cluster } = member;
    if (!cannotPin(cluster, wave.intent.change) || testedOn(state, cluster.provider).length === 0) return undefined;
    const { steps } = await this.planner.plan(
      intentOf(state.name, wave, member),
      cluster,
      state.caller,
      originOf(state, wave, member),
    );
    return movedPatch(state, cluster.provider, steps.flatMap(releaseOf));
  }

  private failure({ key: cluster }: Member, error: unknown, isLastTry: boolean): CampaignEvent {
    if (this.dispatcher.leavesToNewer(error)) throw error;
    if (!(error instanceof DroverError)) {
      this.runtime.log.error({ cluster, err: error }, 'A campaign met a fault');
      return { type: 'ClusterRefused', data: { cluster, problem: problemOf(error, '') } };
    }
    const { kind, code, message, details } = error;
    if (kind === 'unavailable') throw error;
    if (kind === 'provider' && code !== 'CLUSTER_GONE') {
      if (!isLastTry) return { type: 'ClusterDeferred', data: { cluster, message } };
      const problem = {
        code: 'PROVIDER_UNREACHABLE',
        message,
        hint: 'Restore access to the cluster; "drover doctor" tests it.',
      };
      return { type: 'ClusterRefused', data: { cluster, problem } };
    }
    const blockers = details.findings
      ? blockersIn(details.findings)
      : [{ code, message, hint: 'Fix the cause that the message names.' }];
    const problem = reasonOf(blockers);
    if (!isLastTry && blockers.some((one) => UNREAD.includes(one.code)))
      return { type: 'ClusterDeferred', data: { cluster, message: problem.message } };
    return { type: 'ClusterRefused', data: { cluster, problem } };
  }
}
