import { Injectable } from '@nestjs/common';
import { clusterKey } from '../clusters/cluster-ref.js';
import { ClustersService } from '../clusters/clusters.service.js';
import { type Caller, roleRefusal } from '../contract/caller.js';
import { DroverError } from '../contract/errors.js';
import type { StoredEvent } from '../contract/event.js';
import { type Page, toPage } from '../contract/page.js';
import type { EventQuery, Upgrade, UpgradeQuery } from '../contract/upgrade.js';
import { Clock } from '../platform/clock.js';
import { isPattern, matchesCluster, mayReach } from '../platform/patterns.js';
import { UnreadableStream } from '../platform/store/stream-repository.js';
import { Store, type Stream } from '../platform/store/store.js';
import { type Command, decideCommand, refusalOf } from './domain/commands.js';
import { upgradeKind } from './domain/evolve.js';
import type { UpgradeState } from './domain/state.js';
import { presentUnreadable, presentUpgrade } from './http/present.js';
import { UpgradeRepository } from './upgrade.repository.js';
import { ForecastService } from './planning/forecast/forecast.service.js';

/** Reads and steers upgrades on behalf of a caller. */
@Injectable()
export class UpgradesService {
  /** Says why a caller may not read a campaign. The campaigns' module sets it, since this one cannot import that. */
  campaignRefusal?: (name: string, caller: Caller) => Promise<string | undefined>;

  constructor(
    private readonly repository: UpgradeRepository,
    private readonly store: Store,
    private readonly clusters: ClustersService,
    private readonly forecasts: ForecastService,
    private readonly clock: Clock,
  ) {}

  async present(state: UpgradeState, caller: Caller): Promise<Upgrade> {
    const { intent, cluster, active, remaining, ended } = state;
    const steps = [...active.map(({ step }) => step), ...remaining];
    const answer = presentUpgrade(
      state,
      ended ? null : await this.forecasts.forecast({ intent, cluster, steps, state }, this.clock.now()),
      await this.repository.revertOf(state),
    );
    const takenOver = ended && state.holds.length > 0 && (await this.repository.lockHolder(cluster))?.id !== state.id;
    const actions = answer.actions.map((action) => ({
      ...action,
      refusal: roleRefusal(caller, 'operator', 'Giving a command') ?? refusalOf(state, action.name, caller.actor),
    }));
    return { ...answer, actions, holds: takenOver ? [] : answer.holds };
  }

  async get(id: string, caller: Caller): Promise<Upgrade> {
    try {
      const upgrade = await this.present((await this.repository.require(id, caller)).state, caller);
      if (!upgrade.campaign) return upgrade;
      return { ...upgrade, campaignRefusal: await this.campaignRefusal?.(upgrade.campaign, caller) };
    } catch (error) {
      if (!(error instanceof UnreadableStream) || caller.clusters) throw error;
      return presentUnreadable(id, (await this.store.events(id, 0, 1))[0], error);
    }
  }

  /** Newest first. */
  async list(
    { cluster, status, ticket, campaign, limit, cursor }: UpgradeQuery,
    caller: Caller,
  ): Promise<Page<Upgrade>> {
    const clusters = cluster === undefined ? undefined : await this.keysOf(cluster, caller);
    const filter = { clusters, status, ticket, parent: campaign && `campaign:${campaign}` };
    const visible: Stream[] = [];
    let past = cursor === undefined ? undefined : Number(cursor);
    for (let more = true; more && visible.length <= limit;) {
      const batch = await this.store.find({
        ...filter,
        kind: upgradeKind.name,
        newestFirst: true,
        cursor: past,
        limit: limit + 1,
      });
      visible.push(
        ...batch.filter(
          ({ state }) =>
            !caller.clusters || (upgradeKind.isWhole?.(state) && mayReach(caller, (state as UpgradeState).cluster)),
        ),
      );
      more = batch.length > limit;
      past = batch.at(-1)?.position;
    }
    const { items, next } = toPage(
      visible,
      limit,
      ({ position }) => position,
      (stream) =>
        this.repository.open(stream).then(
          ({ state }) => this.present(state, caller),
          () => this.get(stream.id, caller),
        ),
    );
    return { items: await Promise.all(items), next };
  }

  async events(id: string, { limit, cursor, type }: EventQuery, caller: Caller): Promise<Page<StoredEvent>> {
    const stream = await this.repository.require(id, caller);
    const after = Math.min(Number(cursor ?? 0), stream.version);
    const events = await this.store.events(stream.id, after, type ? undefined : limit + 1);
    return toPage(
      events.filter((event) => !type || event.type === type),
      limit,
      ({ sequence }) => sequence,
      (event) => event,
    );
  }

  async command(id: string, command: Omit<Command, 'actor'>, caller: Caller): Promise<Upgrade> {
    const { actor } = caller;
    const stream = await this.repository.require(id, caller);
    const written = await this.repository.update(
      stream.id,
      actor,
      (state) => decideCommand(state ?? stream.state, { ...command, actor }),
      { wake: true },
    );
    return this.present((written ?? stream).state, caller);
  }

  /** The record has to be readable when the cluster is gone or its provider is down. */
  private async keysOf(cluster: string, caller: Caller): Promise<string[]> {
    try {
      if (!isPattern(cluster)) return [clusterKey(await this.clusters.resolve(cluster, caller))];
    } catch (error) {
      if (!(error instanceof DroverError)) throw error;
    }
    const upgraded = await this.repository.upgradedClusters();
    return upgraded.filter((one) => matchesCluster([cluster], one)).map(clusterKey);
  }
}
