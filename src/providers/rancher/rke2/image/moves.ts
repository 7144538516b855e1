// The writes of an image change, each the smallest that does its job.
import { canonicalJson, parseJson } from '../../../../platform/json.js';
import type { Move, Request, Sent, StepContext } from '../../../port/index.js';
import { driverOf, valueFor } from '../drivers.js';
import { type Machine, type MachineConfig, type MachinePool, pathOf, pluralOf } from '../snapshot.js';
import { CONFIG_API, OURS, PAUSED, PRE_DRAIN_HOOK, type RollingUpdate, type WireSet } from '../../client/wire.js';
import { annotate, jsonPatch, mergePatch, type PatchOperation, pointer } from '../../client/writes.js';
import { shownImage, type Source } from './holds.js';
import type { Job } from './job.js';
import { DELETE_NEXT, isChosen, reportsPaused } from './pool-state.js';

export type StepJob = Job<StepContext>;

/** A write that somebody keeps undoing is not sent for ever. */
const MOST_REPEATS = 5;
/** For a Cluster API that does not report a pause. */
const PAUSE_LAG_MS = 5000;

export const nameOf = ({ key }: Sent): string => key.replace(/ #\d+$/, '');

export const sentAs = ({ context }: StepJob, name: string): Sent[] =>
  context.sent.filter((sent) => nameOf(sent) === name && !sent.retried);

export const wasAccepted = (job: StepJob, name: string): boolean =>
  sentAs(job, name).some(({ outcome }) => outcome === 'accepted');

export const wait = (message: string, soon = true): Move => ({ do: 'wait', message, soon });

export const fail = (code: string, message: string, hint: string): Move => ({
  do: 'fail',
  problem: { code, message, hint },
});

/** A step parks and unparks more than once, so each occasion gets its own key. */
export function send(
  job: StepJob,
  name: string,
  summary: string,
  write: unknown,
  effect: Request['effect'] = 'harmless',
): Move {
  const { sent } = job.context;
  const earlier = sentAs(job, name);
  const last = earlier.at(-1);
  const again = last && (last === sent.at(-1) || new Set(earlier.map(({ key }) => key)).size >= MOST_REPEATS);
  return { do: 'write', key: again ? last.key : `${name} #${sent.length}`, summary, write, effect, repeatable: true };
}

const deploymentPath = ({ snapshot }: StepJob, name = ''): string =>
  pathOf(snapshot.capi, snapshot.namespace, 'machinedeployments', name);

export const configPath = ({ snapshot }: StepJob, { kind, metadata }: MachineConfig): string =>
  pathOf(CONFIG_API, snapshot.namespace, pluralOf(kind), metadata.name);

export const park = (job: StepJob, { name, deployment }: MachinePool, verb: 'park' | 'repark' = 'park'): Move =>
  send(
    job,
    `${verb} ${name}`,
    `park pool ${name}`,
    annotate(deploymentPath(job, deployment?.metadata.name), { [PAUSED]: OURS }),
  );

export const unpark = (
  job: StepJob,
  pool: string,
  deployment: string | undefined,
  why: string,
  effect: Request['effect'],
): Move =>
  send(
    job,
    `unpark ${pool}`,
    `unpark pool ${pool}${why}`,
    annotate(deploymentPath(job, deployment), { [PAUSED]: null }),
    effect,
  );

const setPath = ({ snapshot }: StepJob, name: string): string =>
  pathOf(snapshot.capi, snapshot.namespace, 'machinesets', name);

export const pauseSet = (job: StepJob, { metadata: { name } }: WireSet): Move =>
  send(job, `pause set ${name}`, `pause MachineSet ${name}`, annotate(setPath(job, name), { [PAUSED]: OURS }));

export const unpauseSet = (job: StepJob, { metadata: { name } }: WireSet, effect?: Request['effect']): Move =>
  send(
    job,
    `unpause set ${name}`,
    `unpause MachineSet ${name}`,
    annotate(setPath(job, name), { [PAUSED]: null }),
    effect,
  );

/** Undefined once the pool is parked and its controller has stopped. */
export function stop(job: StepJob, pool: MachinePool): Move | undefined {
  if (!pool.parked) return park(job, pool);
  const since = sentAs(job, `park ${pool.name}`).at(-1)?.at ?? 0;
  const stopped = reportsPaused(pool) ?? job.context.now >= since + PAUSE_LAG_MS;
  return stopped ? undefined : wait(`Waiting for Cluster API to pause pool ${pool.name}.`);
}

export const hook = (job: StepJob, { id, name, path }: Machine): Move =>
  send(job, `hook ${id}`, `put a pre-drain hook on ${name}`, annotate(path, { [PRE_DRAIN_HOOK]: OURS }));

export const choose = (job: StepJob, { id, name, path }: Machine, chosen: boolean): Move =>
  send(
    job,
    `${chosen ? 'choose' : 'spare'} ${id}`,
    chosen ? `make ${name} the next machine to go` : `no longer make ${name} the next machine to go`,
    annotate(path, { [DELETE_NEXT]: chosen ? OURS : null }),
  );

export const unhook = (job: StepJob, machine: Machine): Move =>
  send(
    job,
    `unhook ${machine.id}`,
    `take the pre-drain hook off ${machine.name}`,
    annotate(machine.path, {
      [PRE_DRAIN_HOOK]: null,
      ...(isChosen(machine) && !machine.deleting && { [DELETE_NEXT]: null }),
    }),
  );

export const release = (job: StepJob, { id, name, path }: Machine): Move =>
  send(job, `release ${id}`, `let ${name} be deleted`, annotate(path, { [PRE_DRAIN_HOOK]: null }), { disrupts: id });

/** Changes one field of a pool, provided that the pool is still at its place and the field as it was read. */
function swapInPool({ name, index }: MachinePool, field: string[], old: unknown, value: unknown): PatchOperation[] {
  const at = (...keys: string[]): string => pointer('spec', 'rkeConfig', 'machinePools', index, ...keys);
  return [
    { op: 'test', path: at('name'), value: name },
    { op: 'test', path: at(...field), value: old },
    { op: 'replace', path: at(...field), value },
  ];
}

export const setLimits = (job: StepJob, pool: MachinePool, limits: RollingUpdate): Move =>
  send(
    job,
    `limit ${pool.name} ${canonicalJson(limits)}`,
    `set rollingUpdate of pool ${pool.name} to ${JSON.stringify(limits)}`,
    jsonPatch(job.snapshot.clusterPath, swapInPool(pool, ['rollingUpdate'], pool.spec.rollingUpdate, limits)),
  );

export const repoint = (job: StepJob, name: string, pools: MachinePool[], config: string): Move =>
  send(
    job,
    name,
    `point ${pools.map((pool) => `pool ${pool.name}`).join(' and ')} at machine config ${config}`,
    jsonPatch(
      job.snapshot.clusterPath,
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

export function editConfig(job: StepJob, name: string, config: MachineConfig, source: Source): Move {
  const { field, old, value } = fieldFor(config, source);
  const [path, at] = [configPath(job, config), pointer(field)];
  const write =
    old === undefined
      ? mergePatch(path, { metadata: { resourceVersion: config.metadata.resourceVersion }, [field]: value })
      : jsonPatch(path, [
          { op: 'test', path: at, value: old },
          value === null ? { op: 'remove', path: at } : { op: 'replace', path: at, value },
        ]);
  return send(
    job,
    name,
    `set ${field} of machine config ${config.metadata.name} to ${shownImage(source.image)}`,
    write,
  );
}
