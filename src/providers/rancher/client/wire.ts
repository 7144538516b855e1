// The fields of Rancher's and Cluster API's objects that Drover reads. False and empty values may be absent or null.
import { z } from 'zod';
import {
  type Condition,
  conditions,
  labelSelectorSchema,
  type Metadata,
  named,
  taintSchema,
} from '../../../kubernetes/objects.js';
import {
  anyObject,
  count,
  flag,
  number,
  text,
  textMap,
  verbatim,
  wire,
  wireWithNulls,
} from '../../../platform/wire.js';

export const PAUSED = 'cluster.x-k8s.io/paused';
/** The value of the annotations that park a pool and hold its Machines. */
export const OURS = 'drover';
export const PRE_DRAIN_HOOK = 'pre-drain.delete.hook.machine.cluster.x-k8s.io/drover';
export const CLUSTER_LABEL = 'cluster.x-k8s.io/cluster-name';
export const POOL_LABEL = 'rke.cattle.io/rke-machine-pool-name';
export const DEPLOYMENT_LABEL = 'cluster.x-k8s.io/deployment-name';
export const SET_LABEL = 'cluster.x-k8s.io/set-name';
export const CONFIG_API = 'rke-machine-config.cattle.io/v1';

const limit = z.union([number, text]);
const rollingUpdate = wire({ maxSurge: limit, maxUnavailable: limit });
export type RollingUpdate = z.infer<typeof rollingUpdate>;

const poolSchema = wire(
  {
    quantity: count,
    etcdRole: flag,
    controlPlaneRole: flag,
    workerRole: flag,
    paused: flag,
    machineOS: text,
    machineConfigRef: wire({ apiVersion: text, kind: text, name: text }),
    autoscalingMinSize: number,
    autoscalingMaxSize: number,
  },
  {
    name: text,
    rollingUpdate: verbatim(rollingUpdate).nullish(),
    labels: verbatim(textMap).nullish(),
    taints: verbatim(z.array(taintSchema)).nullish(),
    machineDeploymentAnnotations: verbatim(textMap).nullish(),
  },
);
export type WirePool = z.infer<typeof poolSchema>;

const hooks = z.array(wireWithNulls({ annotation: text }));
const drainOptions = wireWithNulls({ enabled: flag, preDrainHooks: hooks, postDrainHooks: hooks });
export type DrainOptions = z.infer<typeof drainOptions>;

const selectorConfig = wireWithNulls({ machineLabelSelector: verbatim(labelSelectorSchema), config: anyObject });
export type SelectorConfig = z.infer<typeof selectorConfig>;

const operation = wireWithNulls({ generation: number, name: text });

/** What a Cluster's `rkeConfig` shares with the RKEControlPlane's spec. */
const rkeSettings = {
  machineGlobalConfig: anyObject,
  machineSelectorConfig: z.array(selectorConfig),
  machineSelectorFiles: z.array(z.unknown()),
  upgradeStrategy: wireWithNulls({
    controlPlaneConcurrency: text,
    workerConcurrency: text,
    controlPlaneDrainOptions: drainOptions,
    workerDrainOptions: drainOptions,
  }),
  etcdSnapshotCreate: operation,
  etcdSnapshotRestore: operation,
  rotateCertificates: operation,
  rotateEncryptionKeys: operation,
};
export type RkeSettings = z.infer<ReturnType<typeof wireWithNulls<typeof rkeSettings>>>;

export const clusterSchema = wire(
  { status: wire({ clusterName: text, ready: flag, observedGeneration: number, conditions }) },
  {
    ...named,
    spec: wire({
      kubernetesVersion: text,
      defaultPodSecurityAdmissionConfigurationTemplateName: text,
      rkeConfig: wireWithNulls({ ...rkeSettings, machinePools: z.array(poolSchema) }),
    }),
  },
);
export type WireCluster = z.infer<typeof clusterSchema>;

const controlPlaneSpec = wireWithNulls({ ...rkeSettings, kubernetesVersion: text });

export const controlPlaneSchema = wire(
  {
    status: wire({
      observedGeneration: number,
      conditions,
      appliedSpec: controlPlaneSpec,
      etcdSnapshotCreate: operation,
      etcdSnapshotCreatePhase: text,
      etcdSnapshotRestore: operation,
      etcdSnapshotRestorePhase: text,
      rotateEncryptionKeys: operation,
      rotateEncryptionKeysPhase: text,
      certificateRotationGeneration: number,
    }),
  },
  { ...named, spec: controlPlaneSpec },
);
export type WireControlPlane = z.infer<typeof controlPlaneSchema>;

const infrastructureRef = wire({ kind: text, name: text });
const template = wire({ metadata: wire({ labels: textMap, annotations: textMap }), spec: wire({ infrastructureRef }) });

export const deploymentSchema = wire(
  { status: wire({ observedGeneration: number, conditions, v1beta2: wire({ conditions }) }) },
  {
    ...named,
    spec: wire({
      replicas: count,
      paused: flag,
      template,
      /** v1beta2. */
      rollout: wire({ strategy: wire({ rollingUpdate }) }),
      /** v1beta1. */
      strategy: wire({ rollingUpdate }),
    }),
  },
);
export type WireDeployment = z.infer<typeof deploymentSchema>;

export const setSchema = wire(
  { status: wire({ replicas: count }) },
  { ...named, spec: wire({ replicas: count, template }) },
);
export type WireSet = z.infer<typeof setSchema>;

export const machineSchema = wire(
  {
    status: wire({ phase: text, nodeRef: wire({ name: text }), nodeInfo: wire({ kubeletVersion: text }), conditions }),
  },
  { ...named, spec: wire({ bootstrap: wire({ configRef: wire({ name: text }) }), infrastructureRef }) },
);
export type WireMachine = z.infer<typeof machineSchema>;

export const conditionOf = (conditions: Condition[] | undefined, type: string): Condition | undefined =>
  conditions?.find((condition) => condition.type === type);

export const annotationOf = ({ metadata }: { metadata: Metadata }, key: string): string | undefined =>
  metadata.annotations?.[key];
