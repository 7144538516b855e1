import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { CalendarService } from '../calendar/calendar.service.js';
import { lists } from '../calendar/snapshot.js';
import type { ClusterRef } from '../contract/cluster.js';
import { fields } from '../contract/fields.js';
import type { Intent } from '../contract/intent.js';
import { blocker, type Finding, warning } from '../contract/problem.js';
import { clusterPatterns } from '../contract/token.js';
import { Config } from '../platform/config.js';
import { matchesCluster } from '../platform/patterns.js';
import { GateList } from '../upgrades/gates/gate-list.js';
import { BEFORE_NEW_WORK, type GateResult, PASS } from '../upgrades/gates/gate.js';
import type { UpgradeState } from '../upgrades/domain/state.js';
import { PlanRules } from '../upgrades/planning/rules.js';

const REQUIREMENTS = ['ticket', 'approval', 'window'] as const;
export const policiesSchema = z
  .array(
    fields({
      clusters: clusterPatterns.describe('Patterns of the clusters that it applies to.'),
      require: z
        .array(z.enum(REQUIREMENTS))
        .min(1)
        .describe(
          'With `ticket`, a plan with no ticket is blocked. With `approval`, an upgrade waits until an operator or admin other than its submitter approves it. With `window`, a plan is blocked unless it names a window or one lists the cluster, and an upgrade waits if that stops being so.',
        ),
    }),
  )
  .describe(
    'A policy says what every upgrade of some clusters must have. All policies that match a cluster apply, to admins too, and also to campaigns, schedules and reverts. A ticket or an approval that you require later does not apply to upgrades that were already submitted.',
  );

interface Subject {
  intent: Intent;
  cluster: ClusterRef;
}

/** Change control: what the config file makes compulsory for some clusters. */
@Injectable()
export class PoliciesService {
  private readonly policies: z.output<typeof policiesSchema>;

  constructor(
    config: Config,
    private readonly calendar: CalendarService,
    gates: GateList,
    rules: PlanRules,
  ) {
    this.policies = config.section('policies', policiesSchema) ?? [];
    gates.add({ name: 'POLICY', at: BEFORE_NEW_WORK, check: ({ state, step }) => (step ? this.permit(state) : PASS) });
    rules.add({ name: 'policy', check: (proposal) => this.review(proposal) });
    rules.approvals.push(({ cluster }) => this.requires('approval', cluster));
  }

  private requires(requirement: (typeof REQUIREMENTS)[number], cluster: ClusterRef): boolean {
    return this.policies.some(
      ({ clusters, require }) => require.includes(requirement) && matchesCluster(clusters, cluster),
    );
  }

  private async review(subject: Subject): Promise<Finding[]> {
    const { intent, cluster } = subject;
    const policy = `A policy for ${cluster.name} requires`;
    const findings: Finding[] = [];
    if (this.requires('ticket', cluster) && !intent.ticket?.trim()) {
      findings.push(blocker('TICKET_REQUIRED', `${policy} a ticket.`, 'Give "ticket" in the intent, or --ticket.'));
    }
    if (await this.lacksWindow(subject)) {
      const hint = 'Give "window" in the intent, or --window, or list the cluster in a window.';
      findings.push(blocker('WINDOW_REQUIRED', `${policy} a maintenance window.`, hint));
    }
    if (this.requires('approval', cluster)) {
      const hint = 'The upgrade waits until somebody else runs "drover approve".';
      findings.push(warning('APPROVAL_REQUIRED', `${policy} a second person's approval.`, hint));
    }
    return findings;
  }

  /** The window that listed the cluster at submission may since have been changed or deleted. */
  private async permit(state: UpgradeState): Promise<GateResult> {
    if (state.purpose === 'hand-back' || !(await this.lacksWindow(state))) return PASS;
    const message = `A policy for ${state.cluster.name} requires a maintenance window, and none lists the cluster.`;
    return { is: 'wait', wait: { reason: 'WINDOW_REQUIRED', message, until: null } };
  }

  private async lacksWindow({ intent, cluster }: Subject): Promise<boolean> {
    if (intent.window || !this.requires('window', cluster)) return false;
    return !(await this.calendar.read()).windows.some((window) => lists(window, cluster));
  }
}
