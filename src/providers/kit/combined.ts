// What every provider's strategy for a combined change shares.
import { listSome } from '../../contract/nearest.js';
import { combine, partsOf } from '../../contract/parts.js';
import { type Finding, warning } from '../../contract/problem.js';
import type { Goal, Step, StrategyPlan } from '../port/index.js';

/** The pins of one provider's strategies have no field in common, so one object holds them all. */
function mergePins(pins: unknown[]): object | undefined {
  const given = pins.filter((pin) => typeof pin === 'object' && pin !== null);
  return given.length > 0 ? given.reduce((merged, pin) => ({ ...merged, ...pin })) : undefined;
}

function mergeUndos(plans: StrategyPlan[], pools: string[] | undefined): StrategyPlan['undo'] {
  const undos = plans.flatMap(({ undo }) => undo ?? []);
  const change = combine(undos.flatMap((undo) => partsOf(undo.change)));
  return undos.length > 1 && change
    ? { change, pools, pinned: mergePins(undos.map(({ pinned }) => pinned)) }
    : undos[0];
}

/** Brings together all that the plans of several parts say, apart from their steps. */
export function mergePlans(plans: StrategyPlan[], goal: Goal): Omit<StrategyPlan, 'steps'> {
  const findings = plans.flatMap((plan) => plan.findings);
  return {
    findings: [...new Map(findings.map((finding) => [`${finding.code} ${finding.message}`, finding])).values()],
    sourceChanges: plans.flatMap(({ sourceChanges = [] }) => sourceChanges),
    pinned: mergePins([goal, ...plans].map(({ pinned }) => pinned)),
    undo: mergeUndos(plans, goal.pools),
  };
}

/** Warns of the nodes and groups that have more than one of these steps. `why` is the provider's reason. */
export function disruptedTwice(steps: Step[], why: string, hint: string): Finding[] {
  const seen = new Set<string>();
  const again = new Set<string>();
  for (const { node, name } of steps) {
    if (node && seen.has(node)) again.add(name);
    if (node) seen.add(node);
  }
  return again.size > 0
    ? [
        warning(
          'DISRUPTED_TWICE',
          `${listSome([...again], 3)} will be taken out of service more than once: ${why}`,
          hint,
        ),
      ]
    : [];
}
