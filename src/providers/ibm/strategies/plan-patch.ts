import type { ChangeOf } from '../../../contract/changes.js';
import { listSome } from '../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../contract/problem.js';
import type { Goal, History, StrategyPlan, Step } from '../../port/index.js';
import { newerPatch, type IbmSnapshot } from '../snapshot/snapshot.js';
import { compareMinors, compareVersions, minorOf, parseVersion, type Version } from '../version.js';
import { chosenWorkers, workerStep } from './worker-steps.js';

type Chosen = ReturnType<typeof chosenWorkers>;

export function patchSteps(chosen: Chosen, snapshot: IbmSnapshot, { proved }: History, atLeast?: string): Step[] {
  // A fix pack that IBM publishes in mid-rollout does not send finished workers round again.
  const done = new Set(proved);
  return chosen.flatMap(({ worker, version }) => {
    const newer = newerPatch(snapshot, worker);
    if (!newer || done.has(worker.id)) return [];
    const newerThan = newer.fixPack === undefined ? undefined : version.text;
    return [workerStep(snapshot, worker, version.text, newer.text, { minor: minorOf(version), newerThan, atLeast })];
  });
}

function shortfall(floor: Version | undefined, chosen: Chosen, snapshot: IbmSnapshot): Finding[] {
  if (!floor) return [];
  const short = chosen
    // Where IBM names no fix pack, the worker itself has to prove it.
    .map(({ worker, version }) => ({ worker, best: newerPatch(snapshot, worker) ?? version }))
    .filter(
      ({ best }) =>
        best.major !== floor.major || compareVersions({ ...best, fixPack: best.fixPack ?? floor.fixPack }, floor) < 0,
    );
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
        : `A patch keeps the minor. Name a patch of ${minorOf(best)}, or use a kubernetes-version intent.`,
    ),
  ];
}

export function planPatch(
  { atLeast }: ChangeOf<'patch'>,
  master: Version,
  goal: Goal,
  snapshot: IbmSnapshot,
  history: History,
): StrategyPlan {
  const chosen = chosenWorkers(goal, snapshot);
  const lagging = chosen.filter(({ version }) => compareMinors(version, master) < 0).map(({ worker }) => worker.id);
  const note = warning(
    'WORKERS_ON_OLDER_MINOR',
    `${listSome(lagging, 3)} run an older minor than the master, and keep it. IBM names no fix pack for it, and its list of patches can trail, so a worker that seems current may not be.`,
    `To bring them level, ask for version ${minorOf(master)}.`,
  );
  return {
    steps: patchSteps(chosen, snapshot, history, atLeast),
    findings: [...shortfall(parseVersion(atLeast), chosen, snapshot), ...(lagging.length > 0 ? [note] : [])],
  };
}
