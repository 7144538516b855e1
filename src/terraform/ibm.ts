import type { Cluster } from '../contract/cluster.js';
import { minorOf } from '../contract/versions.js';
import {
  type ClusterName,
  deletion,
  edit,
  type Effect,
  notKnown,
  type Review,
  type Setting,
  single,
  unlessLowered,
} from './effect.js';
import type { Resource } from './plan-file.js';
import { namesIn } from './pool-list.js';
import { at, differs, holdsUnknown, itemsOf, listed, textOf } from './values.js';

const CLUSTER = /^ibm_container_(vpc_)?cluster$/;
const POOL = /^ibm_container_(vpc_worker_pool|worker_pool|worker_pool_zone_attachment)$/;
const PROVIDERS = ['iks', 'roks'];
const PATCH_TRIGGERS = ['patch_version', 'retry_patch_version'];

type Part = Pick<Review, 'effects' | 'settings'>;

/** IBM names RHEL 9 both `REDHAT_9_64` and `RHEL_9_64`. */
export const systemOf = (name: string | undefined): string | undefined => name?.replace(/^REDHAT_/, 'RHEL_');

const valuesOf = ({ before, after }: Resource, key: string): unknown[] => [at(before, key), at(after, key)];
const changes = ({ before, after }: Resource, key: string): boolean => differs(at(before, key), at(after, key));
const poolsOf = (nodes: Cluster['nodes']): string[] => [...new Set(nodes.map(({ pool }) => pool))];

/** The provider takes every worker that lacks the newest patch of the master's minor, or its pool's system. */
function narrowed(effect: Effect, { version, nodes, pools }: Cluster, wanted = minorOf(version)): Effect | undefined {
  if (minorOf(version) !== wanted) return { ...effect, pools: poolsOf(nodes) };
  const behind = nodes.filter((node) => minorOf(node.version) !== wanted);
  const unpatched = nodes.filter(({ newest }) => newest);
  const onOtherSystem = nodes.filter(({ pool, image }) => {
    const system = pools.find(({ name }) => name === pool)?.image;
    return image && system && systemOf(image) !== systemOf(system);
  });
  const due = [...behind, ...unpatched, ...onOtherSystem];
  if (due.length === 0) return undefined;
  const patch = unpatched.length > 0 ? { type: 'patch' } : undefined;
  const change = behind.length > 0 ? { type: 'kubernetes-version', version: wanted } : patch;
  return { ...effect, pools: poolsOf(due), change: effect.change && change };
}

/**
 * The provider looks at the workers when the version, `update_all_workers` or a patch argument changes. It then updates
 * them if `update_all_workers` is true or a patch argument changed. The value of a patch argument is never used.
 */
function versionAndWorkers(resource: Resource): Part {
  const { type, after, secrets } = resource;
  const values = valuesOf(resource, 'kube_version');
  const [from, to] = values.map((value) => textOf(value) && minorOf(textOf(value) ?? ''));
  const moves = Boolean(to) && from !== to;
  const all = at(after, 'update_all_workers');
  const unknown = ['kube_version', 'update_all_workers', ...PATCH_TRIGGERS].filter((key) =>
    holdsUnknown(at(after, key)),
  );
  const triggers = [...(all === true ? ['update_all_workers'] : []), ...PATCH_TRIGGERS].filter(
    (key) => changes(resource, key) && !unknown.includes(key),
  );
  const effects = unknown.length > 0 ? [notKnown(listed(unknown), [])] : [];
  const version = {
    ...edit(resource, ['kube_version'], values, { type: 'kubernetes-version', version: to }),
    ...unlessLowered(from, to),
  };
  if (triggers.length > 0 || (moves && all === true)) {
    const verb = type.includes('vpc') ? 'replace' : 'reload';
    const pace = at(after, 'wait_for_worker_update') === false ? 'all at once' : 'one after another';
    const roll: Effect = {
      code: 'TF_ROLLS_NODES',
      outcome: (where) => `The provider would ${verb} every outdated worker of ${where}, ${pace} and with no drain.`,
      pools: [],
      wholeCluster: true,
      ...(moves ? version : { does: `changes ${listed(triggers)}`, change: { type: 'patch' } }),
      ignore: [...(moves ? ['kube_version'] : []), ...triggers],
    };
    effects.push({ ...roll, on: (cluster) => narrowed(roll, cluster, moves ? to : undefined) });
  } else if (moves && !unknown.includes('update_all_workers')) {
    const left: Effect = {
      code: 'TF_LEAVES_WORKERS_BEHIND',
      isWarning: true,
      outcome: (where) => `The master would be updated, and the workers of ${where} would stay on their version.`,
      pools: [],
      wholeCluster: true,
      ...version,
    };
    const on = ({ nodes, version: master }: Cluster): Effect | undefined => {
      const behind = nodes.filter((node) => minorOf(node.version) !== to);
      return behind.length > 0 || minorOf(master) !== to ? { ...left, pools: poolsOf(behind) } : undefined;
    };
    effects.push({ ...left, on });
  }
  const setting = { ...single('version', from, to), ignore: ['kube_version'] };
  return { effects, settings: moves && !secrets.has(values[1]) ? [setting] : [] };
}

/** On a classic cluster, a new version for one worker reloads it. */
function listedWorkers({ before, after }: Resource): Effect[] {
  const old = itemsOf(at(before, 'workers_info'));
  const changed = itemsOf(at(after, 'workers_info')).some((worker, index) => {
    const version = textOf(at(worker, 'version'));
    return version && old[index] && version !== at(old[index], 'version');
  });
  if (!changed) return [];
  return [
    {
      code: 'TF_ROLLS_NODES',
      does: 'changes a version in workers_info',
      outcome: (where) => `The provider would reload workers of ${where}, with no drain.`,
      pools: [],
      change: { type: 'patch' },
      ignore: ['workers_info'],
    },
  ];
}

/** The provider only sets the pool's operating system, and rebuilds no worker for it. */
function operatingSystem(resource: Resource, pool: string): Part {
  const values = valuesOf(resource, 'operating_system');
  const [from, to] = values.map((value) => systemOf(textOf(value)));
  const code = 'TF_LEAVES_WORKERS_BEHIND';
  if (holdsUnknown(values[1])) return { effects: [notKnown('operating_system', [pool], code)], settings: [] };
  if (!to || from === to) return { effects: [], settings: [] };
  const setting: Setting = { ...single('image', from, to, pool), ignore: ['operating_system'] };
  const effect: Effect = {
    code,
    isWarning: true,
    ...edit(resource, ['operating_system'], values, { type: 'image', image: values[1] }),
    outcome: (where) => `The workers of ${where} would keep their operating system, each until something replaces it.`,
    pools: [pool],
    setting,
  };
  return { effects: [effect], settings: [setting] };
}

/** Where the same apply updates the cluster's workers, it takes those whose pool has a new system too. */
function withWorkerUpdates(reviews: Review[]): Review[] {
  const updating = reviews.filter(({ effects }) => effects.some(({ code, on }) => code === 'TF_ROLLS_NODES' && on));
  const names = new Set(updating.map(({ cluster }) => cluster?.name));
  const outcome = (where: string): string =>
    `This plan also updates outdated workers, so the provider may rebuild every worker of ${where}, with no drain.`;
  const rolled = (effect: Effect): Effect =>
    effect.setting?.topic === 'image' ? { ...effect, code: 'TF_ROLLS_NODES', isWarning: false, outcome } : effect;
  return reviews.map((one) => (names.has(one.cluster?.name) ? { ...one, effects: one.effects.map(rolled) } : one));
}

function zoneRemoval(zones: string[], pool: string): Effect[] {
  return zones.map((zone) => ({
    code: 'TF_DELETES_POOL',
    does: `removes the zone ${zone}`,
    outcome: (where) => `The workers of ${where} in that zone would be deleted at once.`,
    pools: [pool],
    hint: 'Put the zone back, or move its workloads first.',
  }));
}

function reviewPool(resource: Resource): Part[] {
  const { type, action, before, after } = resource;
  const pool = textOf(at(before, 'worker_pool_name') ?? at(before, 'worker_pool')) ?? '';
  if (action === 'create' || (action !== 'update' && at(before, 'orphan_on_delete') === true)) return [];
  if (action !== 'update') {
    const zone = type.endsWith('attachment') && textOf(at(before, 'zone'));
    return [{ effects: zone ? zoneRemoval([zone], pool) : [deletion(resource, [pool])], settings: [] }];
  }
  const zones = at(after, 'zones');
  const gone = type.includes('vpc') ? namesIn(at(before, 'zones')).filter((one) => !namesIn(zones).includes(one)) : [];
  const unknown = gone.length > 0 && [at(zones, 0), ...itemsOf(zones)].some((zone) => holdsUnknown(at(zone, 'name')));
  const effects = unknown ? [notKnown('zones', [pool], 'TF_DELETES_POOL')] : zoneRemoval(gone, pool);
  return [{ effects, settings: [] }, operatingSystem(resource, pool)];
}

function reviewCluster(resource: Resource): Part[] {
  if (resource.action === 'create') return [];
  if (resource.action !== 'update') return [{ effects: [deletion(resource, [])], settings: [] }];
  return [
    versionAndWorkers(resource),
    { effects: listedWorkers(resource), settings: [] },
    operatingSystem(resource, 'default'),
  ];
}

/** Reviews IBM's VPC and classic clusters, and their worker pools. */
export function reviewIbm(resources: Resource[]): Review[] {
  const nameOf = ({ before }: Resource): ClusterName | undefined => {
    const name = textOf(at(before, 'name'));
    return name ? { name, id: textOf(at(before, 'id')), providers: PROVIDERS } : undefined;
  };
  const clusters = resources.filter(({ type }) => CLUSTER.test(type)).flatMap((resource) => nameOf(resource) ?? []);
  const known = new Map(
    clusters.flatMap((cluster) => [cluster.id, cluster.name].map((key) => [key, cluster] as const)),
  );
  // A pool names its cluster by id or by name.
  const ownerOf = ({ before, after }: Resource): ClusterName | undefined => {
    const name = textOf(at(before ?? after, 'cluster'));
    return name ? (known.get(name) ?? { name, providers: PROVIDERS }) : undefined;
  };
  const reviews = resources
    .filter(({ type, action }) => action !== 'none' && (CLUSTER.test(type) || POOL.test(type)))
    .flatMap((resource) => {
      const isPool = POOL.test(resource.type);
      const cluster = isPool ? ownerOf(resource) : nameOf(resource);
      const parts = [{ effects: [], settings: [] }, ...(isPool ? reviewPool(resource) : reviewCluster(resource))];
      return parts.map((part) => ({ address: resource.address, cluster, ...part }));
    });
  return withWorkerUpdates(reviews);
}
