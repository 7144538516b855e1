import semver from 'semver';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import { type IbmSnapshot, offerFor } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion, type Version } from '../version.js';
import { reviewMaster } from './master-findings.js';
import type { IbmStep } from './stored.js';
import { reviewWorkers } from './worker-findings.js';

const DAY_MS = 86_400_000;
const SUPPORT_NOTICE_MS = 45 * DAY_MS;

/** IBM's dates are tentative, so only its verdict, or a minor that has left its list, blocks a plan. */
function support(steps: IbmStep[], master: Version, snapshot: IbmSnapshot, now: number): Finding[] {
  const minors = new Set(steps.flatMap(({ kind, to, data }) => data?.minor ?? (kind === 'control-plane' ? to : [])));
  const isUnsupported = (minor: string): boolean => {
    const version = parseVersion(minor) ?? master;
    // The list can trail, so a minor that is newer than all on it has not left it.
    const hasLeftList =
      !offerFor(snapshot, version) && snapshot.offered.some((offer) => compareMinors(offer, version) > 0);
    return hasLeftList || (minor === minorOf(master.text) && snapshot.master.unsupported);
  };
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
  const last = steps.findLast(({ kind }) => kind === 'control-plane')?.to ?? minorOf(master.text);
  const hint = 'Plan an upgrade to a newer minor.';
  if (isUnsupported(last)) return [warning('UNSUPPORTED_VERSION', `IBM Cloud no longer supports ${last}.`, hint)];
  const end = offerFor(snapshot, parseVersion(last))?.endOfSupport;
  return end && Date.parse(end) - now < SUPPORT_NOTICE_MS
    ? [warning('SUPPORT_ENDING', `IBM Cloud gives ${end} as the end of its support for ${last}.`, hint)]
    : [];
}

function addons(steps: IbmStep[], snapshot: IbmSnapshot): Finding[] {
  const { addons: installed, openShift, cluster } = snapshot;
  const minors = steps.filter(({ kind }) => kind === 'control-plane').map(({ to }) => to);
  if (!installed || minors.length === 0) return [];
  if ('problem' in installed) {
    const hint = `Check them with: ibmcloud ks cluster addon ls --cluster ${cluster.id}`;
    return [warning('CHECK_SKIPPED', `The add-ons could not be read: ${installed.problem}`, hint)];
  }
  return installed.flatMap(({ name, version, supportedKubeRange, supportedOCPRange }) => {
    const range = (openShift ? supportedOCPRange : supportedKubeRange) ?? '';
    const outside = (minor: string): boolean =>
      !semver.satisfies(offerFor(snapshot, parseVersion(minor))?.text ?? `${minor}.0`, range);
    const first = semver.validRange(range) ? minors.find(outside) : undefined;
    if (!first) return [];
    return blocker(
      'ADDON_INCOMPATIBLE',
      `Add-on ${[name, version].filter(Boolean).join(' ')} supports ${range}, which leaves out ${first}.`,
      `Update the add-on first; "ibmcloud ks cluster addon versions --addon ${name}" lists its versions.`,
    );
  });
}

/** Checks the planned steps against IBM's own records. */
export function reviewSteps(steps: IbmStep[], master: Version, snapshot: IbmSnapshot, now: number): Finding[] {
  return [
    ...support(steps, master, snapshot, now),
    ...addons(steps, snapshot),
    ...reviewMaster(steps, snapshot),
    ...reviewWorkers(steps, snapshot),
  ];
}
