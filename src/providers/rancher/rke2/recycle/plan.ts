import { listSome } from '../../../../contract/nearest.js';
import { blocker, type Finding, warning } from '../../../../contract/problem.js';
import { dueForRecycling } from '../../../kit/recycle.js';
import type { PlanInputs } from '../../../kit/strategy.js';
import type { Step, StrategyPlan } from '../../../port/index.js';
import { CONFIG_API, POOL_LABEL } from '../../client/wire.js';
import { autoscalerFindings } from '../autoscaler.js';
import { driverOf } from '../drivers.js';
import { gitOpsFindings } from '../gitops.js';
import { oneAtATime, tierOf } from '../image/plan.js';
import { living } from '../image/pool-state.js';
import { configMissing, namesOf, pausedPool } from '../image/refusals.js';
import type { Machine, MachinePool, Rke2Snapshot } from '../snapshot.js';
import { isDown, toView, zoneOf } from '../view.js';
import { rivalOf } from './spare.js';
import { recycledPool, type RecycleTypes } from './stored.js';

type Inputs = PlanInputs<RecycleTypes>;

const BY_HAND = 'Register new machines yourself, and then remove the old ones.';

export function refusal({ rollout }: Inputs['goal'], { name, pools }: Rke2Snapshot): Finding | undefined {
  if (pools.length === 0) {
    const message = `Cluster ${name} is a custom cluster: Rancher did not create its machines, and cannot build them anew.`;
    return blocker('UNSUPPORTED_CHANGE', message, BY_HAND);
  }
  if (rollout.drain !== 'none') return undefined;
  const message = 'rollout.drain is "none", but no pod outlives the replacement of its machine.';
  return blocker('DRAIN_REQUIRED', message, 'Leave rollout.drain out.');
}

function stepOf(machine: Machine, snapshot: Rke2Snapshot): Step {
  return {
    key: `recycle ${machine.id}`,
    kind: 'node',
    stage: isDown(machine, snapshot) ? 'out' : `pool ${machine.pool}`,
    name: machine.name,
    action: 'replace',
    from: `built ${machine.object.metadata.creationTimestamp?.slice(0, 10) ?? 'earlier'}`,
    to: 'a new machine',
    node: machine.id,
    pool: machine.pool,
    zone: zoneOf(machine),
  };
}

function obstacleIn(pool: MachinePool, machines: Machine[]): Finding | undefined {
  const { apiVersion, kind } = pool.spec.machineConfigRef ?? {};
  if ((apiVersion || CONFIG_API) !== CONFIG_API) {
    const message = `Pool ${pool.name} is built from a ${kind}, and Drover recycles only pools of a node driver.`;
    return blocker('UNSUPPORTED_DRIVER', message, 'Leave it out with "pools".');
  }
  // Drover reads the machine configs of the drivers that it knows.
  if (driverOf(kind) && !pool.config) return configMissing(pool);
  return pausedPool(pool, pool.parked) ?? machines.map(({ id }) => rivalOf(pool, id)).find(Boolean);
}

function registeredByHand({ machines, pools, deployments }: Rke2Snapshot, due: Set<string>): Finding[] {
  const isPooled = ({ pool }: Machine): boolean =>
    pools.some(({ name }) => name === pool) ||
    deployments.some(({ spec }) => spec.template?.metadata?.labels?.[POOL_LABEL] === pool);
  const names = machines.filter((machine) => due.has(machine.id) && !isPooled(machine)).map(({ name }) => name);
  if (names.length === 0) return [];
  const message = `Rancher did not create ${listSome(names, 3)}, and cannot build them anew.`;
  return [blocker('UNSUPPORTED_CHANGE', message, `Leave them out with "pools". ${BY_HAND}`)];
}

const warningsOf = ({ goal, snapshot }: Inputs, pools: MachinePool[]): Finding[] => [
  warning(
    'POOLS_GROW',
    `Drover raises the quantity of ${namesOf(pools)} by one for each machine, so that the new one comes first. Each pool needs room for one more VM.`,
    'Keep Terraform and other tools from setting the quantity meanwhile.',
  ),
  ...autoscalerFindings(snapshot, pools, 'while it replaces a machine'),
  ...oneAtATime(goal.rollout),
  ...gitOpsFindings('Cluster', snapshot.cluster.metadata),
];

export function planRecycle(inputs: Inputs): StrategyPlan<unknown, RecycleTypes['pinned']> {
  const { goal, snapshot, holds } = inputs;
  const { due, findings, pinned } = dueForRecycling(goal, inputs, () => toView(snapshot));
  const work = snapshot.pools
    .toSorted((a, b) => tierOf(a) - tierOf(b))
    .map((pool) => ({ pool, machines: living(pool).filter(({ id }) => due.has(id)) }))
    .filter(({ machines }) => machines.length > 0);
  const pools = work.map(({ pool }) => pool);
  const steps = work.flatMap(({ machines }) => machines.map((machine) => stepOf(machine, snapshot)));
  return {
    // A node that is out goes first, since the gates would let no other step start.
    steps: [...steps.filter(({ stage }) => stage === 'out'), ...steps.filter(({ stage }) => stage !== 'out')],
    findings: [
      ...findings,
      ...registeredByHand(snapshot, due),
      ...work.flatMap(({ pool, machines }) => obstacleIn(pool, machines) ?? []),
      ...(pools.length > 0 ? warningsOf(inputs, pools) : []),
    ],
    pinned,
    adoptsHolds: holds.every((hold) => recycledPool(hold) !== undefined),
  };
}
