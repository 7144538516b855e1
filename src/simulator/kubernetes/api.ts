import { parseJson } from '../../platform/json.js';
import type { HttpAnswer } from '../../platform/transport.js';
import { json, type SimRequest } from '../world.js';
import type { SimKubernetes, SimNode, SimPod, Workload } from './cluster.js';
import { mergePatch } from './merge-patch.js';

export const failure = (code: number, reason: string, message: string): HttpAnswer =>
  json(code, { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason, message, code });

export function pagedList(items: unknown[], query: URLSearchParams): HttpAnswer {
  const start = Number(query.get('continue') ?? 0);
  const end = start + Number(query.get('limit') ?? items.length);
  return json(200, {
    kind: 'List',
    metadata: end < items.length ? { continue: String(end) } : {},
    items: items.slice(start, end),
  });
}

const namespaceOf = ({ namespace }: Workload): string => namespace ?? 'default';

export const nodeObject = ({ metadata, spec, nodeInfo, allocatable, ready }: SimNode): object => ({
  metadata,
  spec,
  status: { nodeInfo, allocatable, conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }] },
});

function podObject({ name, uid, workload, node, ready, deletedAt }: SimPod): object {
  const {
    owner = 'ReplicaSet',
    emptyDir,
    requests = { cpu: '100m', memory: '128Mi' },
    image = workload.name,
  } = workload;
  return {
    metadata: {
      name,
      uid,
      namespace: namespaceOf(workload),
      labels: { app: workload.name },
      annotations: owner === 'static' ? { 'kubernetes.io/config.mirror': uid } : undefined,
      ownerReferences:
        owner === 'none'
          ? undefined
          : [{ kind: owner === 'static' ? 'Node' : owner, name: workload.name, controller: true }],
      deletionTimestamp: deletedAt === undefined ? undefined : new Date(deletedAt).toISOString(),
    },
    spec: {
      nodeName: node,
      containers: [{ name: 'main', image, resources: { requests } }],
      volumes: emptyDir ? [{ name: 'scratch', emptyDir: {} }] : undefined,
    },
    status: { phase: ready ? 'Running' : 'Pending' },
  };
}

const budgetObject = (kube: SimKubernetes, workload: Workload): object => ({
  metadata: { name: workload.name, namespace: namespaceOf(workload) },
  spec: { ...workload.budget, selector: { matchLabels: { app: workload.name } } },
  status: { disruptionsAllowed: kube.disruptionsAllowed(workload), expectedPods: workload.replicas },
});

function patchNode(kube: SimKubernetes, node: SimNode, { headers, body, query }: SimRequest): HttpAnswer {
  const { record, timeline } = kube.world;
  if (!headers['content-type']?.includes('merge-patch+json'))
    return failure(415, 'UnsupportedMediaType', 'send a merge patch');
  const { name, resourceVersion } = node.metadata;
  const { metadata, spec } = mergePatch({ metadata: node.metadata, spec: node.spec }, parseJson(body) ?? {});
  if (metadata.resourceVersion !== resourceVersion)
    return failure(409, 'Conflict', `the object "${name}" has been modified`);
  if (query.has('dryRun')) return json(200, nodeObject({ ...node, metadata, spec }));
  const [was, is] = [node.spec.unschedulable === true, spec.unschedulable === true];
  record.writes.push({
    at: timeline.now,
    cluster: kube.name,
    call: was === is ? 'patchNode' : is ? 'cordon' : 'uncordon',
    target: name,
  });
  if (was && !is && node.cordonedByHand) record.violations.push(`A person's cordon on ${name} was lifted.`);
  kube.change(name, {
    metadata,
    spec,
    ...(was !== is && { cordonedAt: is ? timeline.now : undefined, cordonedByHand: is && node.cordonedByHand }),
  });
  return json(200, nodeObject(node));
}

function evict(kube: SimKubernetes, pod: SimPod, { query }: SimRequest): HttpAnswer {
  if (!kube.mayEvict(pod))
    return failure(429, 'TooManyRequests', "Cannot evict pod as it would violate the pod's disruption budget.");
  if (!query.has('dryRun')) {
    kube.world.record.writes.push({ at: kube.world.timeline.now, cluster: kube.name, call: 'evict', target: pod.name });
    kube.terminate(pod);
  }
  return json(201, { kind: 'Status', apiVersion: 'v1', status: 'Success', code: 201 });
}

function reviewAccess(kube: SimKubernetes, body: string): HttpAnswer {
  const { spec } = (parseJson(body) ?? {}) as { spec?: { resourceAttributes?: Record<string, string | undefined> } };
  const { verb, resource, subresource } = spec?.resourceAttributes ?? {};
  return json(201, {
    spec,
    status: { allowed: !kube.denied.has(`${verb} ${[resource, subresource].filter(Boolean).join('/')}`) },
  });
}

/** The Kubernetes API of one cluster. `path` is what follows the cluster's own prefix. */
export function serveKubernetes(kube: SimKubernetes, path: string, request: SimRequest): HttpAnswer {
  const { method, query, body } = request;
  if (!kube.reachable) return { status: 503, headers: {}, body: 'service unavailable' };
  const given = (right: string, answer: () => HttpAnswer): HttpAnswer =>
    kube.denied.has(right) ? failure(403, 'Forbidden', `cannot ${right}`) : answer();
  const onNode = /^spec\.nodeName=(.*)$/.exec(query.get('fieldSelector') ?? '')?.[1];
  switch (`${method} ${path}`) {
    case 'GET /metrics':
      return { status: 200, headers: { 'content-type': 'text/plain' }, body: kube.metrics };
    case 'GET /api/v1/nodes':
      return given('list nodes', () => pagedList([...kube.nodes.values()].map(nodeObject), query));
    case 'GET /api/v1/pods':
      return given('list pods', () =>
        pagedList(kube.pods.filter(({ node }) => onNode === undefined || node === onNode).map(podObject), query),
      );
    case 'GET /apis/policy/v1/poddisruptionbudgets':
      return given('list poddisruptionbudgets', () =>
        pagedList(
          kube.workloads.filter(({ budget }) => budget).map((one) => budgetObject(kube, one)),
          query,
        ),
      );
    case 'POST /apis/authorization.k8s.io/v1/selfsubjectaccessreviews':
      return reviewAccess(kube, body);
  }
  const node = kube.nodes.get(/^\/api\/v1\/nodes\/([^/]+)$/.exec(path)?.[1] ?? '');
  if (node && method === 'GET') return json(200, nodeObject(node));
  if (node && method === 'PATCH') return given('patch nodes', () => patchNode(kube, node, request));
  const [, namespace, podName] = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/([^/]+)\/eviction$/.exec(path) ?? [];
  const pod = kube.pods.find(({ name, workload }) => name === podName && namespaceOf(workload) === namespace);
  if (pod && method === 'POST') return given('create pods/eviction', () => evict(kube, pod, request));
  return failure(404, 'NotFound', `${path} not found`);
}
