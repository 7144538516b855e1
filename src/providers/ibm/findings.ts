import semver from 'semver';
import { listSome } from '../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../contract/problem.js';
import type { Step } from '../port.js';
import { offerFor, type Reading } from './reading.js';
import { minorOf, parseVersion, type Version } from './version.js';
import type { WorkerStepData } from './worker-steps.js';

const DAY_MS = 86_400_000;
const SUPPORT_NOTICE_MS = 45 * DAY_MS;

export function autobalanceOff(reading: Reading, pool: string | undefined, zone?: string | null): Finding | undefined {
  const zones = reading.pools.find(({ poolName }) => poolName === pool)?.zones ?? [];
  const off = zones.some(({ id, autobalanceEnabled }) => autobalanceEnabled === false && (!zone || id === zone));
  if (reading.inPlace || !off) return undefined;
  return blocker(
    'AUTOBALANCE_OFF',
    `Pool "${pool}" has auto-rebalance off, so IBM would delete a worker and create none in its place.`,
    `Turn it back on with: ibmcloud ks worker-pool rebalance --cluster ${reading.cluster.id} --worker-pool ${pool}`,
  );
}

/** IBM's dates are tentative, so only its verdict, or a minor that has left its list, blocks a plan. */
function support(steps: Step[], master: Version, reading: Reading, now: number): Finding[] {
  const minors = new Set(
    steps.flatMap(({ kind, to, data }) =>
      kind === 'node' ? (data as WorkerStepData).minor : kind === 'control-plane' ? to : [],
    ),
  );
  const isUnsupported = (minor: string): boolean =>
    (minor === minorOf(master) && reading.master.unsupported) ||
    (reading.offered.length > 0 && !offerFor(reading, parseVersion(minor)));
  const unsupported = [...minors].filter(isUnsupported);
  if (unsupported.length > 0) {
    const stranded = steps.some(({ kind, to }) => kind === 'control-plane' && unsupported.includes(to));
    return [
      blocker(
        'UNSUPPORTED_VERSION',
        `IBM Cloud no longer supports ${listSome(unsupported)}, so ${stranded ? 'the master cannot pass through it' : 'a worker taken down on it may not come back'}.`,
        stranded
          ? 'Move the workloads to a new cluster.'
          : 'Ask for a supported minor with a kubernetes-version intent.',
      ),
    ];
  }
  const last = steps.findLast(({ kind }) => kind === 'control-plane')?.to ?? minorOf(master);
  const hint = 'Plan an upgrade to a newer minor.';
  if (isUnsupported(last)) return [warning('UNSUPPORTED_VERSION', `IBM Cloud no longer supports ${last}.`, hint)];
  const end = offerFor(reading, parseVersion(last))?.endOfSupport;
  return end && Date.parse(end) - now < SUPPORT_NOTICE_MS
    ? [warning('SUPPORT_ENDING', `IBM Cloud gives ${end} as the end of its support for ${last}.`, hint)]
    : [];
}

function addons(steps: Step[], reading: Reading): Finding[] {
  const { addons: installed, openShift, cluster } = reading;
  const minors = steps.filter(({ kind }) => kind === 'control-plane').map(({ to }) => to);
  if (!installed || minors.length === 0) return [];
  if ('problem' in installed) {
    const hint = `Check them with: ibmcloud ks cluster addon ls --cluster ${cluster.id}`;
    return [warning('CHECK_SKIPPED', `The add-ons could not be read: ${installed.problem}`, hint)];
  }
  return installed.flatMap(({ name, version, supportedKubeRange, supportedOCPRange }) => {
    const range = (openShift ? supportedOCPRange : supportedKubeRange) ?? '';
    const outside = (minor: string): boolean =>
      !semver.satisfies(offerFor(reading, parseVersion(minor))?.text ?? `${minor}.0`, range);
    const first = semver.validRange(range) ? minors.find(outside) : undefined;
    if (!first) return [];
    return blocker(
      'ADDON_INCOMPATIBLE',
      `Add-on ${[name, version].filter(Boolean).join(' ')} supports ${range}, which leaves out ${first}.`,
      `Update the add-on first; "ibmcloud ks cluster addon versions --addon ${name}" lists its versions.`,
    );
  });
}

function pendingSystem(steps: Step[], { workers, pools }: Reading): Finding[] {
  const unasked = new Set(
    steps.flatMap(({ node, data }) => (node && !(data as WorkerStepData).operatingSystem ? node : [])),
  );
  return pools.flatMap(({ id, poolName, operatingSystem }) => {
    const other = workers.find(
      (worker) =>
        unasked.has(worker.id) && worker.poolId === id && ![operatingSystem, ''].includes(worker.operatingSystem),
    );
    if (!operatingSystem || !other) return [];
    return warning(
      'OPERATING_SYSTEM_CHANGES',
      `Pool "${poolName}" is set to ${operatingSystem}, so its workers on ${other.operatingSystem} get that too.`,
      'If that is not meant, set the pool back with an image intent first.',
    );
  });
}

/** What IBM's own records hold against these steps. */
export function reviewSteps(steps: Step[], master: Version, reading: Reading, now: number): Finding[] {
  const pools = new Set(steps.flatMap(({ kind, pool }) => (kind === 'node' ? pool : [])));
  return [
    ...support(steps, master, reading, now),
    ...addons(steps, reading),
    ...[...pools].flatMap((pool) => autobalanceOff(reading, pool) ?? []),
    ...pendingSystem(steps, reading),
  ];
}
