import { z } from 'zod';
import { conditions, named } from '../../../kubernetes/objects.js';
import { anyObject, flag, number, text, textMap, verbatim, wire, wireWithNulls } from '../../../platform/wire.js';

export type Cloud = 'eks' | 'aks' | 'gke';

const entrySchema = wireWithNulls({
  nodegroupName: text,
  name: text,
  version: text,
  orchestratorVersion: text,
  imageId: text,
  launchTemplate: wireWithNulls({ id: text, name: text, version: number }),
  resourceTags: verbatim(textMap),
  userData: text,
  desiredSize: number,
  minSize: number,
  maxSize: number,
  mode: text,
  count: number,
  minCount: number,
  enableAutoScaling: flag,
  autoscaling: wireWithNulls({ enabled: flag }),
  management: wireWithNulls({ autoUpgrade: flag }),
  config: anyObject,
});

/** An EKS node group, or an AKS or GKE node pool. It is always copied whole, with the keys that are not named here. */
export type Entry = z.infer<typeof entrySchema> & Record<string, unknown>;

const entries: z.ZodType<Entry[]> = z.array(entrySchema);

const configSchema = wireWithNulls({
  imported: flag,
  kubernetesVersion: text,
  nodeGroups: entries,
  nodePools: entries,
  azureCredentialSecret: text,
  resourceLocation: text,
  googleCredentialSecret: text,
  projectID: text,
  region: text,
  zone: text,
  locations: z.array(text),
  autopilotConfig: wireWithNulls({ enabled: flag }),
});

/** Rancher leaves a field alone if it is absent or null. It enforces any other value, even an empty one. */
export type HostedConfig = z.infer<typeof configSchema> & Record<string, unknown>;

const configs = { eksConfig: configSchema, aksConfig: configSchema, gkeConfig: configSchema };
const cloudStatus = wire({ upstreamSpec: configSchema });

/** A `management.cattle.io/v3` Cluster. */
export const hostedSchema = wire(
  {
    spec: wire({ ...configs, displayName: text }),
    status: wire({
      eksStatus: cloudStatus,
      aksStatus: cloudStatus,
      gkeStatus: cloudStatus,
      appliedSpec: wire(configs),
      conditions,
      nodeCount: number,
    }),
  },
  named,
);
export type HostedObject = z.infer<typeof hostedSchema>;

export const REFRESH_STAMP = 'clusters.management.cattle.io/ke-last-refresh';

interface CloudDetails {
  title: string;
  list: 'nodeGroups' | 'nodePools';
  name: 'nodegroupName' | 'name';
  version: 'version' | 'orchestratorVersion';
  /** The size that the operator enforces, if null there makes it leave the size alone. */
  size?: 'desiredSize' | 'initialNodeCount';
  groupLabel: string;
  /** How many minors a group may be behind the control plane. */
  skew: number;
  drain: string;
}

export const CLOUDS: Record<Cloud, CloudDetails> = {
  eks: {
    title: 'EKS',
    list: 'nodeGroups',
    name: 'nodegroupName',
    version: 'version',
    size: 'desiredSize',
    groupLabel: 'eks.amazonaws.com/nodegroup',
    skew: 3,
    drain: 'It fails the roll when a PodDisruptionBudget blocks a drain for 15 minutes.',
  },
  aks: {
    title: 'AKS',
    list: 'nodePools',
    name: 'name',
    version: 'orchestratorVersion',
    groupLabel: 'kubernetes.azure.com/agentpool',
    skew: 2,
    drain: 'By default it fails the roll when a PodDisruptionBudget blocks a drain for 30 minutes.',
  },
  gke: {
    title: 'GKE',
    list: 'nodePools',
    name: 'name',
    version: 'version',
    size: 'initialNodeCount',
    groupLabel: 'cloud.google.com/gke-nodepool',
    skew: 2,
    drain: 'It honours a PodDisruptionBudget for one hour, and then evicts the pods anyway.',
  },
};
