import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import { STATE_UNKNOWN } from '../../../contract/unknown.js';
import { minorOf } from '../../../contract/versions.js';
import { compareVersions } from '../../kit/versions.js';
import { type IbmSnapshot, newerPatch } from '../snapshot/snapshot.js';
import { compareMinors, parseVersion, type Version } from '../version.js';
import type { IbmPlan, IbmPlanInputs, IbmStep } from './stored.js';
import { chosenWorkers, type VersionedWorker, workerStep } from './worker-steps.js';

export function patchSteps(
  chosen: VersionedWorker[],
  { snapshot, proved }: IbmPlanInputs,
  atLeast?: string,
): IbmStep[] {
  // A worker that is done is not updated again for a fix pack that IBM publishes during the rollout.
  const done = new Set(proved);
  return chosen.flatMap(({ worker, version }) => {
    const newer = newerPatch(snapshot, worker);
    if (!newer || done.has(worker.id)) return [];
    const newerThan = newer.fixPack === undefined ? undefined : version.text;
    return [
      workerStep(snapshot, worker, version.text, newer.text, { minor: minorOf(version.text), newerThan, atLeast }),
    ];
  });
}

/** Where IBM names no fix pack, the plan assumes the wanted one, and the worker has to prove it later. */
function isBelow(best: Version, floor: Version): boolean {
  const assumed = best.fixPack === undefined ? `${best.text}_${floor.fixPack ?? 0}` : best.text;
  return best.major !== floor.major || compareVersions(assumed, floor.text) < 0;
}

function shortfall(floor: Version | undefined, chosen: VersionedWorker[], snapshot: IbmSnapshot): Finding[] {
  if (!floor) return [];
  const short = chosen
    .map(({ worker, version }) => ({ worker, best: newerPatch(snapshot, worker) ?? version }))
    .filter(({ best }) => isBelow(best, floor));
  if (!short[0]) return [];
  const {
    best,
    worker: { target },
  } = short[0];
  const names = short.map(({ worker }) => worker.id);
  const ofMinor =
    target && compareMinors(target, best) === 0
      ? 'Wait until IBM publishes it for workers, which can be days after masters, or lower atLeast.'
      : "For an older minor than the master's IBM names only its masters' patch, which can trail the workers'. Wait, or lower atLeast.";
  return [
    blocker(
      'PATCH_NOT_AVAILABLE',
      `The intent asks for at least ${floor.text}, but the newest that IBM Cloud names for ${listSome(names, 3)} is ${best.text}.`,
      compareMinors(best, floor) === 0
        ? ofMinor
        : `A patch keeps the minor. Name a patch of ${minorOf(best.text)}, or use a kubernetes-version intent.`,
    ),
  ];
}

/**
 * IBM names the newest fix pack only for the master's minor. On another, it shows once a worker has been rebuilt,
 * so nothing is unknown about a minor on which this upgrade rebuilds one.
 */
function unknownPatch(chosen: VersionedWorker[], steps: IbmStep[], { proved }: IbmPlanInputs): Finding[] {
  const rebuilt = new Set([...proved, ...steps.map(({ node }) => node)]);
  const shown = new Set(chosen.filter(({ worker }) => rebuilt.has(worker.id)).map(({ version }) => version.minor));
  const unknown = chosen.filter(
    ({ worker: { target }, version }) => !shown.has(version.minor) && (!target || compareMinors(target, version) !== 0),
  );
  if (unknown.length === 0) return [];
  const versions = listSome([...new Set(unknown.map(({ version }) => version.text))]);
  const names = unknown.map(({ worker }) => worker.id);
  return [
    warning(
      STATE_UNKNOWN,
      `Drover cannot tell whether ${versions} is the newest patch for ${listSome(names, 3)}, since IBM names no fix pack for that minor.`,
      "They are left alone, and the upgrade ends as partial. Bringing them to the master's minor patches them too.",
    ),
  ];
}

export function planPatch(master: Version, inputs: IbmPlanInputs<ChangeOf<'patch'>>): IbmPlan {
  const { goal, snapshot } = inputs;
  const { atLeast } = goal.change;
  const chosen = chosenWorkers(goal, snapshot);
  const lagging = chosen.filter(({ version }) => compareMinors(version, master) < 0).map(({ worker }) => worker.id);
  const note = warning(
    'WORKERS_ON_OLDER_MINOR',
    `${listSome(lagging, 3)} run an older minor than the master, and keep it.`,
    `To update them to it, ask for version ${minorOf(master.text)}.`,
  );
  const steps = patchSteps(chosen, inputs, atLeast);
  return {
    steps,
    findings: [
      ...shortfall(parseVersion(atLeast), chosen, snapshot),
      ...(lagging.length > 0 ? [note] : []),
      ...unknownPatch(chosen, steps, inputs),
    ],
  };
}
