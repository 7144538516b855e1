import { Refusal, type SimCloud } from './cloud.js';
import type { SimGroup } from './group.js';
import { type Config, type Entry, isNewer, KEYS, nameOf, same } from './shapes.js';

/** Makes one call of the operator to the cloud, which may throw a `Refusal`. */
export type Call = () => void;

/** On Rancher's template a null in any of these counts as empty. */
const TEMPLATE_FIELDS = ['imageId', 'userData', 'resourceTags', 'ec2SshKey', 'diskSize', 'instanceType'];
const SCALING_FIELDS = ['minSize', 'maxSize', 'minCount', 'maxCount', 'autoscaling'];
const LABEL_FIELDS = ['labels', 'tags', 'nodeLabels', 'nodeTaints'];

const isEmpty = (value: unknown): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

const refuse =
  (message: string): Call =>
  () => {
    throw new Refusal(message);
  };

/** The AKS operator sends these values for settings that are null. */
const AKS_DEFAULTS = { tags: {}, authorizedIpRanges: [], networkPlugin: 'kubenet', outboundType: 'loadBalancer' };
const AKS_NETWORKS: Record<string, unknown[]> = {
  networkPolicy: ['azure', 'calico'],
  networkPlugin: ['azure', 'kubenet'],
};

/** The AKS operator sends a whole cluster, built from the cloud if it was imported and from the config if not. */
function updateAksCluster(config: Config, version: string, cloud: SimCloud): void {
  const source = config.imported ? cloud.settings : config;
  for (const [key, known] of Object.entries(AKS_NETWORKS)) {
    const value = source[key];
    if (typeof value === 'string' && !known.includes(value))
      throw new Refusal(`failed to update cluster: ${key} '${value}' is not supported`);
  }
  cloud.upgradeControlPlane(version, 'operator');
  for (const [key, fallback] of Object.entries(AKS_DEFAULTS)) {
    if (source[key] != null || same(cloud.settings[key], fallback)) continue;
    cloud.settings[key] = structuredClone(fallback);
    cloud.harm(isEmpty(fallback) ? `${key} was cleared` : `${key} became ${JSON.stringify(fallback)}`);
  }
}

function controlPlaneCalls(config: Config, cloud: SimCloud): Call[] {
  const { kubernetesVersion: wanted } = config;
  if (!wanted || wanted === (cloud.alias ?? cloud.version)) return [];
  if (cloud.provider === 'eks' && isNewer(cloud.version, wanted)) return [];
  if (cloud.provider === 'aks') return [() => updateAksCluster(config, wanted, cloud)];
  return [() => cloud.upgradeControlPlane(wanted, 'operator')];
}

function settingCalls(config: Config, cloud: SimCloud): Call[] {
  return Object.entries(cloud.settings).flatMap(([key, actual]) => {
    let wanted = config[key];
    if (key === 'locations' && isEmpty(wanted)) wanted = [cloud.zone];
    if (key === 'publicAccessSources' && wanted != null && isEmpty(wanted)) wanted = ['0.0.0.0/0'];
    if (wanted == null || same(wanted, actual)) return [];
    return () => {
      cloud.settings[key] = structuredClone(wanted);
      cloud.harm(`${key} became ${JSON.stringify(wanted)}`);
    };
  });
}

function membershipCalls(list: Entry[], cloud: SimCloud): Call[] {
  const keys = KEYS[cloud.provider];
  const creations = list
    .filter((entry) => !cloud.groups.has(nameOf(entry)))
    .map((entry) => () => {
      if (cloud.provider === 'gke' && entry.initialNodeCount == null)
        throw new Refusal(`field [initialNodeCount] cannot be nil for nodepool [${nameOf(entry)}]`);
      const kind = entry.launchTemplate ? 'user-template' : entry.imageId ? 'custom-ami' : 'stock-ami';
      const [size, version] = [entry[keys.size] ?? 0, entry[keys.version] ?? cloud.version];
      cloud.create({ name: nameOf(entry), kind, size, fields: { ...entry, [keys.version]: version } });
      cloud.harm(`node group ${nameOf(entry)} was created from the list`);
    });
  const deletions = [...cloud.groups.values()]
    .filter(({ name }) => !list.some((entry) => nameOf(entry) === name))
    .map(({ name, entry }) => () => {
      if (entry.mode === 'System' && !list.some(({ mode }) => mode === 'System'))
        throw new Refusal(`cannot remove node pool [${name}] with mode System`);
      cloud.delete(name);
      cloud.harm(`node group ${name} was deleted`);
    });
  return [...creations, ...deletions];
}

/** These changes roll no node. */
function inPlaceCalls(wanted: Entry, group: SimGroup, cloud: SimCloud): Call[] {
  const { name, entry } = group;
  const aks = cloud.provider === 'aks';
  const size = aks ? (wanted.enableAutoScaling ? null : (wanted.count ?? 0)) : wanted[KEYS[cloud.provider].size];
  const calls = [...SCALING_FIELDS, ...LABEL_FIELDS]
    .filter((field) => wanted[field] != null && !same(wanted[field], entry[field]))
    .map((field) => () => {
      entry[field] = structuredClone(wanted[field]);
      cloud.harm(`${field} of node group ${name} became ${JSON.stringify(wanted[field])}`);
    });
  if (aks && !!wanted.enableAutoScaling !== !!entry.enableAutoScaling) {
    calls.push(() => {
      entry.enableAutoScaling = wanted.enableAutoScaling;
      cloud.harm(`the autoscaler of node group ${name} was switched ${wanted.enableAutoScaling ? 'on' : 'off'}`);
    });
  }
  if (size != null && size !== group.size) {
    calls.push(() => {
      cloud.harm(`node group ${name} was resized from ${group.size} to ${size}`);
      group.resize(size);
    });
  }
  return calls;
}

function ranchersTemplateRoll(wanted: Entry, group: SimGroup, cloud: SimCloud): Call[] {
  const { name, entry } = group;
  const differing = TEMPLATE_FIELDS.filter(
    (field) => !(isEmpty(wanted[field]) && isEmpty(entry[field])) && !same(wanted[field], entry[field]),
  );
  const version = wanted.version === '' ? cloud.version : wanted.version;
  const fields: Entry = Object.fromEntries(differing.map((field) => [field, wanted[field] ?? null]));
  if (version && version !== entry.version) fields.version = version;
  if (Object.keys(fields).length === 0) return [];
  if (fields.version && wanted.imageId) return [refuse('you cannot specify the Kubernetes version with a custom AMI')];
  if (differing.includes('imageId') && (!wanted.imageId || !entry.imageId))
    return [refuse(`node group ${name} cannot move between a stock and a custom AMI`)];
  if (differing.length > 0 && wanted.userData && !wanted.userData.includes('Content-Type: multipart/mixed'))
    return [refuse(`userdata for nodegroup [${name}] is not of mime type multipart/mixed`)];
  const roll = (): void => {
    cloud.roll(name, fields, 'operator');
    const lost = differing.filter((field) => isEmpty(wanted[field]));
    if (lost.length > 0) cloud.harm(`node group ${name} was rebuilt without its ${lost.join(' and ')}`);
  };
  return [roll];
}

function rollCalls(wanted: Entry, group: SimGroup, cloud: SimCloud): Call[] {
  const { name, entry, kind } = group;
  if (kind === 'no-template') return [];
  if (kind === 'stock-ami' || kind === 'custom-ami') return ranchersTemplateRoll(wanted, group, cloud);
  const { launchTemplate } = wanted;
  if (kind === 'user-template') {
    const differs = launchTemplate && launchTemplate.version !== entry.launchTemplate?.version;
    return differs ? [() => cloud.roll(name, { launchTemplate }, 'operator')] : [];
  }
  const key = KEYS[cloud.provider].version;
  return wanted[key] && wanted[key] !== (group.alias ?? group.version)
    ? [() => cloud.roll(name, { [key]: wanted[key] }, 'operator')]
    : [];
}

/**
 * Lists the calls of the operator's next reconcile of an idle cloud. There are none if the cloud matches the config.
 */
export function nextCalls(config: Config, cloud: SimCloud): Call[] {
  const { provider } = cloud;
  const list = config.autopilotConfig?.enabled ? null : config[KEYS[provider].list];
  const crashes = ({ config, launchTemplate }: Entry): boolean =>
    provider === 'gke' ? config == null : !!launchTemplate && launchTemplate.version == null;
  if (list?.some(crashes)) return [refuse('runtime error: invalid memory address or nil pointer dereference')];
  const ofGroups = (callsOf: typeof rollCalls): Call[] =>
    (list ?? []).flatMap((entry) => {
      const group = cloud.groups.get(nameOf(entry));
      return group ? callsOf(entry, group, cloud) : [];
    });
  const rolls = ofGroups(rollCalls);
  const stages = [
    controlPlaneCalls(config, cloud),
    settingCalls(config, cloud),
    list ? membershipCalls(list, cloud) : [],
    // Only the AKS operator stops after one group. The others ask for every roll in one reconcile.
    provider === 'aks' ? rolls.slice(0, 1) : rolls,
    ofGroups(inPlaceCalls),
  ];
  return stages.find((calls) => calls.length > 0) ?? [];
}
