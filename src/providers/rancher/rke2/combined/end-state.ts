// These give a snapshot as one part of a change will leave it, so that another part is judged on that.
import { KUBELET_ARG, type Labels, type Lists } from '../in-place/kubelet/lists.js';
import type { Machine, Rke2Snapshot } from '../snapshot.js';

const withSpec = <Snapshot extends Rke2Snapshot>(
  snapshot: Snapshot,
  fields: Partial<Rke2Snapshot['cluster']['spec']>,
): Snapshot => ({ ...snapshot, cluster: { ...snapshot.cluster, spec: { ...snapshot.cluster.spec, ...fields } } });

export const withVersion = <Snapshot extends Rke2Snapshot>(snapshot: Snapshot, kubernetesVersion: string): Snapshot =>
  withSpec(snapshot, { kubernetesVersion });

export function withLists<Snapshot extends Rke2Snapshot>(snapshot: Snapshot, { global, entries }: Lists): Snapshot {
  const { rkeConfig } = snapshot.cluster.spec;
  const machineGlobalConfig = { ...rkeConfig?.machineGlobalConfig, [KUBELET_ARG]: global };
  return withSpec(snapshot, { rkeConfig: { ...rkeConfig, machineGlobalConfig, machineSelectorConfig: entries } });
}

export const withLabels = <Snapshot extends Rke2Snapshot>(
  snapshot: Snapshot,
  labelsOf: (machine: Machine) => Labels,
): Snapshot => ({
  ...snapshot,
  machines: snapshot.machines.map((machine) => ({
    ...machine,
    object: { ...machine.object, metadata: { ...machine.object.metadata, labels: labelsOf(machine) } },
  })),
});
