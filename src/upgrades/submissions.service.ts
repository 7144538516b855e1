import { Injectable } from '@nestjs/common';
import { clusterKey, readOnlyProblem, refOf } from '../clusters/cluster-ref.js';
import { ClustersService } from '../clusters/clusters.service.js';
import type { Caller } from '../contract/caller.js';
import type { ClusterRef } from '../contract/cluster.js';
import { DroverError, invalidField } from '../contract/errors.js';
import type { Actor } from '../contract/event.js';
import type { Intent } from '../contract/intent.js';
import type { Plan } from '../contract/plan.js';
import { warning } from '../contract/problem.js';
import { rolloutOf } from '../contract/rollout.js';
import type { RevertBody } from '../contract/upgrade.js';
import { canonicalJson, sha256 } from '../platform/json.js';
import { Runtime } from '../platform/runtime.js';
import type { DataOf, Submission } from './domain/events.js';
import { blockersIn } from './domain/findings.js';
import { refuseOverride } from './domain/overrides.js';
import type { UpgradeState } from './domain/state.js';
import { takenDownBy } from './domain/taken-down.js';
import { presentSteps } from './http/present.js';
import { takingOfLeftovers } from './leftovers.js';
import { asField, type Origin, PlannerService } from './planning/planner.service.js';
import { answers, revertIntent } from './revert-intent.js';
import { UpgradeRepository } from './upgrade.repository.js';

export interface Submitted {
  state: UpgradeState;
  /** False when an equal, earlier upgrade is returned in place of a new one. */
  created: boolean;
}

export type SubmitOptions = Partial<Pick<Submission, 'idempotencyKey' | 'purpose'>> &
  Origin & {
    /** Who approved its wave. That is stored with the submission, so that the upgrade never asks. */
    approvedBy?: Actor;
  };

/** Equal for intents that mean the same, however they name the cluster or spell out defaults. */
function fingerprintOf(intent: Intent, cluster: ClusterRef, { purpose = 'upgrade', reverts }: SubmitOptions): string {
  const { kind: _kind, pools, accept = [], ...rest } = intent;
  // Stored fingerprints were made without this setting, so its default must not count.
  const { workloadTimeoutMs, ...rollout } = rolloutOf(intent);
  const meaning = {
    ...rest,
    cluster: clusterKey(cluster),
    pools: pools?.toSorted(),
    accept: accept.toSorted(),
    rollout: workloadTimeoutMs === rolloutOf({}).workloadTimeoutMs ? rollout : { ...rollout, workloadTimeoutMs },
  };
  return sha256(canonicalJson({ meaning, purpose, reverts }));
}

const NOTHING_PLANNED = { steps: [], findings: [], sourceChanges: [], needsApproval: false };

/** Creates upgrades: from an intent, as a revert, or as a hand-back. */
@Injectable()
export class SubmissionsService {
  constructor(
    private readonly planner: PlannerService,
    private readonly repository: UpgradeRepository,
    private readonly clusters: ClustersService,
    private readonly runtime: Runtime,
  ) {}

  async submit(
    given: Intent,
    caller: Caller,
    { takenDown, newest, approvedBy, ...options }: SubmitOptions = {},
  ): Promise<Submitted> {
    // A repeat is answered even while the provider is down.
    const keyed = await this.withKey(options.idempotencyKey, caller);
    const cluster =
      keyed?.intent.cluster === given.cluster ? keyed.cluster : await this.planner.clusterOf(given, caller);
    const intent = await this.withFullIds(given, cluster, caller);
    const fingerprint = fingerprintOf(intent, cluster, options);
    const earlier = await this.earlier(fingerprint, options, caller);
    if (earlier) return earlier;
    refuseOverride(intent, caller);
    this.refuseExpired(intent);

    const {
      steps,
      poolSizes,
      findings,
      sourceChanges = [],
      pinned,
      needsApproval,
      restores,
      fitted,
      resolution,
    } = await this.planner.plan(intent, cluster, caller, { ...options, takenDown, newest });
    const blockers = blockersIn(findings);
    if (blockers.length > 0) {
      const detail = `${blockers.map(({ message, hint }) => `${message} ${hint}`).join(' ')} Nothing was changed.`;
      throw new DroverError('invalid', 'PLAN_BLOCKED', detail, { findings });
    }
    return this.store(
      {
        purpose: 'upgrade',
        ...options,
        cluster,
        intent: fitted ?? intent,
        resolution,
        fingerprint,
        steps,
        poolSizes,
        findings,
        sourceChanges,
        pinned,
        needsApproval,
        restores,
      },
      caller,
      { approvedBy },
    );
  }

  /** Finds the open upgrade that submitting this intent would answer with, in place of a new one. */
  async twinOf(given: Intent, cluster: ClusterRef, caller: Caller): Promise<UpgradeState | undefined> {
    const fingerprint = fingerprintOf(await this.withFullIds(given, cluster, caller), cluster, {});
    return (await this.earlier(fingerprint, {}, caller))?.state;
  }

  refuseExpired({ notAfter }: Intent): void {
    if (!notAfter || Date.parse(notAfter) > this.runtime.clock.now()) return;
    const message = `${notAfter} has already passed. Give a later instant, or leave the field out.`;
    throw invalidField('NOT_AFTER_PASSED', '/notAfter', message);
  }

  async revert(id: string, caller: Caller, body: RevertBody = {}): Promise<Submitted> {
    const revert = await this.revertAsked(id, caller, body);
    return 'intent' in revert
      ? this.submit(revert.intent, caller, revert.options)
      : { state: revert.made, created: false };
  }

  async planRevert(id: string, caller: Caller, body: RevertBody = {}): Promise<Plan> {
    const revert = await this.revertAsked(id, caller, body);
    if ('intent' in revert) return this.planner.preview(revert.intent, caller, revert.options);
    const { id: made, cluster, ended, active, remaining } = revert.made;
    const message = `Upgrade ${made} ${ended ? 'has reverted it' : 'is reverting it'}, so nothing new would start.`;
    return {
      cluster,
      steps: presentSteps([...active.map(({ step }) => step), ...remaining]),
      findings: [warning('ALREADY_REVERTED', message, `See "drover status ${made}".`)],
      estimate: { seconds: 0, start: null, end: null, windows: null },
      sourceChanges: [],
    };
  }

  /** The revert that was already made for this request, or else what to submit. */
  private async revertAsked(
    id: string,
    caller: Caller,
    body: RevertBody,
  ): Promise<{ made: UpgradeState } | { intent: Intent; options: SubmitOptions }> {
    const { state } = await this.repository.require(id, caller);
    const earlier = await this.repository.revertOf(state);
    if (earlier && answers(earlier, body)) return { made: earlier };
    const takenDown = [...takenDownBy(state), ...(earlier ? takenDownBy(earlier) : [])];
    return {
      intent: revertIntent(state, body, earlier?.ended ? undefined : earlier),
      options: { purpose: 'revert', reverts: state.id, pinned: state.undo?.pinned, takenDown },
    };
  }

  /** Lifts the holds that an ended upgrade left, as an upgrade of its own, so that each write is on record. */
  async handBack(name: string, caller: Caller, reason?: string): Promise<Submitted> {
    const cluster = refOf(await this.clusters.resolve(name, caller));
    const lockHolder = await this.repository.lockHolder(cluster);
    if (lockHolder && !lockHolder.ended) {
      throw new DroverError(
        'conflict',
        'CLUSTER_BUSY',
        `Upgrade ${lockHolder.id} is still in progress on ${cluster.name}. Let it end, or abort it first.`,
      );
    }
    if (!lockHolder?.holds.length) return this.handBackLeftovers(name, cluster, lockHolder, caller, reason);
    const { change, pools, accept, ticket } = lockHolder.intent;
    const intent = { cluster: name, change, pools, accept, ticket, reason };
    const fingerprint = sha256(`hand-back ${lockHolder.id}`);
    return this.store(
      { purpose: 'hand-back', cluster, intent, fingerprint, pinned: lockHolder.pinned, ...NOTHING_PLANNED },
      caller,
    );
  }

  /** No upgrade has leftovers to pass on, so this hand-back takes the cluster with them as it is submitted. */
  private async handBackLeftovers(
    name: string,
    cluster: ClusterRef,
    lockHolder: UpgradeState | undefined,
    caller: Caller,
    reason?: string,
  ): Promise<Submitted> {
    const provider = this.clusters.providerOf(cluster);
    const taking = takingOfLeftovers(
      await provider.observe(cluster, { purpose: 'plan' }),
      lockHolder,
      this.runtime.clock.now(),
    );
    if (!taking)
      throw new DroverError(
        'conflict',
        'NO_HOLDS',
        `Drover has no holds on ${cluster.name}, so there is nothing to hand back.`,
      );
    const refusal = readOnlyProblem(provider);
    if (refusal) throw new DroverError('conflict', refusal.code, `${refusal.message} ${refusal.hint}`);
    // An intent needs a change, although a hand-back makes none.
    const intent: Intent = { cluster: name, change: { type: 'patch' }, reason };
    const fingerprint = sha256(`hand-back ${clusterKey(cluster)} ${taking.tenure}`);
    return this.store({ purpose: 'hand-back', cluster, intent, fingerprint, ...NOTHING_PLANNED }, caller, { taking });
  }

  private async store(
    decision: Omit<Submission, 'id' | 'clusterKey'>,
    caller: Caller,
    { taking, approvedBy }: { taking?: DataOf<'ClusterTaken'>; approvedBy?: Actor } = {},
  ): Promise<Submitted> {
    for (;;) {
      const id = Array.from({ length: 16 }, () => Math.floor(this.runtime.random() * 16).toString(16)).join('');
      const event = this.repository.stamp(
        { type: 'UpgradeSubmitted', data: { ...decision, id, clusterKey: clusterKey(decision.cluster) } },
        caller.actor,
      );
      const taken = taking ? [this.repository.stamp({ type: 'ClusterTaken', data: taking }, caller.actor)] : [];
      const approved = approvedBy ? [this.repository.stamp({ type: 'UpgradeApproved', data: {} }, approvedBy)] : [];
      const written = await this.repository.append(
        id,
        undefined,
        [event, ...approved, ...taken],
        this.runtime.clock.now(),
      );
      const submitted = written
        ? { state: written.state, created: true }
        : await this.earlier(decision.fingerprint, decision, caller);
      if (submitted) return submitted;
      if (taking)
        throw new DroverError(
          'conflict',
          'CLUSTER_BUSY',
          `Another upgrade has just started on ${decision.cluster.name}. Let it end, or abort it first.`,
        );
    }
  }

  private async withKey(idempotencyKey: string | undefined, caller: Caller): Promise<UpgradeState | undefined> {
    const [keyed] = idempotencyKey ? await this.repository.find({ idempotencyKey }) : [];
    return keyed && (await this.repository.require(keyed.id, caller)).state;
  }

  private async earlier(
    fingerprint: string,
    { idempotencyKey }: SubmitOptions,
    caller: Caller,
  ): Promise<Submitted | undefined> {
    const keyed = await this.withKey(idempotencyKey, caller);
    if (keyed && keyed.fingerprint !== fingerprint) {
      throw new DroverError(
        'invalid',
        'IDEMPOTENCY_KEY_REUSED',
        `This Idempotency-Key was used for another intent, upgrade ${keyed.id}. Use a new key.`,
      );
    }
    const state = keyed ?? (await this.repository.find({ fingerprint, ended: false }))[0]?.state;
    // The key has to find this upgrade after its end too. If another request took the key meanwhile, that one decides.
    if (state && !keyed && idempotencyKey && !(await this.runtime.store.addIdempotencyKey(state.id, idempotencyKey)))
      return this.earlier(fingerprint, { idempotencyKey }, caller);
    return state && { state, created: false };
  }

  private async withFullIds(intent: Intent, cluster: ClusterRef, caller: Caller): Promise<Intent> {
    const find = async (field: 'after' | 'supersedes'): Promise<UpgradeState | undefined> => {
      const id = intent[field];
      return id === undefined ? undefined : (await asField(`/${field}`, this.repository.require(id, caller))).state;
    };
    const [after, superseded] = [await find('after'), await find('supersedes')];
    if (superseded && superseded.clusterKey !== clusterKey(cluster)) {
      throw invalidField(
        'OTHER_CLUSTER',
        '/supersedes',
        `Upgrade ${superseded.id} is for ${superseded.cluster.name}, not for ${cluster.name}.`,
      );
    }
    if (after && after.id === superseded?.id) {
      throw invalidField(
        'INVALID_INPUT',
        '/after',
        `Upgrade ${after.id} cannot both succeed first and be superseded. Remove one of the two fields.`,
      );
    }
    return { ...intent, after: after?.id, supersedes: superseded?.id };
  }
}
