import type { DeploymentObject, MachineObject, MachineSpec, SetObject } from '../objects.js';
import type { KubeObject } from '../store.js';

function oldSpec({ bootstrap, infrastructureRef, ...rest }: MachineSpec): object {
  const versioned = ({ apiGroup, ...ref }: MachineSpec['infrastructureRef']): object => ({
    apiVersion: `${apiGroup}/v1`,
    ...ref,
  });
  return {
    ...rest,
    bootstrap: { configRef: versioned(bootstrap.configRef) },
    infrastructureRef: versioned(infrastructureRef),
  };
}

/** Converts a Cluster API object to the form that Rancher 2.13 and earlier show. */
export function asV1beta1(object: KubeObject): object {
  const base = { ...object, apiVersion: 'cluster.x-k8s.io/v1beta1' };
  if (object.kind === 'Machine') return { ...base, spec: oldSpec((object as MachineObject).spec) };
  const { spec } = object as SetObject;
  const template = { ...spec.template, spec: oldSpec(spec.template.spec) };
  if (object.kind === 'MachineSet') return { ...base, spec: { ...spec, template } };
  const { rollout, ...rest } = (object as DeploymentObject).spec;
  const { upToDateReplicas, conditions, ...status } = (object as DeploymentObject).status;
  return {
    ...base,
    spec: { ...rest, template, strategy: rollout.strategy },
    status: { ...status, updatedReplicas: upToDateReplicas, v1beta2: conditions && { conditions } },
  };
}
