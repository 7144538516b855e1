import type { Pool } from '../../../contract/cluster.js';
import { isReady, type KubeNode } from '../../../kubernetes/objects.js';
import { compareVersions, minorsOf } from '../../kit/versions.js';
import type { ClusterView, NodeView } from '../../port/index.js';
import { obeys } from './findings.js';
import { type Group, groupsOf, imageOf, kubeletVersionOf } from './groups.js';
import { changesOf } from './plan.js';
import { controlPlaneVersion, groupOfNode, type HostedSnapshot, unsettled } from './snapshot.js';
import type { Cloud } from './wire.js';

const TARGETS = [
  ['version', 'version'],
  ['image', 'imageId'],
  ['launchTemplateVersion', 'launchTemplate.version'],
] as const;

function poolOf(group: Group, snapshot: HostedSnapshot): Pool {
  const { name, kind, version, nodes, size, autoscaled } = group;
  const isAutopilot = snapshot.upstream?.autopilotConfig?.enabled === true;
  // Rancher does not know the AMI of a user's template, and may show one that no node runs.
  const images = [...new Set(nodes.flatMap((node) => imageOf(node) ?? []))];
  return {
    name,
    kind,
    version,
    size: snapshot.nodes ? nodes.length : (size ?? 0),
    image: images.join(', ') || undefined,
    launchTemplateVersion: group.entry.launchTemplate?.version?.toString(),
    autoscaled,
    takes: isAutopilot ? [] : TARGETS.flatMap(([target, field]) => (obeys(group, field) ? target : [])),
  };
}

function nodeOf(cloud: Cloud, kube: KubeNode): NodeView {
  const { name, uid, labels } = kube.metadata;
  const ready = isReady(kube);
  return {
    id: name,
    name,
    pool: groupOfNode(cloud, kube) ?? '',
    zone: labels?.['topology.kubernetes.io/zone'] ?? null,
    health: ready ? 'ready' : 'down',
    detail: ready ? '' : 'not Ready',
    version: kubeletVersionOf(kube),
    image: imageOf(kube),
    incarnation: uid ?? name,
    kube,
  };
}

export function stateOf({ operator, ready }: HostedSnapshot): string {
  if (operator === 'idle') return ready ? 'active' : 'unavailable';
  return operator === 'busy' ? 'updating' : 'error';
}

export function viewOf(snapshot: HostedSnapshot, kubernetesProblem: string | undefined): ClusterView {
  const { cloud, nodes, offered = [] } = snapshot;
  const version = controlPlaneVersion(snapshot);
  const why = unsettled(snapshot);
  return {
    version,
    state: stateOf(snapshot),
    // The state `failed` would let a control-plane step start, but no write is safe until Rancher's error has cleared.
    controlPlane: { state: why ? 'busy' : 'ready', detail: why ?? '' },
    kubernetesProblem,
    availableVersions: offered.filter((one) => compareVersions(one, version) > 0).sort(compareVersions),
    offeredMinors: minorsOf(snapshot.rancherReleases ?? offered),
    changes: changesOf(cloud),
    pools: groupsOf(snapshot).map((group) => poolOf(group, snapshot)),
    nodes: nodes?.map((node) => nodeOf(cloud, node)) ?? [],
    vacancies: [],
  };
}
