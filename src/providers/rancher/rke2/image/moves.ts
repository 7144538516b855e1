// The writes of an image change. Each patches as little as it can.
import { canonicalJson, parseJson } from '../../../../platform/json.js';
import type { Request } from '../../../port/index.js';
import { driverOf, valueFor } from '../drivers.js';
import { send, sentAs, wait } from '../machine-moves.js';
import { type Machine, type MachineConfig, type MachinePool, pathOf, pluralOf } from '../snapshot.js';
import { CONFIG_API, OURS, PAUSED, PRE_DRAIN_HOOK, type WireSet } from '../../client/wire.js';
import { annotate, jsonPatch, mergePatch, type PatchOperation, pointer } from '../../client/writes.js';
import { shownImage, type Source } from './holds.js';
import { DELETE_NEXT, isChosen, reportsPaused } from './pool-state.js';
import type { ActiveSwap, ImageMove } from './swap.js';

/** How long to wait for a Cluster API that does not report a pause. */
const PAUSE_LAG_MS = 5000;

const deploymentPath = ({ snapshot }: ActiveSwap, name = ''): string =>
  pathOf(snapshot.capi, snapshot.namespace, 'machinedeployments', name);

export const configPath = ({ snapshot }: ActiveSwap, { kind, metadata }: MachineConfig): string =>
  pathOf(CONFIG_API, snapshot.namespace, pluralOf(kind), metadata.name);

export const park = (
  swap: ActiveSwap,
  { name, deployment }: MachinePool,
  verb: 'park' | 'repark' = 'park',
): ImageMove =>
  send(
    swap,
    `${verb} ${name}`,
    `pause pool ${name}`,
    annotate(deploymentPath(swap, deployment?.metadata.name), { [PAUSED]: OURS }),
  );

export const unpark = (
  swap: ActiveSwap,
  pool: string,
  deployment: string | undefined,
  why: string,
  effect: Request['effect'],
): ImageMove =>
  send(
    swap,
    `unpark ${pool}`,
    `unpause pool ${pool}${why}`,
    annotate(deploymentPath(swap, deployment), { [PAUSED]: null }),
    effect,
  );

const setPath = ({ snapshot }: ActiveSwap, name: string): string =>
  pathOf(snapshot.capi, snapshot.namespace, 'machinesets', name);

export const pauseSet = (swap: ActiveSwap, { metadata: { name } }: WireSet): ImageMove =>
  send(swap, `pause set ${name}`, `pause MachineSet ${name}`, annotate(setPath(swap, name), { [PAUSED]: OURS }));

export const unpauseSet = (swap: ActiveSwap, { metadata: { name } }: WireSet, effect?: Request['effect']): ImageMove =>
  send(
    swap,
    `unpause set ${name}`,
    `unpause MachineSet ${name}`,
    annotate(setPath(swap, name), { [PAUSED]: null }),
    effect,
  );

/** Parks the pool, and gives undefined once its controller has stopped. */
export function stop(swap: ActiveSwap, pool: MachinePool): ImageMove | undefined {
  if (!pool.parked) return park(swap, pool);
  const since = sentAs(swap, `park ${pool.name}`).at(-1)?.at ?? 0;
  const stopped = reportsPaused(pool) ?? swap.inputs.now >= since + PAUSE_LAG_MS;
  return stopped ? undefined : wait(`Waiting for Cluster API to pause pool ${pool.name}.`);
}

export const hook = (swap: ActiveSwap, { id, name, path }: Machine): ImageMove =>
  send(swap, `hook ${id}`, `put a pre-drain hook on ${name}`, annotate(path, { [PRE_DRAIN_HOOK]: OURS }));

export const unhook = (swap: ActiveSwap, machine: Machine): ImageMove =>
  send(
    swap,
    `unhook ${machine.id}`,
    `take the pre-drain hook off ${machine.name}`,
    annotate(machine.path, {
      [PRE_DRAIN_HOOK]: null,
      ...(isChosen(machine) && !machine.deleting && { [DELETE_NEXT]: null }),
    }),
  );

/** Changes one field of a pool, provided that the pool is still at its place and the field as it was read. */
function swapInPool({ name, index }: MachinePool, field: string[], old: unknown, value: unknown): PatchOperation[] {
  const at = (...keys: string[]): string => pointer('spec', 'rkeConfig', 'machinePools', index, ...keys);
  return [
    { op: 'test', path: at('name'), value: name },
    { op: 'test', path: at(...field), value: old },
    { op: 'replace', path: at(...field), value },
  ];
}

export const setLimits = (swap: ActiveSwap, pool: MachinePool, limits: object): ImageMove =>
  send(
    swap,
    `limit ${pool.name} ${canonicalJson(limits)}`,
    `set rollingUpdate of pool ${pool.name} to ${JSON.stringify(limits)}`,
    jsonPatch(swap.snapshot.clusterPath, swapInPool(pool, ['rollingUpdate'], pool.spec.rollingUpdate, limits)),
  );

export const repoint = (swap: ActiveSwap, name: string, pools: MachinePool[], config: string): ImageMove =>
  send(
    swap,
    name,
    `point ${pools.map((pool) => `pool ${pool.name}`).join(' and ')} at machine config ${config}`,
    jsonPatch(
      swap.snapshot.clusterPath,
      pools.flatMap((pool) => swapInPool(pool, ['machineConfigRef', 'name'], pool.spec.machineConfigRef?.name, config)),
    ),
  );

/** The field to write, and its value. The recorded text is preferred, since Rancher hashes the text. */
export function fieldFor(
  { kind, fields }: MachineConfig,
  { image, value }: Source,
): { field: string; old: string | undefined; value: string | null } {
  const driver = driverOf(kind);
  if (!driver) throw new Error(`Drover knows no image field of a ${kind}.`);
  const field = driver.field(fields);
  const built = valueFor(driver, fields, image);
  const meaning = (text: string): string => canonicalJson(parseJson(text) ?? text);
  return {
    field,
    old: fields[field],
    value: value !== undefined && meaning(value ?? '') === meaning(built) ? value : built,
  };
}

export function editConfig(swap: ActiveSwap, name: string, config: MachineConfig, source: Source): ImageMove {
  const { field, old, value } = fieldFor(config, source);
  const [path, at] = [configPath(swap, config), pointer(field)];
  const write =
    old === undefined
      ? mergePatch(path, { metadata: { resourceVersion: config.metadata.resourceVersion }, [field]: value })
      : jsonPatch(path, [
          { op: 'test', path: at, value: old },
          value === null ? { op: 'remove', path: at } : { op: 'replace', path: at, value },
        ]);
  return send(
    swap,
    name,
    `set ${field} of machine config ${config.metadata.name} to ${shownImage(source.image)}`,
    write,
  );
}
