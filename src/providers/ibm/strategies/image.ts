import type { ChangeOf } from '../../../contract/changes.js';
import { shown } from '../../../contract/fields.js';
import { listSome, suggest } from '../../../contract/nearest.js';
import { blocker, type Finding } from '../../../contract/problem.js';
import { minorOf } from '../../../contract/versions.js';
import type { Goal } from '../../port/index.js';
import type { WirePool } from '../client/wire.js';
import { isSameSystem, isUnsupportedSystem, needsNewPool, offeredName } from '../operating-system.js';
import { type IbmSnapshot, newerPatch } from '../snapshot/snapshot.js';
import { compareMinors, type Version } from '../version.js';
import type { IbmMove, IbmPlan, IbmPlanInputs, IbmStep, IbmStepInputs } from './stored.js';
import { poolResource } from './terraform.js';
import { chosenWorkers, isChosen, type VersionedWorker, workerStep } from './worker-steps.js';

/** A worker that failed before it booted shows its pool's operating system, but has none. */
const workersToChange = (image: string, goal: Goal, snapshot: IbmSnapshot): VersionedWorker[] =>
  chosenWorkers(goal, snapshot).filter(
    ({ worker }) =>
      (worker.phase === 'failed' && !worker.actual) ||
      (worker.operatingSystem && !isSameSystem(worker.operatingSystem, image)),
  );

const poolsToChange = (image: string, goal: Goal, { pools }: IbmSnapshot): WirePool[] =>
  pools.filter(({ poolName, operatingSystem }) => isChosen(poolName, goal) && !isSameSystem(operatingSystem, image));

function obstacle(image: string, master: Version, goal: Goal, snapshot: IbmSnapshot): Finding | undefined {
  const { name, supportedOperatingSystems } = snapshot.cluster;
  const inUse = snapshot.pools.some(({ operatingSystem }) => isSameSystem(operatingSystem, image));
  if (isUnsupportedSystem(snapshot.cluster, image) && !inUse) {
    const message = `IBM Cloud offers no operating system ${shown(image)} for cluster ${name}.`;
    return blocker('UNKNOWN_IMAGE', message, suggest(image, supportedOperatingSystems ?? []));
  }
  const immovable = poolsToChange(image, goal, snapshot).find(({ operatingSystem }) =>
    needsNewPool(operatingSystem, image),
  );
  if (immovable) {
    const message = `IBM Cloud cannot move pool "${immovable.poolName}" from ${immovable.operatingSystem} to ${image}.`;
    return blocker(
      'NEEDS_NEW_POOL',
      message,
      `Create a pool on ${image}, move the workloads, and remove the old pool.`,
    );
  }
  const lagging = workersToChange(image, goal, snapshot)
    .filter(({ version }) => compareMinors(version, master) < 0)
    .map(({ worker }) => worker.id);
  if (lagging.length > 0) {
    const message = `A worker gets another operating system only with the master's minor, which ${listSome(lagging, 3)} would have to take too.`;
    return blocker('IMAGE_NEEDS_VERSION', message, `Ask for version ${minorOf(master.text)} first.`);
  }
  const unreported = chosenWorkers(goal, snapshot)
    .filter(({ worker }) => worker.phase === 'deployed' && !worker.operatingSystem)
    .map(({ worker }) => worker.id);
  if (unreported.length === 0) return undefined;
  const message = `IBM Cloud reports no operating system for ${listSome(unreported, 3)}, so Drover could not verify a change.`;
  return blocker('IMAGE_NOT_REPORTED', message, "Change the operating system with IBM's own tools.");
}

const poolStep = ({ id, poolName, operatingSystem }: WirePool, image: string): IbmStep => ({
  key: `system@${id}`,
  kind: 'prepare',
  stage: 'systems',
  name: `Setting the operating system of pool ${poolName}`,
  action: 'set',
  pool: poolName,
  from: operatingSystem ?? '',
  to: image,
});

/** A pool's operating system reaches a worker only when that is next replaced or updated, and the newest patch comes with it. */
export function planImage(master: Version, { goal, snapshot }: IbmPlanInputs<ChangeOf<'image'>>): IbmPlan | undefined {
  const wanted = goal.change.image;
  if (wanted === undefined) return undefined;
  const image = offeredName(snapshot.cluster, wanted) ?? wanted;
  const finding = obstacle(image, master, goal, snapshot);
  if (finding) return { steps: [], findings: [finding] };
  const pools = poolsToChange(image, goal, snapshot);
  const workerSteps = workersToChange(image, goal, snapshot).map(({ worker, version }) => {
    const newer = newerPatch(snapshot, worker);
    const [from, to] = newer
      ? [`${worker.operatingSystem}, ${version.text}`, `${image}, ${newer.text}`]
      : [worker.operatingSystem, image];
    return workerStep(snapshot, worker, from, to, { minor: minorOf(version.text), operatingSystem: image });
  });
  const before = pools[0]?.operatingSystem;
  return {
    steps: [...pools.map((pool) => poolStep(pool, image)), ...workerSteps],
    findings: [],
    sourceChanges: pools.map(({ poolName, operatingSystem }) => ({
      resource: poolResource(snapshot, poolName),
      attribute: 'operating_system',
      from: operatingSystem ?? null,
      to: image,
    })),
    undo:
      before && pools.every(({ operatingSystem }) => isSameSystem(operatingSystem, before))
        ? { change: { type: 'image', image: before }, pools: pools.map(({ poolName }) => poolName) }
        : undefined,
  };
}

export function nextForPool(step: IbmStep, { snapshot }: IbmStepInputs): IbmMove {
  const pool = snapshot.pools.find(({ poolName }) => poolName === step.pool);
  if (!pool) return { do: 'obsolete', reason: 'Someone removed the pool.' };
  if (isSameSystem(pool.operatingSystem, step.to)) return { do: 'done', proved: [], result: step.to };
  return {
    do: 'write',
    key: 'set-operating-system',
    summary: `Set the operating system of pool ${pool.poolName} to ${step.to}`,
    write: { call: 'set-operating-system', pool: pool.id, operatingSystem: step.to },
    effect: 'commits',
    repeatable: true,
  };
}
