import type { Attention, HoldAnswer } from '../contract/cluster.js';
import { describeUndone, MEND_UNDONE } from '../contract/describe-undone.js';
import { listSome } from '../contract/nearest.js';
import type { Details, Snapshot } from './snapshot.js';
import { minorOf, resolveRelative } from '../contract/versions.js';

const DAY_MS = 86_400_000;
const NEAR_END_DAYS = 90;

const distinct = (values: string[]): string[] => [...new Set(values)].filter(Boolean).sort();

function behind(version: string, { nodes, availableVersions }: Details): string | undefined {
  const outdated = nodes.flatMap(({ newest }) => newest ?? []);
  const patch = availableVersions.findLast((one) => one !== minorOf(one) && minorOf(one) === minorOf(version));
  if (outdated.length === 0) return patch && `Its control plane lacks the newest patch, ${patch}.`;
  return `${outdated.length} of ${nodes.length} nodes lack the newest patch, ${listSome(distinct(outdated))}.`;
}

/** A managed control plane has a patch series of its own, so only its minor is compared. */
function mixed(controlPlane: string, { nodes, pools }: Details): string | undefined {
  const versions = distinct(nodes.length > 0 ? nodes.map((node) => node.version) : pools.map((p) => p.version ?? ''));
  const [only, another] = versions;
  if (another) return `Its nodes run ${listSome(versions)}.`;
  return only && controlPlane && minorOf(only) !== minorOf(controlPlane)
    ? `Its nodes run ${only}, and its control plane ${controlPlane}.`
    : undefined;
}

function support(version: string, { endOfSupport }: Details, now: number): string | undefined {
  const days = Math.ceil((Date.parse(endOfSupport ?? '') - now) / DAY_MS);
  if (!endOfSupport || !(days <= NEAR_END_DAYS)) return undefined;
  return `Support for ${minorOf(version)} ${days > 0 ? 'ends' : 'ended'} on ${endOfSupport.slice(0, 10)}.`;
}

const undone = ({ undone: values = [] }: Details): string | undefined =>
  values.length > 0 ? [...values.map(describeUndone), MEND_UNDONE].join(' ') : undefined;

export function minorsBehind({ listed, details }: Snapshot): number | null {
  const [newest, own] = [resolveRelative('latest', details?.offeredMinors), listed.version].map((version = '') =>
    Number(minorOf(version).split('.')[1]),
  );
  const gap = (newest ?? NaN) - (own ?? NaN);
  return Number.isNaN(gap) ? null : Math.max(0, gap);
}

/** What a person should know about a cluster. */
export function attentionOf({ listed, details }: Snapshot, holds: HoldAnswer[], now: number): Attention[] {
  const notes: [Attention['code'], string | undefined][] = [
    ['BEHIND', details && behind(listed.version, details)],
    ['MIXED_VERSIONS', details && mixed(listed.version, details)],
    ['END_OF_SUPPORT', details && support(listed.version, details, now)],
    ['HELD', holds.map(({ description }) => description).join(' ')],
    ['UNDONE', details && undone(details)],
  ];
  return notes.flatMap(([code, message]) => (message ? [{ code, message }] : []));
}
