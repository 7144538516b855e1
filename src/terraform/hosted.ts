import { deletion, edit, type Effect, notKnown, type Review, type Setting, single, unlessLowered } from './effect.js';
import type { Resource } from './plan-file.js';
import { comparePools, type KeptPool, namesIn } from './pool-list.js';
import { at, differs, holdsUnknown, listed, type Path, spell, textOf } from './values.js';

const CLOUDS = ['eks', 'aks', 'gke'] as const;
type Cloud = (typeof CLOUDS)[number];
type Part = Pick<Review, 'effects' | 'settings'>;

/** A change to one of these makes a new version of the launch template that Rancher keeps for an EKS group. */
const IN_RANCHERS_TEMPLATE = ['user_data', 'ec2_ssh_key', 'disk_size', 'instance_type', 'resource_tags'];

const configOf = (cloud: Cloud): Path => [`${cloud}_config_v2`, 0];
const groupsOf = (cloud: Cloud): Path => [...configOf(cloud), cloud === 'eks' ? 'node_groups' : 'node_pools'];

const replacing = (cloud: Cloud, pool: string): Pick<Effect, 'code' | 'outcome' | 'pools'> => ({
  code: 'TF_ROLLS_NODES',
  outcome: (where) =>
    `${cloud.toUpperCase()} would replace every node of ${where}, outside Drover's windows and checks.`,
  pools: [pool],
});

/** Describes an attribute of a group that Drover can change too. */
interface Lever {
  topic: Setting['topic'];
  path: Path;
  values: unknown[];
  change: (to: string) => object;
}

function leversOf(resource: Resource, cloud: Cloud, { path, before, after }: KeptPool): Lever[] {
  const own = (...inner: Path): Pick<Lever, 'path' | 'values'> => ({
    path: [...path, ...inner],
    values: [at(before, ...inner), at(after, ...inner)],
  });
  const version = {
    topic: 'version' as const,
    ...own(cloud === 'aks' ? 'orchestrator_version' : 'version'),
    change: (to: string) => ({ type: 'kubernetes-version', version: to }),
  };
  if (cloud !== 'eks') return [version];
  if (at(after, 'launch_template', 0)) {
    const change = (to: string): object => ({ type: 'image', launchTemplateVersion: Number(to) });
    return [{ topic: 'launch template version', ...own('launch_template', 0, 'version'), change }];
  }
  if (at(before, 'image_id') || at(after, 'image_id'))
    return [{ topic: 'image', ...own('image_id'), change: (image) => ({ type: 'image', image }) }];
  // The provider sends the cluster's version as that of every EKS group.
  const clusterPath = [...configOf(cloud), 'kubernetes_version'];
  const [from, to] = [at(resource.before, ...clusterPath), at(resource.after, ...clusterPath)];
  const [old, next] = version.values;
  return [
    differs(from, to) && to
      ? { ...version, path: clusterPath, values: [old || from, to] }
      : { ...version, values: [old || from, next || to] },
  ];
}

function otherRolls(cloud: Cloud, { after }: KeptPool): Path[] {
  if (cloud !== 'eks') return cloud === 'gke' ? [['config', 0, 'image_type']] : [];
  return at(after, 'launch_template', 0) ? [['launch_template', 0, 'id']] : IN_RANCHERS_TEMPLATE.map((key) => [key]);
}

function reviewGroup(resource: Resource, cloud: Cloud, group: KeptPool): Part {
  const { name, before, after } = group;
  const part: Part = { effects: [], settings: [] };
  for (const { topic, path, values, change } of leversOf(resource, cloud, group)) {
    const [from, to] = values.map(textOf);
    if (holdsUnknown(values[1])) part.effects.push(notKnown(String(path.at(-1)), [name]));
    // A version that is left out is not managed.
    else if (to || topic === 'image') {
      const setting = { ...single(topic, from, to, name), ignore: [spell(path)] };
      part.settings.push(setting);
      if (from !== to)
        part.effects.push({
          ...replacing(cloud, name),
          ...edit(resource, path, values, change(to ?? '')),
          ...(topic === 'launch template version' && { does: `changes launch_template.version from ${from} to ${to}` }),
          ...(topic === 'version' && unlessLowered(from, to)),
          setting,
        });
    }
  }
  const changed = otherRolls(cloud, group).filter((path) => differs(at(before, ...path), at(after, ...path)));
  const unknown = changed.filter((path) => holdsUnknown(at(after, ...path)));
  const known = changed.filter((path) => !unknown.includes(path));
  if (unknown.length > 0) part.effects.push(notKnown(listed(unknown.map(spell)), [name]));
  if (known.length > 0)
    part.effects.push({
      ...replacing(cloud, name),
      does: `changes ${listed(known.map(spell))}`,
      ignore: known.map((path) => spell([...group.path, ...path])),
    });
  return part;
}

/** Once Rancher has a list of groups, it deletes every group of the cloud that the list lacks. */
function firstList(names: string[]): Effect {
  const effect: Effect = {
    code: 'TF_DELETES_POOL',
    isWarning: true,
    does: `gives an imported cluster its first list of node groups, which holds only ${listed(names)}`,
    outcome: (where) => `Rancher would delete any other node group of ${where}.`,
    pools: [],
    hint: 'List every node group that the cluster has, or none.',
  };
  return {
    ...effect,
    on({ pools }) {
      const missing = pools.map(({ name }) => name).filter((name) => !names.includes(name));
      if (missing.length === 0) return undefined;
      return { ...effect, isWarning: false, pools: missing, outcome: (where) => `Rancher would delete ${where}.` };
    },
  };
}

function partsOf(resource: Resource, cloud: Cloud | undefined): Part[] {
  const { action, before, after } = resource;
  const only = (...effects: Effect[]): Part[] => [{ effects, settings: [] }];
  const [old = [], next = []] = [before, after].map((values) => (cloud ? namesIn(at(values, ...groupsOf(cloud))) : []));
  const isImported = (values: unknown): boolean => !!cloud && at(values, ...configOf(cloud), 'imported') === true;
  if (action === 'delete' || action === 'replace') {
    const outcome = (where: string): string =>
      `Rancher and Drover would lose ${where}. Being imported, it keeps its nodes.`;
    return only({ ...deletion(resource, old), ...(isImported(before) && { outcome }) });
  }
  // For an imported AKS or GKE cluster the provider sends neither pools nor a version.
  if (!cloud || (cloud !== 'eks' && isImported(after))) return [];
  if (isImported(after) && old.length === 0 && next.length > 0) return only(firstList(next));
  if (action === 'create') return [];
  const { kept, effects } = comparePools(resource, groupsOf(cloud));
  const path = [...configOf(cloud), 'kubernetes_version'];
  const version = { ...single('version', at(before, ...path), at(after, ...path)), ignore: [spell(path)] };
  return [
    { effects, settings: version.after[''] ? [version] : [] },
    ...kept.map((group) => reviewGroup(resource, cloud, group)),
  ];
}

/** Reviews `rancher2_cluster`, which holds EKS, AKS and GKE clusters. */
export const reviewHosted = (resources: Resource[]): Review[] =>
  resources
    .filter(({ type, action }) => type === 'rancher2_cluster' && action !== 'none')
    .flatMap((resource) => {
      const { address, before, after } = resource;
      const cloud = CLOUDS.find((one) => at(before ?? after, ...configOf(one)));
      const name = textOf(at(before ?? after, 'name')) ?? '(name not known yet)';
      const cluster = { name, id: textOf(at(before, 'id')), providers: cloud ? [cloud] : [] };
      return [{ effects: [], settings: [] }, ...partsOf(resource, cloud)].map((part) => ({
        address,
        cluster,
        ...part,
      }));
    });
