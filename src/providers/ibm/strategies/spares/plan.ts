import type { Finding } from '../../../../contract/problem.js';
import { minorOf } from '../../../../contract/versions.js';
import type { IbmSnapshot } from '../../snapshot/snapshot.js';
import { healthOf } from '../../snapshot/view.js';
import type { Version } from '../../version.js';
import { type IbmPlan, type IbmPlanInputs, type IbmStep, isWorkerStep, type WorkerStep } from '../stored.js';
import { autobalanceOff } from '../worker-findings.js';
import { cannotSurge, costOf } from './findings.js';
import { grownPool, type Spares } from './hold.js';
import { poolSteps, shrinkStep, type Turn } from './pool-steps.js';

/** A run of worker steps, and the steps for the master or the pools that lead up to it. */
interface Round {
  lead: IbmStep[];
  minor: string;
  workers: WorkerStep[];
}

/** The first round holds the workers that are due before the master moves, if there are any. */
function roundsOf(steps: IbmStep[], master: Version): Round[] {
  let round: Round = { lead: [], minor: minorOf(master.text), workers: [] };
  const rounds = [round];
  for (const step of steps) {
    if (isWorkerStep(step)) {
      round.workers.push(step);
      continue;
    }
    if (round.workers.length > 0 || (rounds.length === 1 && step.kind === 'control-plane')) {
      round = { lead: [], minor: round.minor, workers: [] };
      rounds.push(round);
    }
    round.lead.push(step);
    if (step.kind === 'control-plane') round.minor = step.to;
  }
  return rounds;
}

/** A worker that is down needs no spare, and would hold up every other step until it is replaced. */
function downWorkers(snapshot: IbmSnapshot): Set<string | undefined> {
  const { workers, pools } = snapshot;
  const refilled = new Set(pools.filter((pool) => !autobalanceOff(pool, snapshot)).map(({ id }) => id));
  const down = workers.filter((worker) => refilled.has(worker.poolId) && healthOf(worker, snapshot).health === 'down');
  return new Set(down.map(({ id }) => id));
}

const mostInOneZone = (steps: WorkerStep[]): number =>
  Math.max(
    ...[...new Set(steps.map(({ zone }) => zone))].map((zone) => steps.filter((step) => step.zone === zone).length),
  );

/** Orders one round pool by pool, so that only one pool has spares at a time. Pools that have some already go first. */
function planRound({ lead, minor, workers }: Round, held: Spares[], inputs: IbmPlanInputs): IbmPlan {
  const { snapshot, goal, skipped } = inputs;
  const { maxSurge = 0 } = goal.rollout;
  const down = downWorkers(snapshot);
  const left = workers.filter(({ node = '' }) => !skipped.includes(node));
  const up = left.filter(({ node }) => !down.has(node));
  const findings: Finding[] = [];
  const turns = snapshot.pools.flatMap((pool): Turn[] => {
    const spares = held.find(({ poolId }) => poolId === pool.id);
    const due = up.filter(({ data }) => data.poolId === pool.id);
    const obstacle = cannotSurge(pool, due, minor, snapshot);
    if (obstacle && maxSurge > 0 && due.length > 0) findings.push(obstacle);
    if (spares) return [{ pool, minor, due: obstacle ? [] : due, size: spares.size, count: spares.count, spares }];
    if (obstacle || maxSurge === 0 || due.length === 0) return [];
    return [{ pool, minor, due, size: pool.workerCount ?? 0, count: Math.min(maxSurge, mostInOneZone(due)) }];
  });
  const surged = new Set(turns.flatMap(({ due }) => due));
  const grownFirst = (a: Turn, b: Turn): number =>
    Number(!a.spares) - Number(!b.spares) || a.pool.poolName.localeCompare(b.pool.poolName);
  return {
    steps: [
      ...lead,
      ...left.filter(({ node }) => down.has(node)),
      ...turns.sort(grownFirst).flatMap((turn) => poolSteps(turn, inputs)),
      ...up.filter((step) => !surged.has(step)),
    ],
    findings: [
      ...findings,
      ...turns.flatMap(({ pool, size, count, due }) => (due.length > 0 ? costOf(pool, size, count) : [])),
    ],
  };
}

/** Rewrites the plan of any change for `rollout.maxSurge`, and for the spares that pools have already. */
export function withSpares(plan: IbmPlan, master: Version, inputs: IbmPlanInputs): IbmPlan {
  const { goal, snapshot, held } = inputs;
  if (!goal.rollout.maxSurge && held.length === 0) return plan;
  const standing = held.filter((spares) => grownPool(spares, snapshot));
  const releases = held
    .filter((spares) => !standing.includes(spares))
    .map(({ poolId }) =>
      shrinkStep(`release@${poolId}`, poolId, minorOf(master.text), "Clearing the record of a pool's spare workers"),
    );
  const rounds = roundsOf(plan.steps, master).map((round, index) =>
    planRound(round, index === 0 ? standing : [], inputs),
  );
  // Drover's own removals turn auto-rebalance off, and its next resize turns it on again.
  const excused = standing
    .flatMap((spares) => grownPool(spares, snapshot) ?? [])
    .map((pool) => autobalanceOff(pool, snapshot)?.message);
  const ofSpares = new Map(rounds.flatMap(({ findings }) => findings).map((finding) => [finding.message, finding]));
  return {
    ...plan,
    steps: [...releases, ...rounds.flatMap(({ steps }) => steps)],
    findings: [...plan.findings.filter(({ message }) => !excused.includes(message)), ...ofSpares.values()],
    adoptsHolds: true,
  };
}
