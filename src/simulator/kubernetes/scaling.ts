// Serves what a client needs in order to scale a Deployment safely.
import { parseJson } from '../../platform/json.js';
import { namespaceOf, type SimKubernetes, type Workload } from './cluster.js';
import { mergePatch } from './merge-patch.js';

/** Gives false if the patch names another version than the Deployment has. */
export function patchDeployment(kube: SimKubernetes, workload: Workload, body: string, isDryRun: boolean): boolean {
  const { labels = {}, replicas = 0, version = 0 } = workload;
  const { metadata, spec } = mergePatch(
    { metadata: { labels, resourceVersion: String(version) }, spec: { replicas } },
    parseJson(body) ?? {},
  );
  if (metadata.resourceVersion !== String(version)) return false;
  if (isDryRun) return true;
  const { record, timeline } = kube.world;
  record.writes.push({ at: timeline.now, cluster: kube.name, call: 'patchDeployment', target: workload.name });
  workload.labels = metadata.labels;
  kube.scale(workload, spec.replicas);
  return true;
}

export const autoscalerObjects = (kube: SimKubernetes, namespace: string): object[] =>
  kube.workloads
    .filter((workload) => workload.autoscaled && namespaceOf(workload) === namespace)
    .map(({ name, owner = 'Deployment' }) => ({
      metadata: { name, namespace },
      spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: owner, name } },
    }));

/** Every simulated volume is a disk, which one node mounts at a time. */
export function claimObject(kube: SimKubernetes, namespace: string, name: string): object | undefined {
  const exists = kube.volumes.some((volume) => volume.namespace === namespace && volume.claim === name);
  return exists ? { metadata: { name, namespace }, spec: { accessModes: ['ReadWriteOnce'] } } : undefined;
}
