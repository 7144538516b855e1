import type { CampaignPlan } from '../contract/campaign.js';
import type { ClusterRef } from '../contract/cluster.js';
import { listSome } from '../contract/list-some.js';
import type { Plan } from '../contract/plan.js';
import type { Finding, Problem } from '../contract/problem.js';
import { STATE_UNKNOWN } from '../contract/unknown.js';
import { counted } from './output.js';

const MOST_NAMES = 100;
const MOST_WORDINGS = 3;

/** A finding, said once for all the clusters that have it. */
export interface FindingGroup {
  label: 'Blocker' | 'Left out' | 'Warning' | 'Does not apply';
  code: string;
  clusters: string[];
  lines: string[];
}

interface Occurrence extends Problem {
  cluster: ClusterRef;
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups];
}

/** A cluster may well be called "a" or "edge", so its name is masked only where that makes two texts the same. */
const masked = (text: string, { name }: ClusterRef): string =>
  text.replace(/[\w.-]*\w/g, (word) => (word === name ? '<cluster>' : word));

const namesIn = (all: Occurrence[]): string[] => [...new Set(all.map(({ cluster }) => cluster.name))];

function wordingsOf(all: Occurrence[], part: 'message' | 'hint'): { text: string; clusters: string[] }[] {
  return groupBy(all, (one) => masked(one[part], one.cluster)).map(([text, alike]) => {
    const [first = text, another] = new Set(alike.map((one) => one[part]));
    return { text: another ? text : first, clusters: namesIn(alike) };
  });
}

function linesOf(all: Occurrence[]): string[] {
  const messages = wordingsOf(all, 'message');
  const { length } = namesIn(all);
  const rest = messages.length - MOST_WORDINGS;
  return [
    ...messages
      .slice(0, MOST_WORDINGS)
      .map(({ text, clusters }) => (clusters.length < length ? `${listSome(clusters, 3)}: ${text}` : text)),
    ...(rest > 0 ? [`And ${rest} more of this kind, which --json shows.`] : []),
    ...wordingsOf(all, 'hint')
      .slice(0, MOST_WORDINGS)
      .map(({ text }) => text),
  ].filter(Boolean);
}

/** The commonest comes first. */
const grouped = (label: FindingGroup['label'], all: Occurrence[]): FindingGroup[] =>
  groupBy(all, ({ code }) => code)
    .map(([code, alike]) => ({ label, code, clusters: namesIn(alike), lines: linesOf(alike) }))
    .sort((a, b) => b.clusters.length - a.clusters.length);

/** What Drover cannot know comes first, since it keeps the work from succeeding. */
export function warningGroups(plans: Plan[]): FindingGroup[] {
  const all = plans.flatMap(({ cluster, findings }) =>
    findings.flatMap((finding) => (finding.severity === 'warning' ? { ...finding, cluster } : [])),
  );
  return grouped('Warning', all).sort((a, b) => Number(b.code === STATE_UNKNOWN) - Number(a.code === STATE_UNKNOWN));
}

const ownGroups = (findings: Finding[], severity: Finding['severity']): FindingGroup[] =>
  findings
    .filter((finding) => finding.severity === severity)
    .map(({ code, message, hint }) => ({
      label: severity === 'blocker' ? 'Blocker' : 'Warning',
      code,
      clusters: [],
      lines: [message, hint].filter(Boolean),
    }));

/** The worst comes first. */
export function campaignGroups({ waves, findings }: CampaignPlan): FindingGroup[] {
  const leftOut = (cause: string): Occurrence[] =>
    waves.flatMap((wave) => wave.leftOut.flatMap((one) => (one.cause === cause ? { ...one, ...one.reason } : [])));
  return [
    ...ownGroups(findings, 'blocker'),
    ...grouped('Left out', leftOut('blocked')),
    ...ownGroups(findings, 'warning'),
    ...warningGroups(waves.flatMap(({ clusters }) => clusters)),
    ...grouped('Does not apply', leftOut('not-applicable')),
  ];
}

export const clustersOf = ({ clusters }: FindingGroup): string => listSome(clusters, MOST_NAMES);

export const sizeOf = ({ clusters: { length } }: FindingGroup): string =>
  length > 1 ? ` (${counted(length, 'cluster')})` : '';
