import { Injectable } from '@nestjs/common';
import { ClustersService } from '../clusters/clusters.service.js';
import { DroverError, messageOf } from '../contract/errors.js';
import type { Wait } from '../contract/upgrade.js';
import { KubernetesError } from '../kubernetes/client.js';
import { evict, setCordon, setTaints } from '../kubernetes/drain.js';
import { setSurge } from '../kubernetes/singletons.js';
import { readEach } from '../kubernetes/workloads.js';
import { iso } from '../platform/clock.js';
import { Dispatcher, type Reconciler } from '../platform/queue/dispatcher.js';
import { Runtime } from '../platform/runtime.js';
import { redact } from '../platform/secrets.js';
import { type Fact, SYSTEM, UnreadableStream } from '../platform/store/stream-repository.js';
import type { Stream } from '../platform/store/store.js';
import { TransportError } from '../platform/transport.js';
import type { Outcome } from '../providers/port/index.js';
import { decideCommand } from './domain/commands.js';
import { upgradeKind } from './domain/evolve.js';
import { decide, stopFor } from './engine/decide.js';
import { type Decision, type Effect, isNews } from './engine/decision-builder.js';
import type { UpgradeState } from './domain/state.js';
import { GateList } from './gates/gate-list.js';
import { readOnlyGate } from './gates/read-only.gate.js';
import { LiveInputs } from './live-inputs.js';
import type { Silencer } from './silencer.js';
import { UpgradeRepository } from './upgrade.repository.js';

/** A process that stalls for longer than this between reading a cluster and acting on it has to read it again. */
const SNAPSHOT_MAX_AGE_MS = 30_000;
const LOAD_MEMORY_MS = 5000;

type Send = Extract<Effect, { do: 'send' }>;

const isDrain = (effect: Effect): boolean => effect.do === 'cordon' || effect.do === 'evict';

/** Which node replaces which holds however old the read is, so noting it is not worth another. */
const needsFreshRead = ({ events, effects }: Decision): boolean =>
  isNews({ events: events.filter(({ type }) => type !== 'ReplacementSeen'), effects });

const sends = ({ effects }: Decision): boolean => effects.some((effect) => effect.do === 'send');

/** Reconciles one upgrade: it reads, decides, appends the events, and only then acts. */
@Injectable()
export class UpgradeReconciler implements Reconciler {
  /** Set by the feature that submits upgrades as their parent, to receive what its gate reports. */
  onReport: ((parent: string, fact: Fact) => Promise<void>) | undefined;
  /** Set by the feature that talks to Alertmanager. */
  silencer: Silencer | undefined;
  private load = { perSecond: 0, at: 0 };

  constructor(
    private readonly clusters: ClustersService,
    private readonly repository: UpgradeRepository,
    private readonly gates: GateList,
    private readonly runtime: Runtime,
    private readonly dispatcher: Dispatcher,
  ) {
    gates.add(readOnlyGate(clusters));
    dispatcher.register(upgradeKind.name, this);
  }

  /** The state has not been checked yet, and may be damaged. */
  connectionOf({ state }: Stream): string | undefined {
    return (state as Partial<UpgradeState> | null)?.cluster?.connection;
  }

  async reconcile(stored: Stream): Promise<void> {
    let stream = await this.repository.open(stored);
    const { id, state } = stream;
    const inputs = new LiveInputs(
      state,
      this.clusters,
      this.repository,
      this.gates,
      this.runtime,
      this.countReconcile(),
      this.silencer?.covers(state.cluster) ?? false,
    );
    inputs.onSlowAnswer = async (wait) => void (stream = await this.showWait(stream, wait));
    let decision = await this.decide(state, inputs);
    // The decision has to follow from the wait that was recorded meanwhile. Every answer is remembered, so nothing is asked twice.
    if (stream.state !== state) decision = await this.decide(stream.state, inputs);
    inputs.onSlowAnswer = undefined;
    const isOld = (): boolean => inputs.seen !== undefined && inputs.now() - inputs.seen.at > SNAPSHOT_MAX_AGE_MS;
    const remembered = isOld() ? 'old' : inputs.seen?.observation.remembered;
    if (remembered === 'old' ? needsFreshRead(decision) : remembered === 'recent' && sends(decision)) {
      inputs.bypassCaches();
      decision = await this.decide(stream.state, inputs);
    }
    const commit = async (): Promise<void> => {
      const written = await this.repository.append(id, stream, decision.events, decision.wakeAt);
      if (written) await this.actOn(decision.effects, state, inputs, isOld);
    };
    await (sends(decision) ? this.dispatcher.write(commit) : commit());
  }

  /** Records a wait in the middle of a reconcile, unless one for that reason is on record. The stream stays due. */
  private async showWait(stream: Stream<UpgradeState>, wait: Wait): Promise<Stream<UpgradeState>> {
    const { waiting, timers } = stream.state;
    if (waiting?.reason === wait.reason) return stream;
    const data = { ...wait, ...(timers && { timers: Object.keys(timers) }) };
    const event = this.repository.stamp({ type: 'WaitChanged', data }, SYSTEM);
    const written = await this.repository.append(stream.id, stream, [event], stream.wakeAt);
    // With the count that was first read, a wake-up that came in between is kept.
    return written ? { ...written, nudges: stream.nudges } : stream;
  }

  /** Counts this reconcile, and returns a moving average of this process's reconciles per second. */
  private countReconcile(): number {
    const at = this.runtime.clock.now();
    const kept = Math.exp(-Math.max(0, at - this.load.at) / LOAD_MEMORY_MS);
    this.load = { perSecond: this.load.perSecond * kept + 1000 / LOAD_MEMORY_MS, at };
    return this.load.perSecond;
  }

  private async decide(state: UpgradeState, inputs: LiveInputs): Promise<Decision> {
    try {
      return await decide(state, inputs);
    } catch (error) {
      if (error instanceof DroverError && error.kind === 'unavailable') throw error;
      if (this.dispatcher.leavesToNewer(error)) throw error;
      if (error instanceof UnreadableStream) {
        return stopFor(state, inputs, {
          code: error.code,
          message: error.message,
          hint: 'Retry once Drover can read those events.',
        });
      }
      this.runtime.log.error({ upgrade: state.id, err: error }, 'A reconcile met a fault');
      const message = `Drover had an internal error: ${redact(messageOf(error))}`;
      return stopFor(state, inputs, {
        code: 'INTERNAL_ERROR',
        message,
        hint: "Report it with the server's log. A retry is safe.",
      });
    }
  }

  /** The writes leave together, and then the drains run side by side: a write has a deadline, and many evictions take long. */
  private async actOn(effects: Effect[], state: UpgradeState, inputs: LiveInputs, isOld: () => boolean): Promise<void> {
    const writes = effects.filter((effect) => effect.do === 'send');
    const drainsFollow = effects.findLast((effect) => effect.do === 'send' || isDrain(effect));
    const act = async (effect: Effect): Promise<void> => {
      if (effect.do !== 'send' && !isOld()) await this.act(effect, state, inputs);
    };
    for (const effect of effects) {
      if (effect === writes[0]) await this.send(writes, state);
      else if (!isDrain(effect)) await act(effect);
      if (effect === drainsFollow) await readEach(effects.filter(isDrain), act);
    }
  }

  private async act(effect: Exclude<Effect, Send>, state: UpgradeState, inputs: LiveInputs): Promise<void> {
    if (effect.do === 'silence') return this.silencer?.apply(effect.action, effect.silence, state);
    if (effect.do === 'report') return state.parent ? this.onReport?.(state.parent, effect.fact) : undefined;
    if (effect.do === 'supersede') {
      const command = {
        name: 'abort',
        actor: state.submittedBy,
        supersededBy: state.id,
        reason: `Superseded by ${state.id}.`,
      } as const;
      const abort = (other?: UpgradeState): ReturnType<typeof decideCommand> =>
        !other || other.ended || (other.abort && !other.halt) ? [] : decideCommand(other, command);
      return void (await this.repository.update(effect.id, state.submittedBy, abort, { wake: true }));
    }
    const client = inputs.seen?.observation.kubernetes;
    if (!client || this.clusters.providerOf(state.cluster).readOnly) return;
    try {
      if (effect.do === 'evict') await evict(client, effect.pods);
      else if (effect.do === 'surge') await setSurge(client, effect.workload, effect.surged);
      else if (effect.do === 'taint') await setTaints(client, effect.changes);
      else if (effect.do !== 'cordon') await setCordon(client, effect.node, effect.do === 'restore-cordon');
      else if (
        await setCordon(client, effect.node, true, { owner: state.id, leavesLoadBalancers: effect.leavesLoadBalancers })
      )
        await evict(client, effect.thenEvict);
    } catch (error) {
      if (!(error instanceof KubernetesError || error instanceof TransportError)) throw error;
      this.runtime.log.warn(
        { upgrade: state.id, cause: error.message },
        `Could not ${effect.do}; the next reconcile tries again`,
      );
    }
  }

  /** The outcomes are recorded in one commit, since each commit writes the whole state. */
  private async send(writes: Send[], { id, cluster }: UpgradeState): Promise<void> {
    const settled = await readEach(writes, async ({ step, index, write, notAfter }) => {
      const outcome: Outcome =
        this.runtime.clock.now() > notAfter
          ? { is: 'deferred', detail: 'its deadline passed before it could be sent' }
          : await this.clusters.providerOf(cluster).send(cluster, write, notAfter);
      return { type: 'WriteSettled', data: { step, index, notAfter: iso(notAfter), outcome } } as const;
    });
    await this.repository.update(id, SYSTEM, () => settled);
  }
}
