import { taintId } from '../contract/node-changes.js';
import { minorOf } from '../contract/versions.js';
import {
  changedKeys,
  type ClusterName,
  deletion,
  edit,
  type Effect,
  notKnown,
  type Review,
  type Setting,
  single,
  unlessLowered,
  type Values,
} from './effect.js';
import { compareConfigs, MachineConfigs } from './machine-config.js';
import { compareNodeConfigs, kubeletArgFaults, nodeConfigsOf, restarting } from './node-config.js';
import type { Resource } from './plan-file.js';
import { comparePools, type KeptPool, namesIn } from './pool-list.js';
import { at, differs, holdsUnknown, itemsOf, listed, type Path, spell, textMap, textOf } from './values.js';

type Part = Pick<Review, 'effects' | 'settings'>;

const POOLS: Path = ['rke_config', 0, 'machine_pools'];
const ROLES = ['etcd_role', 'control_plane_role', 'worker_role'];

/**
 * These end up in files whose change restarts a node, or start a restart themselves. Chart values and manifests do not.
 * With a role, only the nodes that have it restart.
 */
const RESTARTS: { path: Path; role?: string; onlyIfSet?: boolean }[] = [
  { path: ['rke_config', 0, 'registries'] },
  { path: ['rke_config', 0, 'machine_selector_files'] },
  { path: ['rke_config', 0, 'rotate_certificates'], onlyIfSet: true },
  { path: ['rke_config', 0, 'etcd_snapshot_restore'], onlyIfSet: true },
  { path: ['rke_config', 0, 'etcd'], role: 'etcd_role' },
  { path: ['local_auth_endpoint', 0, 'enabled'], role: 'control_plane_role' },
  { path: ['default_pod_security_admission_configuration_template_name'], role: 'control_plane_role' },
];

function version(resource: Resource, pools: string[]): Part {
  const path = ['kubernetes_version'];
  const values = [at(resource.before, ...path), at(resource.after, ...path)];
  if (holdsUnknown(values[1])) return { effects: [notKnown('kubernetes_version', pools)], settings: [] };
  const [from = '', to = ''] = values.map(textOf);
  const setting = { ...single('version', from, to), ignore: path };
  if (from === to) return { effects: [], settings: [setting] };
  const [old = 0, next = 0] = [from, to].map((text) => Number(minorOf(text).split('.')[1]));
  const effect = {
    ...restarting(pools),
    ...edit(resource, path, values, { type: 'kubernetes-version', version: to }),
    ...(next > old + 1 && { change: undefined, hint: 'That skips a minor. Upgrade with Drover, one minor at a time.' }),
    ...unlessLowered(from, to),
  };
  return { effects: [{ ...effect, wholeCluster: true, setting }], settings: [setting] };
}

function otherRestarts(resource: Resource, kept: KeptPool[]): Effect[] {
  return RESTARTS.flatMap(({ path, role, onlyIfSet }) => {
    const after = at(resource.after, ...path);
    if (!differs(at(resource.before, ...path), after) || (onlyIfSet && !differs(undefined, after))) return [];
    const pools = kept.filter(({ before }) => !role || at(before, role)).map(({ name }) => name);
    if (holdsUnknown(after)) return [notKnown(spell(path), pools)];
    return [{ ...restarting(pools), does: `changes ${spell(path)}`, ignore: [spell(path)] }];
  });
}

export const taintsOf = (taints: unknown): Values =>
  Object.fromEntries(
    itemsOf(taints)
      .map(textMap)
      .map(({ key = '', value = '', effect }) => [taintId({ key, effect: effect || 'NoExecute' }), value]),
  );

function metadataChange(setting: Setting): object {
  const { topic, after } = setting;
  const keys = changedKeys(setting);
  const [kept, remove] = [keys.filter((key) => key in after), keys.filter((key) => !(key in after))];
  const set =
    topic === 'label'
      ? Object.fromEntries(kept.map((key) => [key, after[key]]))
      : kept.map((id) => (after[id] ? id.replace(':', () => `=${after[id]}:`) : id));
  return { [`${topic}s`]: { ...(kept.length > 0 && { set }), ...(remove.length > 0 && { remove }) } };
}

/** A pool's `labels` and `annotations` are its MachineDeployment's, and reach no node. */
function metadata({ secrets }: Resource, { name, path, before, after, isShifted }: KeptPool): Part {
  const part: Part = { effects: [], settings: [] };
  const kinds = [
    { topic: 'label', attribute: 'machine_labels', read: textMap },
    { topic: 'taint', attribute: 'taints', read: taintsOf },
  ] as const;
  for (const { topic, attribute, read } of kinds) {
    if (holdsUnknown(at(after, attribute))) {
      part.effects.push(notKnown(attribute, [name]));
      continue;
    }
    const ignore = [spell([...path, attribute])];
    const setting = {
      topic,
      pool: name,
      before: read(at(before, attribute)),
      after: read(at(after, attribute)),
      ignore,
    };
    part.settings.push(setting);
    const keys = changedKeys(setting);
    if (keys.length === 0 || isShifted) continue;
    const isSecret = keys.some((key) => secrets.has(setting.after[key]));
    const change = isSecret ? undefined : { type: 'node-metadata', ...metadataChange(setting) };
    const does = `changes the ${topic}${keys.length > 1 ? 's' : ''} ${listed(keys)}`;
    part.effects.push({ ...restarting([name]), does, change, ignore, setting });
  }
  const roles = ROLES.filter((role) => differs(at(before, role), at(after, role)));
  const unknown = roles.some((role) => holdsUnknown(at(after, role)));
  if (roles.length > 0)
    part.effects.push(
      unknown ? notKnown(listed(roles), [name]) : { ...restarting([name]), does: `changes ${listed(roles)}` },
    );
  return part;
}

function reviewCluster(resource: Resource, configs: MachineConfigs): Review[] {
  const { address, action, before, after } = resource;
  const name = textOf(at(before ?? after, 'name')) ?? '(name not known yet)';
  const cluster: ClusterName = { name, id: textOf(at(before, 'cluster_v1_id')), providers: ['rke2', 'k3s'] };
  const edited = configs.editedFor([before, after].flatMap((values) => itemsOf(at(values, ...POOLS))));
  const nodeConfigs = nodeConfigsOf(resource);
  const faults = kubeletArgFaults(resource, nodeConfigs);
  if (action === 'create') return [{ address, cluster, effects: faults, settings: [] }];
  if (action === 'delete' || action === 'replace') {
    const effects = [deletion(resource, namesIn(at(before, ...POOLS))), ...faults];
    return [{ address, cluster, effects, settings: [] }];
  }
  // A resource that Terraform only forgets has no values afterwards.
  const list = comparePools({ ...resource, after: after ?? before }, POOLS);
  const kept = list.kept.filter((pool) => at(pool.before, 'quantity') !== 0);
  const reviews = [
    ...edited.map((config) => ({ address: config.address, effects: [], settings: [] })),
    ...kept.flatMap((pool) => configs.compare(resource, pool)),
  ].filter((review) => action === 'update' || review.address !== address);
  if (action === 'update') {
    const parts = [
      { effects: [...list.effects, ...faults, ...otherRestarts(resource, kept)], settings: [] },
      version(
        resource,
        kept.map((pool) => pool.name),
      ),
      compareNodeConfigs(resource, name, kept, nodeConfigs),
      ...kept.map((pool) => metadata(resource, pool)),
    ];
    reviews.unshift(...parts.map((part) => ({ address, ...part })));
  }
  return reviews.map((review) => ({ ...review, cluster }));
}

/** Reviews `rancher2_cluster_v2` and `rancher2_machine_config_v2`. */
export function reviewRke2(resources: Resource[]): Review[] {
  const configs = new MachineConfigs(resources.filter(({ type }) => type === 'rancher2_machine_config_v2'));
  const clusters = resources.filter(({ type }) => type === 'rancher2_cluster_v2');
  const reviews = clusters.flatMap((cluster) => reviewCluster(cluster, configs));
  // Where the plan holds clusters and none uses the config, it is most likely a spare one.
  const strays = configs.unused().map((config): Review => {
    const { effects, ...review } = compareConfigs(config, config);
    const hint = 'No cluster in this plan uses it. If one elsewhere does, make the change there with Drover first.';
    return {
      ...review,
      effects: effects.map((one) => ({ ...one, isWarning: one.isWarning || clusters.length > 0, hint })),
    };
  });
  return [...reviews, ...strays];
}
