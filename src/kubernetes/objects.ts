// These schemas list only the fields of Kubernetes objects that Drover reads.
import { z } from 'zod';
import { anyObject, flag, number, text, textMap, wire, wireOnly } from '../platform/wire.js';

const metadataFields = {
  namespace: text,
  uid: text,
  resourceVersion: text,
  generation: number,
  creationTimestamp: text,
  deletionTimestamp: text,
  labels: textMap,
  annotations: textMap,
  deletionGracePeriodSeconds: number,
  finalizers: z.array(text),
  ownerReferences: z.array(wire({ apiVersion: text, controller: flag }, { kind: text, name: text })),
};
const metadataSchema = wire(metadataFields, { name: text.min(1) });
export type Metadata = z.infer<typeof metadataSchema>;

/** The `exact` part of the schema of any object with a name. */
export const named = { metadata: metadataSchema };

const conditionSchema = wire(
  { reason: text, message: text, lastTransitionTime: text, lastUpdateTime: text },
  { type: text, status: text.nullish().transform((status) => status ?? 'Unknown') },
);
export type Condition = z.infer<typeof conditionSchema>;
export const conditions = z.array(conditionSchema);

export const taintSchema = wire({ value: text }, { key: text, effect: text });
export type Taint = z.infer<typeof taintSchema>;

export const nodeSchema = wire(
  {
    spec: wire({ unschedulable: flag, providerID: text, podCIDR: text, taints: z.array(taintSchema) }),
    status: wire({
      conditions,
      allocatable: textMap,
      nodeInfo: wire({ kubeletVersion: text, bootID: text, osImage: text, operatingSystem: text }),
    }),
  },
  named,
);
export type KubeNode = z.infer<typeof nodeSchema>;

const requirements = z.array(wire({ values: z.array(text) }, { key: text, operator: text }));
const nodeSelectorTerms = z.array(wire({ matchExpressions: requirements, matchFields: requirements }));
const containerStatuses = z.array(wireOnly({ state: wireOnly({ waiting: wire({ reason: text, message: text }) }) }));
const containerFields = { image: text, resources: wire({ requests: textMap }) };

const podSpecFields = {
  nodeName: text,
  restartPolicy: text,
  affinity: wire({
    nodeAffinity: wire({ requiredDuringSchedulingIgnoredDuringExecution: wire({ nodeSelectorTerms }) }),
  }),
  nodeSelector: textMap,
  tolerations: z.array(wire({ key: text, operator: text, value: text, effect: text })),
};
const volumeFields = {
  emptyDir: anyObject,
  ephemeral: anyObject,
  persistentVolumeClaim: wire({}, { claimName: text }),
};

/** A workload's template is kept whole, since any change in it is a new revision. */
export const podSpecSchema = wire({
  ...podSpecFields,
  volumes: z.array(wire(volumeFields, { name: text })),
  containers: z.array(wire(containerFields)),
});

const managedFields = z.array(wireOnly({ fieldsV1: wireOnly({ 'f:spec': wireOnly({ 'f:nodeName': anyObject }) }) }));

/** A plan holds all the pods of a cluster at once, so a pod keeps only what is named here. */
export const podSchema = wireOnly(
  {
    spec: wireOnly({
      ...podSpecFields,
      volumes: z.array(wireOnly(volumeFields, { name: text })),
      containers: z.array(wireOnly(containerFields)),
    }),
    status: wireOnly({ phase: text, conditions, initContainerStatuses: containerStatuses, containerStatuses }),
  },
  { metadata: wireOnly({ ...metadataFields, managedFields }, { name: text.min(1) }) },
);
export type Pod = z.infer<typeof podSchema>;

export const labelSelectorSchema = wire({ matchLabels: textMap, matchExpressions: requirements });
export type LabelSelector = z.infer<typeof labelSelectorSchema>;

export const budgetSchema = wire(
  {
    spec: wire({ selector: labelSelectorSchema }),
    status: wire({ disruptionsAllowed: number, expectedPods: number, currentHealthy: number }),
  },
  named,
);
export type DisruptionBudget = z.infer<typeof budgetSchema>;

export const volumeSchema = wire(
  {
    spec: wire({
      local: anyObject,
      hostPath: anyObject,
      claimRef: wire({ namespace: text, name: text }),
      persistentVolumeReclaimPolicy: text,
      nodeAffinity: wire({ required: wire({ nodeSelectorTerms }) }),
    }),
    status: wire({ phase: text }),
  },
  named,
);
export type PersistentVolume = z.infer<typeof volumeSchema>;

export const isReady = ({ status }: KubeNode | Pod): boolean =>
  status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;

export const qualifiedName = ({ metadata }: { metadata: Metadata }): string => `${metadata.namespace}/${metadata.name}`;

export function selects(
  { matchLabels, matchExpressions }: LabelSelector,
  labels: Record<string, string> = {},
): boolean {
  const holds = ({ key, operator, values }: NonNullable<LabelSelector['matchExpressions']>[number]): boolean => {
    const present = Object.hasOwn(labels, key);
    const listed = present && (values?.includes(labels[key] ?? '') ?? false);
    return { In: listed, NotIn: !listed, Exists: present, DoesNotExist: !present }[operator] ?? false;
  };
  return (
    Object.entries(matchLabels ?? {}).every(([key, value]) => labels[key] === value) &&
    (matchExpressions ?? []).every(holds)
  );
}
