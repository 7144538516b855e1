import { RISKS } from '../../contract/intent.js';
import { blocker, type Finding } from '../../contract/problem.js';
import type { Hold, StrategyPlan } from '../../providers/port/index.js';

/** Turns the blockers that the intent accepts into warnings. Only those in `RISKS` can be accepted. */
export function weigh(findings: Finding[], accept: readonly string[] = []): Finding[] {
  return findings.map((finding) =>
    finding.severity === 'blocker' && RISKS.some((risk) => risk === finding.code) && accept.includes(finding.code)
      ? { ...finding, severity: 'warning', hint: `The intent accepts ${finding.code}.` }
      : finding,
  );
}

export const blockersIn = (findings: Finding[]): Finding[] => findings.filter(({ severity }) => severity === 'blocker');

/** A blocker if an earlier upgrade left holds that this plan cannot take over. */
export function foreignHolds(plan: StrategyPlan, holds: Hold[], holder: string): Finding[] {
  if (holds.length === 0 || plan.adoptsHolds || plan.steps.length === 0) return [];
  const message = `Upgrade ${holder} left holds on this cluster: ${holds.map(({ description }) => description).join(' ')}`;
  return [
    blocker(
      'CLUSTER_HELD',
      message,
      'Finish that change by submitting it again, revert it, or remove the holds with "drover hand-back".',
    ),
  ];
}
