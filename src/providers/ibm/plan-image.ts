import { shown } from '../../contract/fields.js';
import { listSome, suggest } from '../../contract/nearest.js';
import { blocker, type Finding } from '../../contract/problem.js';
import type { Goal, MechanismPlan, Move, Step } from '../port.js';
import { newerPatch, type Reading } from './reading.js';
import { poolResource } from './terraform.js';
import { minorOf } from './version.js';
import type { WirePool } from './wire.js';
import { chosenWorkers, isChosen, workerStep } from './worker-steps.js';
import type { IbmWrite } from './writes.js';

function obstacle(image: string, goal: Goal, reading: Reading): Finding | undefined {
  const { name, supportedOperatingSystems } = reading.cluster;
  const supported = supportedOperatingSystems ?? [];
  const inUse = reading.pools.some(({ operatingSystem }) => operatingSystem === image);
  if (supported.length > 0 && !supported.includes(image) && !inUse) {
    const message = `IBM Cloud offers no operating system ${shown(image)} for cluster ${name}.`;
    return blocker('UNKNOWN_IMAGE', message, suggest(image, supported));
  }
  const mute = chosenWorkers(goal, reading)
    .filter(({ worker }) => worker.phase === 'deployed' && !worker.operatingSystem)
    .map(({ worker }) => worker.id);
  if (mute.length === 0) return undefined;
  const message = `IBM Cloud reports no operating system for ${listSome(mute, 3)}, so a change could not be proved.`;
  return blocker('IMAGE_NOT_REPORTED', message, "Change the operating system with IBM's own tools.");
}

const poolStep = ({ id, poolName, operatingSystem }: WirePool, image: string): Step => ({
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
export function planImage(image: string, goal: Goal, reading: Reading): MechanismPlan {
  const finding = obstacle(image, goal, reading);
  if (finding) return { steps: [], findings: [finding] };
  const pools = reading.pools.filter((pool) => isChosen(pool.poolName, goal) && pool.operatingSystem !== image);
  const workerSteps = chosenWorkers(goal, reading)
    .filter(({ worker }) => worker.operatingSystem && worker.operatingSystem !== image)
    .map(({ worker, version }) => {
      const newer = newerPatch(reading, worker);
      const [from, to] = newer
        ? [`${worker.operatingSystem}, ${version.text}`, `${image}, ${newer.text}`]
        : [worker.operatingSystem, image];
      return workerStep(reading, worker, from, to, { minor: minorOf(version), operatingSystem: image });
    });
  const [before, another] = new Set(pools.map(({ operatingSystem }) => operatingSystem));
  return {
    steps: [...pools.map((pool) => poolStep(pool, image)), ...workerSteps],
    findings: [],
    sourceChanges: pools.map(({ poolName, operatingSystem }) => ({
      resource: poolResource(reading, poolName),
      attribute: 'operating_system',
      from: operatingSystem ?? null,
      to: image,
    })),
    undo:
      before && another === undefined
        ? { change: { type: 'image', image: before }, pools: pools.map(({ poolName }) => poolName) }
        : undefined,
  };
}

export function nextForPool(step: Step, { pools }: Reading): Move<IbmWrite> {
  const pool = pools.find(({ poolName }) => poolName === step.pool);
  if (!pool) return { do: 'obsolete', reason: 'Someone removed the pool.' };
  if (pool.operatingSystem === step.to) return { do: 'done', proved: [], result: step.to };
  return {
    do: 'write',
    key: 'set-operating-system',
    summary: `Set the operating system of pool ${pool.poolName} to ${step.to}`,
    write: { call: 'set-operating-system', pool: pool.id, operatingSystem: step.to },
    effect: 'commits',
    repeatable: true,
  };
}
