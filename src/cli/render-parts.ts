import type { HoldAnswer } from '../contract/cluster.js';
import { formatDuration } from '../contract/duration.js';
import type { SourceChange } from '../contract/plan.js';
import type { Finding } from '../contract/problem.js';
import { shortId } from '../contract/short-id.js';
import { indent, paragraphs } from './output.js';

export const shortTime = (instant: string): string =>
  `${new Date(instant).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** Rounds to the second below a minute, and to the minute above that. */
export function roughly(seconds: number): string {
  const unit = seconds < 60 ? 1 : 60;
  return formatDuration(Math.round(seconds / unit) * unit * 1000);
}

/** Blockers come last, so that they are still on the screen when the output ends. */
export function renderFindings(findings: Finding[]): string[] {
  const blocks = (severity: Finding['severity'], label: string): string[][] =>
    findings
      .filter((finding) => finding.severity === severity)
      .map(({ code, message, hint }) => [`${label} ${code}`, ...indent([message, hint].filter(Boolean))]);
  return paragraphs(...blocks('warning', 'Warning'), ...blocks('blocker', 'Blocker'));
}

export function renderSourceChanges(heading: string, changes: SourceChange[]): string[] {
  if (changes.length === 0) return [];
  const literal = (value: unknown): string => JSON.stringify(value ?? null);
  const resources = [...new Set(changes.map(({ resource }) => resource))].flatMap((name) => [
    `~ ${name}`,
    ...changes
      .filter(({ resource }) => resource === name)
      .map(({ attribute, from, to }) => `    ${attribute} = ${literal(from)} -> ${literal(to)}`),
  ]);
  return [heading, ...indent(resources)];
}

export function renderHolds(holds: HoldAnswer[]): string[] {
  if (holds.length === 0) return [];
  const lines = holds.map(
    ({ description, upgrade, since }) => `- ${description} (upgrade ${shortId(upgrade)}, since ${shortTime(since)})`,
  );
  return ['Holds that Drover has on the cluster:', ...indent(lines)];
}
