import { canonicalJson } from '../../../platform/json.js';
import { FIRST_AMI, type GroupSpec, type HostedSpec, type Provider } from './spec.js';

/** An entry is a group as Rancher's config and `upstreamSpec` hold it. */
export interface Entry {
  [field: string]: unknown;
  nodegroupName?: string;
  name?: string;
  version?: string | null;
  orchestratorVersion?: string | null;
  imageId?: string | null;
  userData?: string | null;
  launchTemplate?: { id: string; name: string; version?: number | null } | null;
  desiredSize?: number | null;
  count?: number;
  initialNodeCount?: number;
  enableAutoScaling?: boolean;
  mode?: string;
}

export interface Config {
  [field: string]: unknown;
  imported?: boolean;
  autopilotConfig?: { enabled?: boolean } | null;
  kubernetesVersion?: string | null;
  nodeGroups?: Entry[] | null;
  nodePools?: Entry[] | null;
}

export const KEYS = {
  eks: { list: 'nodeGroups', version: 'version', size: 'desiredSize', label: 'eks.amazonaws.com/nodegroup' },
  aks: { list: 'nodePools', version: 'orchestratorVersion', size: 'count', label: 'kubernetes.azure.com/agentpool' },
  gke: { list: 'nodePools', version: 'version', size: 'initialNodeCount', label: 'cloud.google.com/gke-nodepool' },
} as const;

export const nameOf = (entry: Entry): string => entry.nodegroupName ?? entry.name ?? '';

/** Go reads an absent key and a null one alike. */
export function same(a: unknown, b: unknown): boolean {
  const decoded = (value: unknown): unknown =>
    JSON.parse(JSON.stringify([value]), (_key, item: unknown) => item ?? undefined);
  return canonicalJson(decoded(a)) === canonicalJson(decoded(b));
}

const numbersOf = (version: string): number[] => version.match(/\d+/g)?.map(Number) ?? [];
export const minorOf = (version: string): number => numbersOf(version)[1] ?? 0;

export const aliasOf = (version: string): string => numbersOf(version).slice(0, 2).join('.');

export function isNewer(a: string, b: string): boolean {
  const others = numbersOf(b);
  return (
    (numbersOf(a)
      .map((number, index) => number - (others[index] ?? 0))
      .find(Boolean) ?? 0) > 0
  );
}

const USER_DATA = [
  'MIME-Version: 1.0',
  'Content-Type: multipart/mixed; boundary="part"',
  '',
  '--part',
  'JOIN_SECRET=simulated-join-secret /etc/eks/bootstrap.sh',
  '--part--',
].join('\n');

function eksEntry(
  { name, size = 2, kind = 'stock-ami', image, autoscaled, templateVersion }: GroupSpec,
  version: string,
): Entry {
  const ranchers = kind === 'stock-ami' || kind === 'custom-ami';
  const own = kind === 'user-template';
  return {
    nodegroupName: name,
    version,
    desiredSize: size,
    minSize: autoscaled ? 0 : size,
    maxSize: autoscaled ? size + 5 : size,
    imageId: ranchers ? (kind === 'custom-ami' ? (image ?? FIRST_AMI) : '') : null,
    launchTemplate: own
      ? { id: `lt-0${Buffer.from(name).toString('hex').slice(0, 16)}`, name, version: templateVersion ?? 1 }
      : null,
    userData: kind === 'custom-ami' ? USER_DATA : null,
    instanceType: own ? '' : 'm6i.large',
    diskSize: own ? null : 20,
    ec2SshKey: null,
    resourceTags: ranchers ? { team: 'platform' } : null,
    labels: {},
    tags: { owner: 'platform' },
    subnets: ['subnet-0a', 'subnet-0b'],
    gpu: false,
    requestSpotInstances: false,
    spotInstanceTypes: null,
  };
}

export function entryOf(provider: Provider, spec: GroupSpec, version: string, first: boolean): Entry {
  const { name, size = 2, autoscaled, fields } = spec;
  if (provider === 'eks') return { ...eksEntry(spec, version), ...fields };
  if (provider === 'aks') {
    const scaling = autoscaled && { enableAutoScaling: true, minCount: first ? 1 : 0, maxCount: size + 5 };
    const machine = { vmSize: 'Standard_D4s_v5', osType: 'Linux', maxSurge: '1' };
    return {
      name,
      mode: first ? 'System' : 'User',
      count: size,
      orchestratorVersion: version,
      ...machine,
      ...scaling,
      ...fields,
    };
  }
  return {
    name,
    version,
    initialNodeCount: size,
    autoscaling: autoscaled ? { enabled: true, minNodeCount: 1, maxNodeCount: size + 5 } : {},
    management: { autoRepair: true },
    config: { imageType: 'COS_CONTAINERD', machineType: 'n2-standard-4' },
    ...fields,
  };
}

export function identityOf({ provider, name, imported = false }: HostedSpec): Config {
  const credential = 'cattle-global-data:cc-sim';
  return {
    eks: { imported, displayName: name, region: 'eu-west-1', amazonCredentialSecret: credential },
    aks: {
      imported,
      clusterName: name,
      resourceGroup: name,
      resourceLocation: 'westeurope',
      azureCredentialSecret: credential,
    },
    gke: {
      imported,
      clusterName: name,
      projectID: 'simulated',
      region: '',
      zone: 'europe-west1-b',
      googleCredentialSecret: credential,
    },
  }[provider];
}

/** A careless write can clear these settings of the cluster in the cloud. */
export const settingsOf = (provider: Provider): Config =>
  ({
    eks: { tags: { owner: 'platform' }, loggingTypes: ['audit'], publicAccessSources: ['192.0.2.0/24'] },
    aks: {
      tags: { owner: 'platform' },
      authorizedIpRanges: ['192.0.2.0/24'],
      networkPlugin: 'azure',
      outboundType: 'loadBalancer',
    },
    gke: { labels: { owner: 'platform' }, locations: ['europe-west1-b'] },
  })[provider];
