import type { SourceChange } from '../../../../contract/plan.js';
import { type Finding, warning } from '../../../../contract/problem.js';
import type { StrategyPlan, Step } from '../../../port/index.js';
import { driverOf } from '../drivers.js';
import { gitOpsFindings } from '../gitops.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { healthOf, zoneOf } from '../view.js';
import { holdOn, poolOfHold, shownImage, type Source, sourceOf } from './holds.js';
import type { Job, Pinned } from './job.js';
import { fieldFor } from './moves.js';
import { DELETE_NEXT, imageOfMachine, isHeld, isRolling, setOf, surgesByOne, templateImage } from './pool-state.js';
import { namesOf, obstaclesOf, refusalOf } from './refusals.js';

/** What the keys of a pool's steps start with. */
export const stagePrefix = (pool: string): string => `image ${pool} `;

const tierOf = ({ roles }: MachinePool): number =>
  roles.includes('etcd') ? 0 : roles.includes('control-plane') ? 1 : 2;

/** In the order in which Cluster API would take them. */
function dueMachines(job: Job, pool: MachinePool): Machine[] {
  const rank = (machine: Machine): string => {
    const { annotations, creationTimestamp } = machine.object.metadata;
    const chosen = annotations?.[DELETE_NEXT] === undefined ? 1 : 0;
    return [setOf(pool, machine)?.metadata.creationTimestamp, chosen, creationTimestamp].join();
  };
  return [...pool.machines.filter(isHeld), ...job.outdated(pool).sort((a, b) => rank(a).localeCompare(rank(b)))];
}

/** With no machine to replace, a pool may still lack the image in its config, or have an old machine on its way out. */
function isSettled(job: Job, pool: MachinePool): boolean {
  const passedOn = !job.holds(pool) || templateImage(pool, job.snapshot) === job.wanted(pool).image;
  const lingering = pool.machines.some(
    (machine) => job.isOutdated(pool, machine) && !job.context.skipped.includes(machine.id),
  );
  return job.route(pool) === 'none' && passedOn && !lingering;
}

function stepsOf(job: Job, pool: MachinePool): Step[] {
  const { snapshot } = job;
  const common = { stage: `pool ${pool.name}`, pool: pool.name, to: shownImage(job.wanted(pool).image) };
  const steps = dueMachines(job, pool).map((machine): Step => ({
    ...common,
    ...((machine.deleting || healthOf(machine, snapshot).health === 'down') && { stage: 'out' }),
    key: stagePrefix(pool.name) + machine.id,
    kind: 'node',
    name: machine.name,
    action: 'replace',
    from: shownImage(imageOfMachine(pool, machine, snapshot)),
    node: machine.id,
    zone: zoneOf(machine),
  }));
  if (steps.length > 0 || isSettled(job, pool)) return steps;
  const [key, name, from] = [
    `${stagePrefix(pool.name)}config`,
    `The machine config of ${pool.name}`,
    shownImage(sourceOf(pool).image),
  ];
  return [{ ...common, key, kind: 'prepare', name, action: 'configure', from }];
}

/** One for each machine config that changes. */
function sourceChangesOf(job: Job, pool: MachinePool): SourceChange[] {
  const { config } = pool;
  const [route, group] = [job.route(pool), job.group(pool)];
  if (!config || route === 'none') return [];
  const { field, old = null, value } = fieldFor(config, job.wanted(pool));
  const attribute = `${driverOf(config.kind)?.block}.${field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
  const copy = job.cloneName(pool);
  const edit = {
    resource: `rancher2_machine_config_v2 (${route === 'clone' ? `${copy}, a new copy of ${config.metadata.name}` : config.metadata.name})`,
    attribute,
    from: old,
    to: value,
  };
  const pointing = {
    resource: `rancher2_cluster_v2 (${job.snapshot.name})`,
    attribute: `rke_config.machine_pools["${pool.name}"].machine_config.name`,
    from: config.metadata.name,
    to: route === 'clone' ? copy : job.wanted(pool).config,
  };
  return [...(route !== 'repoint' && group[0] === pool ? [edit] : []), ...(route === 'edit' ? [] : [pointing])];
}

function warningsOf(job: Job, pools: MachinePool[]): Finding[] {
  const { snapshot, goal } = job;
  const rolling = snapshot.pools.filter((pool) => isRolling(pool) && !job.holds(pool));
  const configs = new Set(pools.flatMap(({ config }) => config ?? []));
  return [
    warning(
      'POOLS_PARKED',
      `Drover parks ${namesOf(pools)} while it replaces machines. A parked pool does not scale, and keeps the cluster from being deleted. Each needs room for one more VM.`,
      'A pool stays parked through a pause, a halt or an abort, until you finish, revert or hand the cluster back.',
    ),
    ...(rolling.length > 0
      ? [
          warning(
            'ROLL_UNDER_WAY',
            `Rancher is replacing the machines of ${namesOf(rolling)} by itself.`,
            'Drover starts once no node is out, and does what is left by then.',
          ),
        ]
      : []),
    ...(goal.rollout.maxUnavailable > 1
      ? [
          warning(
            'ONE_AT_A_TIME',
            'Machines are replaced one at a time, whatever rollout.maxUnavailable says.',
            'Leave it out.',
          ),
        ]
      : []),
    ...gitOpsFindings('Cluster', snapshot.cluster.metadata),
    ...[...configs].flatMap(({ metadata }) => gitOpsFindings('Machine config', metadata)),
  ];
}

/** What the pool had before this change, even if an earlier upgrade began it. */
function formerSource(job: Job, pool: MachinePool): Source | undefined {
  const running = job.outdated(pool).map((machine) => ({ image: imageOfMachine(pool, machine, job.snapshot) ?? '' }));
  const candidates = [holdOn(job.context.holds, 'parked', pool.name)?.from, sourceOf(pool), ...running];
  return candidates.find((source) => source && source.image !== job.wanted(pool).image);
}

function undoOf(job: Job): StrategyPlan['undo'] {
  const sources = job.targets.flatMap((pool): [string, Source][] => {
    const source = formerSource(job, pool);
    return source ? [[pool.name, source]] : [];
  });
  const pinned: Pinned = { back: Object.fromEntries(sources) };
  const [first] = sources;
  return (
    first && {
      change: { type: 'image', image: shownImage(first[1].image) },
      pools: sources.map(([name]) => name),
      pinned,
    }
  );
}

export function planImage(job: Job): StrategyPlan {
  const refusal = refusalOf(job);
  if (refusal) return { steps: [], findings: [refusal] };
  const work = job.targets
    .toSorted((a, b) => tierOf(a) - tierOf(b))
    .map((pool) => ({ pool, steps: stepsOf(job, pool) }))
    .filter(({ steps }) => steps.length > 0);
  const pools = work.map(({ pool }) => pool);
  const steps = work.flatMap((one) => one.steps);
  const isOurs = (name: string | undefined): boolean =>
    name !== undefined && (!job.pool(name) || job.targets.some((pool) => pool.name === name));
  return {
    // A node that is out would shut the gate for every pool before its own.
    steps: [...steps.filter(({ stage }) => stage === 'out'), ...steps.filter(({ stage }) => stage !== 'out')],
    findings: pools.length > 0 ? [...pools.flatMap((pool) => obstaclesOf(job, pool)), ...warningsOf(job, pools)] : [],
    sourceChanges: pools.flatMap((pool) => sourceChangesOf(job, pool)),
    undo: undoOf(job),
    adoptsHolds: job.context.holds.every((hold) => isOurs(poolOfHold(hold))),
  };
}

/** An image that is written to the pool's own machine config leaves the Cluster alone. */
export const patchesCluster = (job: Job): boolean =>
  job.targets.some(
    (pool) =>
      ['clone', 'repoint'].includes(job.route(pool)) ||
      holdOn(job.context.holds, 'surge', pool.name) !== undefined ||
      (!surgesByOne(pool.spec.rollingUpdate) && stepsOf(job, pool).length > 0),
  );
