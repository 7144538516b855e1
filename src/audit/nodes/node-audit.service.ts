import { Injectable } from '@nestjs/common';
import { CampaignRepository } from '../../campaigns/campaign.repository.js';
import { campaignId, type CampaignState } from '../../campaigns/engine/state.js';
import { clusterKey } from '../../clusters/cluster-ref.js';
import type { AuditedNode, NodeAuditQuery } from '../../contract/audit.js';
import type { Caller } from '../../contract/caller.js';
import type { ClusterRef } from '../../contract/cluster.js';
import { DroverError } from '../../contract/errors.js';
import { shown } from '../../contract/fields.js';
import type { Page } from '../../contract/page.js';
import { matchesCluster, mayReach } from '../../platform/patterns.js';
import { Store, type Stream } from '../../platform/store/store.js';
import type { UnreadableStream } from '../../platform/store/stream-repository.js';
import { presentUnreadable } from '../../upgrades/http/present.js';
import { UpgradeRepository } from '../../upgrades/upgrade.repository.js';
import { missedClusters } from './missed-clusters.js';
import { type Inquiry, NodeRowsService } from './node-rows.service.js';
import { unnamed } from './upgrade-rows.js';

const BATCH = 50;
/** Each takes a plan, and a page has to be answered in good time. */
const MOST_MISSED_CLUSTERS = 20;

/** Where a page begins. The upgrades come first; then the campaigns, in which `key` names a cluster. */
interface Place {
  position: number;
  key?: string;
  offset: number;
}

interface Chunk {
  place: Omit<Place, 'offset'>;
  read: () => Promise<AuditedNode[]>;
}

const cursorOf = ({ position, offset, key }: Place): string =>
  [position, offset, ...(key === undefined ? [] : [Buffer.from(key).toString('base64url')])].join('.');

function placeOf(cursor = '0.0'): Place {
  const [position, offset, key] = cursor.split('.');
  return { position: Number(position), offset: Number(offset), key: key && Buffer.from(key, 'base64url').toString() };
}

const picks = ({ cluster }: NodeAuditQuery, caller: Caller, ref: ClusterRef): boolean =>
  mayReach(caller, ref) && (!cluster || matchesCluster([cluster], ref));

const isWithin = (at: number, { from, to }: NodeAuditQuery): boolean =>
  (!from || at >= Date.parse(from)) && (!to || at < Date.parse(to));

/** A node that was not proved counts at the time at which its change was submitted. */
const within = (rows: AuditedNode[], query: NodeAuditQuery, submittedAt: number): AuditedNode[] =>
  rows.filter(({ provedAt }) => isWithin(provedAt ? Date.parse(provedAt) : submittedAt, query));

/** Lists every node that was to change, a page at a time. */
@Injectable()
export class NodeAuditService {
  constructor(
    private readonly upgrades: UpgradeRepository,
    private readonly campaigns: CampaignRepository,
    private readonly rows: NodeRowsService,
    private readonly store: Store,
  ) {}

  async page(query: NodeAuditQuery, caller: Caller): Promise<Page<AuditedNode>> {
    if (query.campaign) await this.requireCampaign(query.campaign, caller);
    const start = placeOf(query.cursor);
    const items: AuditedNode[] = [];
    let planned = 0;
    for await (const { place, read } of this.chunks(query, caller, start)) {
      const skip = place.position === start.position && place.key === start.key ? start.offset : 0;
      if (place.key && (planned += 1) > MOST_MISSED_CLUSTERS) return { items, next: cursorOf({ ...place, offset: 0 }) };
      const rows = (await read()).slice(skip);
      const room = query.limit - items.length;
      items.push(...rows.slice(0, room));
      if (rows.length > room) return { items, next: cursorOf({ ...place, offset: skip + room }) };
    }
    return { items, next: null };
  }

  /** An empty answer to a mistyped name would read as if no node were left. */
  private async requireCampaign(name: string, caller: Caller): Promise<void> {
    const waves = (await this.campaigns.load(campaignId(name)))?.state.waves ?? [];
    if (waves.some(({ members, leftOut }) => [...members, ...leftOut].some(({ cluster }) => mayReach(caller, cluster))))
      return;
    const message = `There is no campaign ${shown(name)}. "drover campaigns" lists them.`;
    throw new DroverError('not-found', 'UNKNOWN_CAMPAIGN', message);
  }

  private async *chunks(query: NodeAuditQuery, caller: Caller, start: Place): AsyncGenerator<Chunk> {
    const { ticket, campaign } = query;
    const inquiry: Inquiry = {
      covers: ({ intent, parent }) =>
        (!ticket || intent.ticket === ticket) && (!campaign || parent === campaignId(campaign)),
      campaigns: new Map(),
    };
    if (!start.key) yield* this.ofUpgrades(query, caller, start.position, inquiry);
    yield* this.ofCampaigns(query, caller, start.key ? start : { position: 0 }, inquiry);
  }

  private async *ofUpgrades(
    query: NodeAuditQuery,
    caller: Caller,
    from: number,
    inquiry: Inquiry,
  ): AsyncGenerator<Chunk> {
    const { ticket, campaign, cluster } = query;
    const known = (cluster ?? caller.clusters) ? await this.upgrades.upgradedClusters() : undefined;
    const clusters = known?.filter((ref) => picks(query, caller, ref)).map(clusterKey);
    const filter = { ticket, clusters, parent: campaign && campaignId(campaign), limit: BATCH };
    for (let cursor: number | undefined = from - 1; cursor !== undefined;) {
      const { readable, unreadable } = await this.upgrades.findEach({ ...filter, cursor });
      const chunks: Chunk[] = [
        ...readable.map((stream) => ({
          place: { position: stream.position },
          read: async () => within(await this.rows.ofUpgrade(stream, inquiry), query, stream.state.submittedAt),
        })),
        ...unreadable.map(({ id, position, error }) => ({
          place: { position },
          read: () => this.ofUnreadable(id, error),
        })),
      ].sort((a, b) => a.place.position - b.place.position);
      yield* chunks;
      cursor = chunks[BATCH - 1]?.place.position;
    }
  }

  private async ofUnreadable(id: string, error: UnreadableStream): Promise<AuditedNode[]> {
    const { cluster, submittedBy } = presentUnreadable(id, (await this.store.events(id, 0, 1))[0], error);
    return [{ cluster, ...unnamed('unknown', ''), upgrade: id, submittedBy, approvedBy: null, detail: error.message }];
  }

  /** The store knows only a campaign's shared ticket, and a wave may have its own, so the waves are filtered here. */
  private async *ofCampaigns(
    query: NodeAuditQuery,
    caller: Caller,
    from: Chunk['place'],
    inquiry: Inquiry,
  ): AsyncGenerator<Chunk> {
    const { ticket, campaign } = query;
    const filter = { ids: campaign ? [campaignId(campaign)] : undefined, limit: BATCH };
    for (let cursor: number | undefined = from.position - 1; cursor !== undefined;) {
      const streams: Stream<CampaignState>[] = await this.campaigns.findReadable({ ...filter, cursor });
      for (const stream of streams) {
        const { position, state } = stream;
        if (!isWithin(state.submittedAt, query)) continue;
        for (const missed of missedClusters(state)) {
          const { key, cluster, wave } = missed;
          const isPast = position === from.position && key < (from.key ?? '');
          if (isPast || !picks(query, caller, cluster) || (ticket && wave.intent.ticket !== ticket)) continue;
          yield { place: { position, key }, read: () => this.rows.ofMissed(stream, missed, inquiry) };
        }
      }
      cursor = streams[BATCH - 1]?.position;
    }
  }
}
