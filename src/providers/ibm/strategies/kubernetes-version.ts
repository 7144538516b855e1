import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import { compareVersions } from '../../kit/versions.js';
import { type IbmSnapshot, minorsAhead, newestFor, offerFor, spellMinor } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion, type Version } from '../version.js';
import { patchSteps } from './patch.js';
import type { IbmPlan, IbmPlanInputs, IbmStep } from './stored.js';
import { clusterResource } from './terraform.js';
import { chosenWorkers, isChosen, stayingWorkers, workerStep } from './worker-steps.js';

/** A worker may lag behind its master by this many minors. */
const skewOf = ({ openShift }: IbmSnapshot): number => (openShift ? 1 : 2);

function unreachableVersion(wanted: Version, master: Version, snapshot: IbmSnapshot): Finding | undefined {
  const { name } = snapshot.cluster;
  const hint = `Choose one of ${minorsAhead(snapshot).join(', ')}.`;
  const direction = compareMinors(wanted, master);
  if (wanted.major !== master.major || (direction > 0 && !offerFor(snapshot, wanted))) {
    const series = snapshot.openShift ? 'OpenShift' : 'Kubernetes';
    return blocker('UNKNOWN_VERSION', `IBM Cloud does not offer ${series} ${wanted.text} for cluster ${name}.`, hint);
  }
  if (direction >= 0) return undefined;
  const message = `Cluster ${name} runs ${master.text}, and Kubernetes cannot go back to ${wanted.text}.`;
  return blocker('VERSION_DOWNGRADE', message, hint);
}

/** Checks a version that names a patch, because IBM always installs its newest one. */
function namedPatch(wanted: Version, master: Version, others: Version[], snapshot: IbmSnapshot): Finding[] {
  const isWanted = (version: Version | undefined): boolean =>
    version !== undefined && compareMinors(version, wanted) === 0 && version.patch === wanted.patch;
  const isPack = (version: Version | undefined): boolean =>
    isWanted(version) && (wanted.fixPack === undefined || version?.fixPack === wanted.fixPack);
  const running = [master, ...others];
  if (wanted.patch === undefined || (running.every(isWanted) && running.some(isPack))) return [];

  const minor = minorOf(wanted.text);
  const offer = offerFor(snapshot, wanted);
  const pack = snapshot.workers.find(({ target }) => target && compareMinors(target, wanted) === 0)?.target;
  const newest = `${offer?.text ?? 'no patch'} for masters${pack ? ` and ${pack.text} for workers` : ''}`;
  const facts = `IBM Cloud installs only its newest patch of ${minor}, which is now ${newest}`;
  // Fix pack numbers show only once the master is on that minor.
  if (isPack(pack) || (isWanted(offer) && (!pack || wanted.fixPack === undefined || isPack(master)))) {
    const stays = compareMinors(master, wanted) === 0 && !isWanted(master);
    const ofMaster = stays ? ` The master stays on ${master.text} until IBM patches it by itself.` : '';
    const message = `${facts}. Masters and workers have separate fix packs, so some may end on another than ${wanted.text}.${ofMaster}`;
    return [warning('PATCH_NOT_PINNED', message, `Ask for ${minor} to take the newest, whichever it is.`)];
  }
  const mayTrail = !pack && wanted.patch > (offer?.patch ?? Infinity);
  const caveat = mayTrail
    ? `IBM's list can trail the workers' patch, which shows once the master is on ${minor}. `
    : '';
  const hint = `${caveat}Ask for ${minor}. To insist on a fix, use a patch intent with atLeast.`;
  return [blocker('PATCH_NOT_AVAILABLE', `${wanted.text} cannot be delivered: ${facts}.`, hint)];
}

function masterStep(from: string, to: string): IbmStep {
  const key = `master@${to}`;
  return { key, kind: 'control-plane', stage: key, name: 'control plane', action: 'update', from, to };
}

/** The master goes minor by minor. A worker moves only where the next minor would leave it too far behind, and at the end. */
function minorByMinor(
  wanted: Version,
  master: Version,
  movable: (pool: string) => boolean,
  snapshot: IbmSnapshot,
): IbmPlan {
  const skew = skewOf(snapshot);
  const label = (minor: number): string => `${master.major}.${minor}`;
  const workers = stayingWorkers(snapshot).map(({ worker, version: { minor, text } }) => ({ worker, minor, text }));
  const steps: IbmStep[] = [];
  const raise = (below: number, to: number): void => {
    for (const entry of workers.filter(({ worker, minor }) => minor < below && movable(worker.pool))) {
      const step = workerStep(snapshot, entry.worker, entry.text, label(to), { minor: label(to) });
      steps.push({
        ...step,
        release: newestFor(snapshot, entry.worker, { ...master, minor: to, text: label(to) })?.text,
      });
      Object.assign(entry, { minor: to, text: label(to) });
    }
  };
  for (let minor = master.minor + 1; minor <= wanted.minor; minor += 1) {
    raise(minor - skew, minor - 1);
    steps.push(masterStep(minor - 1 === master.minor ? master.text : label(minor - 1), label(minor)));
  }
  raise(wanted.minor, wanted.minor);
  const leftBehind = new Set(
    workers.filter(({ minor }) => minor < wanted.minor - skew).map(({ worker }) => worker.pool),
  );
  if (leftBehind.size === 0 || wanted.minor === master.minor) return { steps, findings: [] };
  const message = `Workers of ${listSome([...leftBehind])} would be more than ${skew} minor${skew > 1 ? 's' : ''} behind a master on ${minorOf(wanted.text)}.`;
  const hint = 'Upgrade those pools first, or let the intent cover them.';
  return { steps, findings: [blocker('VERSION_SKEW', message, hint)] };
}

export function planVersion(master: Version, inputs: IbmPlanInputs<ChangeOf<'kubernetes-version'>>): IbmPlan {
  const { goal, snapshot } = inputs;
  const { version, scope } = goal.change;
  const wanted = parseVersion(version);
  if (!wanted) throw new Error(`The contract let ${version} pass as a version.`);
  const unreachable = unreachableVersion(wanted, master, snapshot);
  if (unreachable) return { steps: [], findings: [unreachable] };

  const withWorkers = scope !== 'control-plane';
  const chosen = withWorkers ? chosenWorkers(goal, snapshot) : [];
  const { steps, findings } = minorByMinor(wanted, master, (pool) => withWorkers && isChosen(pool, goal), snapshot);
  const belowPatch = chosen.filter(
    ({ version: has }) => compareMinors(has, wanted) === 0 && compareVersions(has.text, wanted.text) < 0,
  );
  const [from, to] = [spellMinor(snapshot, minorOf(master.text)), spellMinor(snapshot, minorOf(wanted.text))];
  const versions = chosen.map((entry) => entry.version);
  return {
    steps: [...steps, ...patchSteps(belowPatch, inputs)],
    findings: [...findings, ...namedPatch(wanted, master, versions, snapshot)],
    sourceChanges: from === to ? [] : [{ resource: clusterResource(snapshot), attribute: 'kube_version', from, to }],
  };
}
