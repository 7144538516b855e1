import type { SourceChange } from '../../../../contract/plan.js';
import { type Finding, warning } from '../../../../contract/problem.js';
import type { Rollout } from '../../../../contract/rollout.js';
import type { StrategyPlan, Step } from '../../../port/index.js';
import { autoscalerFindings, isScaling } from '../autoscaler.js';
import { driverOf } from '../drivers.js';
import { gitOpsFindings } from '../gitops.js';
import type { Machine, MachinePool } from '../snapshot.js';
import { isDown, zoneOf } from '../view.js';
import { poolOfHold, shownImage, type Source, sourceOf } from './holds.js';
import type { ImageSwap, ImageTypes } from './swap.js';
import { fieldFor } from './moves.js';
import { DELETE_NEXT, imageOfMachine, isHeld, isRolling, setOf, surgesByOne, templateImage } from './pool-state.js';
import { namesOf, obstaclesOf, refusalOf } from './refusals.js';

type ImagePlan = StrategyPlan<unknown, ImageTypes['pinned']>;

/** What the keys of a pool's steps start with. */
export const stagePrefix = (pool: string): string => `image ${pool} `;

export const tierOf = ({ roles }: MachinePool): number =>
  roles.includes('etcd') ? 0 : roles.includes('control-plane') ? 1 : 2;

/** Lists the machines to replace, in the order in which Cluster API would take them. */
function dueMachines(swap: ImageSwap, pool: MachinePool): Machine[] {
  const rank = (machine: Machine): string => {
    const { annotations, creationTimestamp } = machine.object.metadata;
    const chosen = annotations?.[DELETE_NEXT] === undefined ? 1 : 0;
    return [setOf(pool, machine)?.metadata.creationTimestamp, chosen, creationTimestamp].join();
  };
  return [...pool.machines.filter(isHeld), ...swap.outdated(pool).sort((a, b) => rank(a).localeCompare(rank(b)))];
}

/** With no machine to replace, a pool may still lack the image in its config, or have an old machine on its way out. */
function isSettled(swap: ImageSwap, pool: MachinePool): boolean {
  const passedOn = !swap.holds(pool) || templateImage(pool, swap.snapshot) === swap.wanted(pool).image;
  const lingering = pool.machines.some(
    (machine) => swap.isOutdated(pool, machine) && !swap.inputs.skipped.includes(machine.id),
  );
  return swap.route(pool) === 'none' && passedOn && !lingering;
}

function stepsOf(swap: ImageSwap, pool: MachinePool): Step[] {
  const { snapshot } = swap;
  const common = { stage: `pool ${pool.name}`, pool: pool.name, to: shownImage(swap.wanted(pool).image) };
  const steps = dueMachines(swap, pool).map((machine): Step => ({
    ...common,
    ...((machine.deleting || isDown(machine, snapshot)) && { stage: 'out' }),
    key: stagePrefix(pool.name) + machine.id,
    kind: 'node',
    name: machine.name,
    action: 'replace',
    from: shownImage(imageOfMachine(pool, machine, snapshot)),
    node: machine.id,
    zone: zoneOf(machine),
  }));
  if (steps.length > 0 || isSettled(swap, pool)) return steps;
  const [key, name, from] = [
    `${stagePrefix(pool.name)}config`,
    `The machine config of ${pool.name}`,
    shownImage(sourceOf(pool).image),
  ];
  return [{ ...common, key, kind: 'prepare', name, action: 'configure', from }];
}

/** Lists what the user must change in Terraform, naming a shared machine config only once. */
function sourceChangesOf(swap: ImageSwap, pool: MachinePool): SourceChange[] {
  const { config } = pool;
  const [route, group] = [swap.route(pool), swap.group(pool)];
  if (!config || route === 'none') return [];
  const { field, old = null, value } = fieldFor(config, swap.wanted(pool));
  const attribute = `${driverOf(config.kind)?.block}.${field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)}`;
  const copy = swap.cloneName(pool);
  const edit = {
    resource: `rancher2_machine_config_v2 (${route === 'clone' ? `${copy}, a new copy of ${config.metadata.name}` : config.metadata.name})`,
    attribute,
    from: old,
    to: value,
  };
  const pointing = {
    resource: `rancher2_cluster_v2 (${swap.snapshot.name})`,
    attribute: `rke_config.machine_pools["${pool.name}"].machine_config.name`,
    from: config.metadata.name,
    to: route === 'clone' ? copy : swap.wanted(pool).config,
  };
  return [...(route !== 'repoint' && group[0] === pool ? [edit] : []), ...(route === 'edit' ? [] : [pointing])];
}

export const oneAtATime = (rollout: Rollout): Finding[] =>
  rollout.maxUnavailable !== 1
    ? [
        warning(
          'ONE_AT_A_TIME',
          'Machines are replaced one at a time, whatever rollout.maxUnavailable says.',
          'Leave it out.',
        ),
      ]
    : [];

function warningsOf(swap: ImageSwap, pools: MachinePool[]): Finding[] {
  const { snapshot, goal } = swap;
  const rolling = snapshot.pools.filter((pool) => isRolling(pool) && !swap.holds(pool));
  const configs = new Set(pools.flatMap(({ config }) => config ?? []));
  return [
    warning(
      'POOLS_PARKED',
      `Drover pauses ${namesOf(pools)} while it replaces machines, so that Rancher replaces none by itself. A paused pool does not scale, and keeps the cluster from being deleted. Each needs room for one more VM.`,
      'A pool stays paused even if the upgrade is paused, halts or is aborted, until you finish the change, revert it or run "drover hand-back".',
    ),
    ...(rolling.length > 0
      ? [
          warning(
            'ROLL_UNDER_WAY',
            `Rancher is replacing the machines of ${namesOf(rolling)} by itself.`,
            'Drover starts once every node is in service, and does what is left by then.',
          ),
        ]
      : []),
    ...autoscalerFindings(snapshot, pools, 'for as long as the pool is paused'),
    ...oneAtATime(goal.rollout),
    ...gitOpsFindings('Cluster', snapshot.cluster.metadata),
    ...[...configs].flatMap(({ metadata }) => gitOpsFindings('Machine config', metadata)),
  ];
}

/** What the pool had before this change, even if an earlier upgrade began it. */
function formerSource(swap: ImageSwap, pool: MachinePool): Source | undefined {
  const running = swap.outdated(pool).map((machine) => ({ image: imageOfMachine(pool, machine, swap.snapshot) ?? '' }));
  const candidates = [swap.holdsOn(pool).parked?.from, sourceOf(pool), ...running];
  return candidates.find((source) => source && source.image !== swap.wanted(pool).image);
}

function undoOf(swap: ImageSwap): ImagePlan['undo'] {
  const sources = swap.targets.flatMap((pool): [string, Source][] => {
    const source = formerSource(swap, pool);
    return source ? [[pool.name, source]] : [];
  });
  const [first] = sources;
  return (
    first && {
      change: { type: 'image', image: shownImage(first[1].image) },
      pools: sources.map(([name]) => name),
      pinned: { back: Object.fromEntries(sources) },
    }
  );
}

export function planImage(swap: ImageSwap): ImagePlan {
  const refusal = refusalOf(swap);
  if (refusal) return { steps: [], findings: [refusal] };
  const work = swap.targets
    .toSorted((a, b) => tierOf(a) - tierOf(b))
    .map((pool) => ({ pool, steps: stepsOf(swap, pool) }))
    .filter(({ steps }) => steps.length > 0);
  const pools = work.map(({ pool }) => pool);
  const steps = work.flatMap((one) => one.steps);
  const isOurs = (name: string | undefined): boolean =>
    name !== undefined && (!swap.pool(name) || swap.targets.some((pool) => pool.name === name));
  return {
    // A node that is out goes first, since the gates would let no other step start.
    steps: [...steps.filter(({ stage }) => stage === 'out'), ...steps.filter(({ stage }) => stage !== 'out')],
    findings: pools.length > 0 ? [...pools.flatMap((pool) => obstaclesOf(swap, pool)), ...warningsOf(swap, pools)] : [],
    sourceChanges: pools.flatMap((pool) => sourceChangesOf(swap, pool)),
    undo: undoOf(swap),
    adoptsHolds: swap.inputs.holds.every((hold) => isOurs(poolOfHold(hold))),
  };
}

/** An image that is written to the pool's own machine config leaves the Cluster alone. */
export const patchesCluster = (swap: ImageSwap): boolean =>
  swap.targets.some(
    (pool) =>
      ['clone', 'repoint'].includes(swap.route(pool)) ||
      swap.holdsOn(pool).surge !== undefined ||
      ((!surgesByOne(pool.spec.rollingUpdate) || isScaling(swap.snapshot, pool)) && stepsOf(swap, pool).length > 0),
  );
