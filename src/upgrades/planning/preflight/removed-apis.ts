import { listSome } from '../../../contract/nearest.js';
import { partOf } from '../../../contract/parts.js';
import { type Finding, warning } from '../../../contract/problem.js';
import type { KubernetesClient } from '../../../kubernetes/client.js';
import type { Proposal } from '../rules.js';
import { skipped } from './skipped.js';

const SAMPLE = /^apiserver_requested_deprecated_apis\{(.*)\} +(\S+)/gm;
/** OpenShift 4.21 is built on Kubernetes 1.34. */
const OPENSHIFT_OFFSET = 13;

function kubernetesMinor(version: string): number {
  const [, major, minor] = /^v?(\d+)\.(\d+)/.exec(version) ?? [];
  return Number(minor) + (major === '4' ? OPENSHIFT_OFFSET : 0);
}

function removedBy(metrics: string, minor: number): string[] {
  const apis = [...metrics.matchAll(SAMPLE)].flatMap(([, labels = '', value]) => {
    const label = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(labels)?.[1] ?? '';
    const release = label('removed_release');
    const api = [label('group'), label('version')].filter(Boolean).join('/');
    return Number(value) > 0 && kubernetesMinor(release) <= minor
      ? `${api} ${label('resource')} (gone in ${release})`
      : [];
  });
  return [...new Set(apis)];
}

/** A warning, since the metric remembers a request until its API server restarts, also once the client is mended. */
export async function reviewRemovedApis(
  kubernetes: KubernetesClient,
  { intent, observation }: Proposal,
): Promise<Finding[]> {
  const change = partOf(intent.change, 'kubernetes-version');
  if (!change) return [];
  const minor = kubernetesMinor(change.version);
  if (minor <= kubernetesMinor(observation.view.version)) return [];
  try {
    const apis = removedBy(await kubernetes.text('/metrics', { accept: 'text/plain' }), minor);
    const message = `Something still calls APIs that Kubernetes 1.${minor} does not serve: ${listSome(apis, 10)}.`;
    const hint = 'Update those clients first. The audit log names them, under the annotation k8s.io/removed-release.';
    return apis.length > 0 ? [warning('REMOVED_API_IN_USE', message, hint)] : [];
  } catch (error) {
    return skipped('The use of removed APIs', error);
  }
}
