import { Injectable } from '@nestjs/common';
import { CampaignRepository } from '../../campaigns/campaign.repository.js';
import { campaignId, type CampaignState, intentOf, waveOf } from '../../campaigns/engine/state.js';
import { ClustersService } from '../../clusters/clusters.service.js';
import type { AuditedNode } from '../../contract/audit.js';
import type { Change } from '../../contract/changes.js';
import { describeChange } from '../../contract/describe-change.js';
import { DroverError } from '../../contract/errors.js';
import type { Actor } from '../../contract/event.js';
import { unknownsIn } from '../../contract/unknown.js';
import { canonicalJson } from '../../platform/json.js';
import type { Stream } from '../../platform/store/store.js';
import { blockersIn } from '../../upgrades/domain/findings.js';
import type { UpgradeState } from '../../upgrades/domain/state.js';
import { PlannerService } from '../../upgrades/planning/planner.service.js';
import { UpgradeRepository } from '../../upgrades/upgrade.repository.js';
import type { MissedCluster } from './missed-clusters.js';
import { byNode, type Outcome, rowsOfUpgrade, unnamed } from './upgrade-rows.js';

/** What one request knows. */
export interface Inquiry {
  /** Whether the upgrade's own rows are in the answer. */
  covers(upgrade: UpgradeState): boolean;
  /** The campaigns that have been read, by the id of their streams. */
  campaigns: Map<string, CampaignState | undefined>;
}

const isDone = ({ status }: Outcome): boolean => status === 'done';

/** Says what became of each node of an upgrade, or of a cluster that a campaign missed. */
@Injectable()
export class NodeRowsService {
  constructor(
    private readonly upgrades: UpgradeRepository,
    private readonly campaigns: CampaignRepository,
    private readonly planner: PlannerService,
    private readonly clusters: ClustersService,
  ) {}

  async ofUpgrade({ state, position }: Stream<UpgradeState>, inquiry: Inquiry): Promise<AuditedNode[]> {
    const rows = await this.rowsOf(state, inquiry);
    if (!state.ended || rows.every(isDone)) return rows;
    const later = await this.sameChange(state.clusterKey, position, state.intent.change);
    return this.handOver(rows, later, inquiry);
  }

  async ofMissed(
    { state, position }: Stream<CampaignState>,
    missed: MissedCluster,
    inquiry: Inquiry,
  ): Promise<AuditedNode[]> {
    const { cluster, key, wave, status } = missed;
    const later = await this.sameChange(key, position, wave.intent.change);
    // The campaign has not yet noted the upgrade that it has just submitted.
    if (later.some(({ parent }) => parent === campaignId(state.name))) return [];
    const { outcomes, caveat = '' } = await this.dueNow(state, missed);
    const rows = outcomes.map((outcome) => ({
      cluster,
      ...outcome,
      status,
      upgrade: null,
      submittedBy: state.caller.actor,
      // An approval covers no cluster that planning had left out.
      approvedBy: waveOf(state, key)?.approvedBy ?? null,
      detail: `${missed.detail} ${caveat}`.trim(),
    }));
    return this.handOver(rows, later, inquiry);
  }

  /** A campaign stores no nodes, so the cluster is planned as it is now. */
  private async dueNow(state: CampaignState, missed: MissedCluster): Promise<{ outcomes: Outcome[]; caveat?: string }> {
    const { cluster, wave, pinned } = missed;
    const { change, pools, accept } = wave.intent;
    const whole = unnamed('pending', describeChange(change));
    try {
      const intent = intentOf(state.name, { intent: { change, pools, accept } }, missed);
      const origin = { parent: campaignId(state.name), pinned };
      const { steps, findings } = await this.planner.plan(intent, cluster, state.caller, origin);
      const outcomes = byNode(steps.map((step) => ({ step, status: 'pending', trace: {} })));
      const [unknown] = unknownsIn(findings);
      if (unknown) return { outcomes: [...outcomes, whole], caveat: unknown.message };
      // These two say nothing of the nodes, so with no steps the cluster matches.
      const blockers = blockersIn(findings).filter(({ code }) => !/^(TICKET|WINDOW)_REQUIRED$/.test(code));
      if (outcomes.length > 0 || blockers.length === 0) return { outcomes };
      const { view } = await this.clusters.providerOf(cluster).observe(cluster, { purpose: 'inventory' });
      const nodes = view.nodes.filter(({ pool }) => pools?.includes(pool) ?? true).map(({ name }) => name);
      return {
        outcomes: nodes.length > 0 ? nodes.sort().map((node) => ({ ...whole, node })) : [whole],
        caveat: 'The plan is blocked, so every node is listed.',
      };
    } catch (error) {
      if (!(error instanceof DroverError) || error.kind === 'unavailable') throw error;
      return { outcomes: [whole], caveat: `Its nodes cannot be listed. ${error.message}` };
    }
  }

  private async sameChange(key: string, after: number, change: Change): Promise<UpgradeState[]> {
    const later = await this.upgrades.findReadable({ clusters: [key], cursor: after });
    return later.flatMap(({ state }) => (canonicalJson(state.intent.change) === canonicalJson(change) ? state : []));
  }

  /** A node that was left as it was has one row: that of the later upgrade that took it up. */
  private async handOver(rows: AuditedNode[], later: UpgradeState[], inquiry: Inquiry): Promise<AuditedNode[]> {
    let left = rows;
    for (const upgrade of later) {
      const own = new Map((await this.rowsOf(upgrade, inquiry)).map((row) => [row.node, row]));
      left = left.flatMap((row) => {
        const taken = own.get(row.node) ?? (row.replacedBy ? own.get(row.replacedBy) : undefined);
        if (!taken || row.node === null || isDone(row) || row.status === 'reverted') return row;
        return inquiry.covers(upgrade) ? [] : isDone(taken) ? taken : row;
      });
    }
    return left;
  }

  private async rowsOf(state: UpgradeState, inquiry: Inquiry): Promise<AuditedNode[]> {
    const approver = await this.approverOf(state, inquiry);
    // Without an approval of its own, a revert changes no node but those that it brings back.
    const rows = rowsOfUpgrade(state, approver).map((row) =>
      state.reverts && state.needsApproval && row.status === 'pending' ? { ...row, approvedBy: null } : row,
    );
    const followers = state.undo ? await this.upgrades.findReadable({ awaits: state.id }) : [];
    const takenBack = new Map(
      followers
        .flatMap((one) => (one.state.reverts === state.id ? rowsOfUpgrade(one.state, null).filter(isDone) : []))
        .map(({ node, upgrade }) => [node, upgrade]),
    );
    return rows.map((row) => {
      const revert = takenBack.get(row.replacedBy ?? row.node);
      return revert ? { ...row, status: 'reverted', detail: `Upgrade ${revert} took the change back.` } : row;
    });
  }

  /** A revert brings a node back under the approval of the upgrade that took it down, and a wave's approval covers its upgrades. */
  private async approverOf(state: UpgradeState, inquiry: Inquiry): Promise<Actor | null> {
    const { approvedBy, reverts, restores, parent, clusterKey } = state;
    if (approvedBy) return approvedBy;
    if (reverts && restores?.length) {
      const [reverted] = await this.upgrades.findReadable({ ids: [reverts] });
      return reverted ? this.approverOf(reverted.state, inquiry) : null;
    }
    if (!parent) return null;
    if (!inquiry.campaigns.has(parent))
      inquiry.campaigns.set(parent, (await this.campaigns.findReadable({ ids: [parent] }))[0]?.state);
    const campaign = inquiry.campaigns.get(parent);
    return (campaign && waveOf(campaign, clusterKey)?.approvedBy) ?? null;
  }
}
