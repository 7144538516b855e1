import type { Plan } from '../contract/plan.js';
import type { Upgrade } from '../contract/upgrade.js';
import { table } from './output.js';

export function renderPlan({ cluster, steps, findings }: Plan): string[] {
  const rows = steps.map(({ action, name, pool, from, to }) => [action, name, pool ?? '', from, to]);
  const work =
    steps.length > 0
      ? table(['STEP', 'NAME', 'POOL', 'FROM', 'TO'], rows)
      : findings.length > 0
        ? []
        : ['It already matches.'];
  return [
    `Plan for ${cluster.name}:`,
    ...work,
    ...findings.flatMap(({ severity, code, message, hint }) => [`${severity} ${code}: ${message}`, `  ${hint}`]),
  ];
}

export const headline = ({ id, cluster, summary, status, progress }: Upgrade): string =>
  `Upgrade ${id} of ${cluster.name} (${summary}): ${status}, ${progress.done} of ${progress.total} steps done`;

export function renderUpgrade(upgrade: Upgrade): string[] {
  const { waitingOn, problem, nodes } = upgrade;
  const rows = nodes.map(({ name, pool, status, from, to }) => [name, pool ?? '', status, from, to]);
  return [
    headline(upgrade),
    ...(waitingOn ? [waitingOn.message] : []),
    ...(problem ? [`${problem.code}: ${problem.message}`, problem.hint] : []),
    ...(rows.length > 0 ? table(['NODE', 'POOL', 'STATUS', 'FROM', 'TO'], rows) : []),
  ];
}
